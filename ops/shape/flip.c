/* flip: a copy, as in PyTorch, though a view of negative strides lies behind it. */
#include "base/array.h"
#include "ops/shape/shape.h"
#include "ops/view.h"

static void infer_flip(vc_ctx *c, vc_call *call) {
  vc_axes_arg(call, 1, vc_rank(vc_tensor_arg(call, 0)));
  vc_infer_like_first(c, call);
}

static void flip_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_array view = *vc_array_arg(call, 0);
  vc_ints axes = vc_array_count(&view) > 1 ? vc_axes_arg(call, 1, view.rank) : VC_NO_INTS;
  for (int i = 0; i < axes.count; i++) {
    int64_t axis = axes.items[i];
    view.data = vc_array_offset(&view, (view.shape[axis] - 1) * view.strides[axis]);
    view.strides[axis] = -view.strides[axis];
  }
  vc_copy_view(c, vc_array_of(c, out[0]), &view);
}

const vc_op vc_flip_op = {
    .schema = "vc::flip(Tensor self, Axis[] dims) -> Tensor",
    .infer = infer_flip,
    .kernel = flip_kernel,
    .rule = vc_rule_along_axis,
    .jvp = vc_jvp_linear,
    .transpose = vc_transpose_symmetric,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples =
        VC_SAMPLES("[3, 4], [1]", "[2, 3, 4], [-1, 0]", "[3, 4], []", "[0, 3], [0, 1]", "[], [-1]",
                   "[3, 4], [0, -2] -> repeated_axis", "[3, 4], [2] -> axis_out_of_range"),
};

vc_tensor *vc_flip(vc_ctx *c, vc_tensor *self, vc_ints dims) {
  return vc_apply(c, &vc_flip_op, VC_ARGS(vc_operand(self), vc_int_list(dims)));
}
