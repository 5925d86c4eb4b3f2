/* Views that drop, add or stretch axes of extent 1. */
#include <inttypes.h>

#include "base/array.h"
#include "ops/shape/shape.h"
#include "ops/view.h"

static void squeeze(vc_ctx *c, const vc_call *call, vc_array *view) {
  int axis = vc_axis_arg(call, 1, view->rank);
  if (view->rank > 0 && view->shape[axis] == 1)
    vc_array_remove_axis(view, axis);
}

static void squeeze_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched self = vc_batched_arg(call, 0);
  int rank = vc_lane_rank(self);
  if (vc_result_shape(call, 0).count == rank) {
    out[0] = self;
    return;
  }
  int axis = vc_axis_arg(call, 1, rank);
  out[0].value = vc_squeeze(c, self.value, vc_physical_axis(self, axis));
  out[0].position = vc_position_without(self.position, axis);
}

const vc_op vc_squeeze_op = {
    .schema = "vc::squeeze.dim(Tensor(a) self, Axis dim) -> Tensor(a)",
    .infer = vc_infer_view,
    .kernel = vc_view_kernel,
    .data = &(const vc_geometry){squeeze},
    .rule = squeeze_rule,
    .jvp = vc_jvp_linear,
    .transpose = vc_transpose_by_reshape,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES("[3, 1, 4], 1", "[1, 3, 1], -1", "[1], 0", "[3, 4], 0", "[1, 0], 0",
                          "[], -1", "[3, 1], 2 -> axis_out_of_range"),
};

vc_tensor *vc_squeeze(vc_ctx *c, vc_tensor *self, int64_t dim) {
  return vc_apply(c, &vc_squeeze_op, VC_ARGS(vc_operand(self), vc_int(dim)));
}

static void unsqueeze(vc_ctx *c, const vc_call *call, vc_array *view) {
  if (!vc_require_rank(call, 0, 0, VC_MAX_RANK - 1))
    return;
  vc_array_insert_axis(view, vc_axis_arg(call, 1, view->rank + 1), 1, 0);
}

static void unsqueeze_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched self = vc_batched_arg(call, 0);
  int axis = vc_axis_arg(call, 1, vc_lane_rank(self) + 1);
  out[0].value = vc_unsqueeze(c, self.value, vc_new_physical_axis(self.position, axis));
  out[0].position = vc_position_with(self.position, axis);
}

const vc_op vc_unsqueeze_op = {
    .schema = "vc::unsqueeze(Tensor(a) self, Axis dim) -> Tensor(a)",
    .infer = vc_infer_view,
    .kernel = vc_view_kernel,
    .data = &(const vc_geometry){unsqueeze},
    .rule = unsqueeze_rule,
    .jvp = vc_jvp_linear,
    .transpose = vc_transpose_by_reshape,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES("[3, 4], 1", "[3, 4], 0", "[3, 4], 2", "[3, 4], -1", "[0, 3], -3",
                          "[], 0", "[3, 4], 3 -> axis_out_of_range", "[], -2 -> axis_out_of_range"),
};

vc_tensor *vc_unsqueeze(vc_ctx *c, vc_tensor *self, int64_t dim) {
  return vc_apply(c, &vc_unsqueeze_op, VC_ARGS(vc_operand(self), vc_int(dim)));
}

static void expand(vc_ctx *c, const vc_call *call, vc_array *view) {
  vc_ints size = vc_ints_arg(call, 1);
  int added = size.count - view->rank;
  if (added < 0 || size.count > VC_MAX_RANK) {
    vc_fail(c, VC_ERROR_ARGUMENT, "`size` must have from %d to %d extents", view->rank,
            VC_MAX_RANK);
    return;
  }
  view->rank = size.count;
  /* From the last axis, so that each is read before it is overwritten. */
  for (int axis = size.count - 1; axis >= 0; axis--) {
    int old = axis - added;
    int64_t extent = old < 0 ? 1 : view->shape[old];
    int64_t wanted = old >= 0 && size.items[axis] == -1 ? extent : size.items[axis];
    if (wanted != extent && extent != 1)
      vc_fail(c, VC_ERROR_ARGUMENT, "axis %d of `self` cannot expand from %" PRId64 " to %" PRId64,
              old, extent, wanted);
    view->strides[axis] = extent == 1 ? 0 : view->strides[old];
    view->shape[axis] = wanted;
  }
  const char *problem = vc_shape_problem(vc_array_shape(view));
  if (problem)
    vc_fail(c, VC_ERROR_ARGUMENT, "`size` %s", problem);
}

static void expand_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched self = vc_batched_arg(call, 0);
  vc_ints size = vc_ints_arg(call, 1);
  int position = self.position + size.count - vc_lane_rank(self);
  out[0] = (vc_batched){vc_expand(c, self.value, vc_ints_insert(c, size, position, -1)), position};
}

/* Passing back sums over whatever was broadcast. */
static void expand_transpose(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  vc_pass_back(call, 0, cotangents[0]);
}

const vc_op vc_expand_op = {
    .schema = "vc::expand(Tensor(a) self, SymInt[] size) -> Tensor(a)",
    .infer = vc_infer_view,
    .kernel = vc_view_kernel,
    .data = &(const vc_geometry){expand},
    .rule = expand_rule,
    .jvp = vc_jvp_linear,
    .transpose = expand_transpose,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples =
        VC_SAMPLES("[3, 1], [3, 4]", "[1, 4], [2, 3, -1]", "[4], [2, 3, 4]", "[3, 1], [-1, 0]",
                   "[], [2, 3]", "[], []", "[3, 4], [3, 5] -> extent_is_not_one",
                   "[3, 4], [4] -> too_few_extents", "[3], [-1, 3] -> negative_extent"),
};

vc_tensor *vc_expand(vc_ctx *c, vc_tensor *self, vc_ints size) {
  return vc_apply(c, &vc_expand_op, VC_ARGS(vc_operand(self), vc_int_list(size)));
}
