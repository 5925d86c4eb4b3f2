/* The axes that a reduction names, and the shape that they leave. */
#include "ops/reduction/reduction.h"

vc_axis_set vc_reduced_axes(const vc_call *call) {
  int rank = vc_rank(vc_tensor_arg(call, 0));
  int dim = strcmp(vc_arg_name(call, 1), "dim") == 0 ? 1 : 2;
  if (vc_arg(call, dim).kind == VC_VALUE_INT)
    return 1U << vc_axis_arg(call, dim, rank);
  vc_ints named = vc_has_arg(call, dim) ? vc_axes_arg(call, dim, rank) : VC_NO_INTS;
  vc_axis_set axes = 0;
  for (int i = 0; i < named.count; i++)
    axes |= 1U << named.items[i];
  return axes ? axes : (1U << rank) - 1;
}

static vc_ints reduce_shape(int64_t *extents, vc_ints shape, vc_axis_set axes, bool keepdim) {
  int rank = 0;
  for (int axis = 0; axis < shape.count; axis++) {
    if (!vc_has_axis(axes, axis))
      extents[rank++] = shape.items[axis];
    else if (keepdim)
      extents[rank++] = 1;
  }
  return (vc_ints){extents, rank};
}

void vc_declare_reduced(vc_call *call, vc_dtype dtype) {
  int64_t extents[VC_MAX_RANK];
  vc_ints shape = vc_shape(vc_tensor_arg(call, 0));
  vc_declare_result(call, dtype,
                    reduce_shape(extents, shape, vc_reduced_axes(call), vc_keeps_axes(call)));
}

int64_t vc_reduced_count(const vc_call *call) {
  return vc_count_along(vc_shape(vc_tensor_arg(call, 0)), vc_reduced_axes(call));
}

void vc_infer_float_reduction(vc_ctx *c, vc_call *call) {
  if (vc_require_dtype(call, 0, VC_FLOATS))
    vc_declare_reduced(call, vc_dtype_of(vc_tensor_arg(call, 0)));
}

void vc_require_candidates(vc_ctx *c, const vc_call *call) {
  vc_ints shape = vc_shape(vc_tensor_arg(call, 0));
  vc_axis_set axes = vc_reduced_axes(call);
  for (int axis = 0; axis < shape.count; axis++)
    if (vc_has_axis(axes, axis) && shape.items[axis] == 0)
      vc_fail(c, VC_ERROR_ARGUMENT, "axis %d of self is empty, so there is nothing to choose",
              axis);
}

vc_tensor *vc_restore_axes(vc_ctx *c, const vc_call *call, vc_tensor *reduced) {
  int64_t extents[VC_MAX_RANK];
  vc_ints shape = vc_shape(vc_tensor_arg(call, 0));
  if (vc_rank(reduced) == shape.count)
    return reduced;
  return vc_reshape(c, reduced, reduce_shape(extents, shape, vc_reduced_axes(call), true));
}

vc_array vc_with_kept_axes(const vc_array *result, const vc_array *in, vc_axis_set axes) {
  int64_t extents[VC_MAX_RANK];
  vc_array kept;
  vc_array_init(&kept, result->data, result->dtype,
                reduce_shape(extents, vc_array_shape(in), axes, true));
  return kept;
}
