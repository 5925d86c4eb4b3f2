/* unfold: a view of the windows along an axis, which may overlap. */
#include <inttypes.h>

#include "base/array.h"
#include "ops/shape/shape.h"
#include "ops/view.h"

enum { SELF, DIMENSION, SIZE, STEP };

static void unfold(vc_ctx *c, const vc_call *call, vc_array *view) {
  int axis = vc_axis_arg(call, DIMENSION, view->rank);
  int64_t extent = view->rank > 0 ? view->shape[axis] : 1;
  int64_t size = vc_int_arg(call, SIZE);
  int64_t step = vc_int_arg(call, STEP);
  if (size < 0 || size > extent) {
    vc_fail(c, VC_ERROR_ARGUMENT, "`size` must be from 0 to the extent, %" PRId64, extent);
    return;
  }
  if (step <= 0) {
    vc_fail(c, VC_ERROR_ARGUMENT, "`step` must be positive");
    return;
  }
  if (!vc_require_rank(call, SELF, 0, VC_MAX_RANK - 1))
    return;
  int64_t stride = 0;
  if (view->rank > 0) {
    stride = view->strides[axis];
    view->shape[axis] = (extent - size) / step + 1;
    /* A step that is never taken may be large enough to overflow. */
    if (view->shape[axis] > 1)
      view->strides[axis] *= step;
  }
  vc_array_insert_axis(view, view->rank, size, stride);
}

static void unfold_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched self = vc_batched_arg(call, SELF);
  int64_t size = vc_int_arg(call, SIZE);
  if (vc_lane_rank(self) == 0)
    out[0].value = vc_slice(c, vc_unsqueeze(c, self.value, 1), 1, 0, size, 1);
  else
    out[0].value = vc_unfold(c, self.value, vc_physical_axis(self, vc_int_arg(call, DIMENSION)),
                             size, vc_int_arg(call, STEP));
  out[0].position = self.position;
}

/* Unfolding the indices of the axis tells where each element of each window came from. */
static void unfold_transpose(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  vc_tensor *self = vc_tensor_arg(call, SELF);
  if (vc_rank(self) == 0) {
    vc_pass_back(call, SELF, cotangents[0]);
    return;
  }
  int axis = vc_axis_arg(call, DIMENSION, vc_rank(self));
  vc_tensor *origins = vc_unfold(c, vc_arange(c, vc_extent(self, axis), VC_I64), 0,
                                 vc_int_arg(call, SIZE), vc_int_arg(call, STEP));
  int64_t count = vc_count(origins);
  vc_tensor *windows = vc_reshape(c, vc_movedim(c, cotangents[0], -1, axis + 1),
                                  vc_ints_replace(c, vc_shape(self), axis, count));
  vc_pass_back(call, SELF,
               vc_index_add(c, vc_zeros_if_null(c, NULL, self), axis,
                            vc_reshape(c, origins, VC_INTS(count)), windows, vc_int(1)));
}

const vc_op vc_unfold_op = {
    .schema = "vc::unfold(Tensor(a) self, Axis dimension, int size, int step) -> Tensor(a)",
    .infer = vc_infer_view,
    .kernel = vc_view_kernel,
    .data = &(const vc_geometry){unfold},
    .rule = unfold_rule,
    .jvp = vc_jvp_linear,
    .transpose = unfold_transpose,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES("[2, 7], 1, 3, 1", "[7, 4], -2, 2, 3", "[0, 3], 1, 0, 2", "[], 0, 1, 1",
                          "[], -1, 0, 2", "[3], 0, 4, 1 -> window_too_long",
                          "[3], 0, 2, 0 -> step_not_positive", "[3], 1, 2, 1 -> axis_out_of_range"),
};

vc_tensor *vc_unfold(vc_ctx *c, vc_tensor *self, int64_t dimension, int64_t size, int64_t step) {
  return vc_apply(c, &vc_unfold_op,
                  VC_ARGS(vc_operand(self), vc_int(dimension), vc_int(size), vc_int(step)));
}
