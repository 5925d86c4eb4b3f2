/* detach: a view of the whole that derivatives of every order take for a constant. */
#include "ops/shape/shape.h"

static void detach_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_view_of(c, vc_tensor_arg(call, 0), vc_array_arg(call, 0));
}

const vc_op vc_detach_op = {
    .schema = "vc::detach(Tensor(a) self) -> Tensor(a)",
    .infer = vc_infer_like_first,
    .kernel = detach_kernel,
    .rule = vc_rule_pointwise,
    .jvp = vc_jvp_zero,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT | VC_OP_SURROGATE_DERIVATIVE,
    .samples = VC_SAMPLES("[3, 4]", "[5]", "[2, 3, 4]", "[0, 3]", "[]"),
};

vc_tensor *vc_detach(vc_ctx *c, vc_tensor *self) {
  return vc_apply(c, &vc_detach_op, VC_ARGS(vc_operand(self)));
}
