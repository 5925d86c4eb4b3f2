#include "ops/shape/shape.h"

void vc_transpose_symmetric(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  vc_value *args = vc_copy_args(c, call);
  if (!args)
    return;
  args[0] = vc_operand(cotangents[0]);
  vc_pass_back(call, 0, vc_reapply(c, call, args).items[0]);
}

void vc_transpose_by_reshape(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  vc_pass_back(call, 0, vc_reshape(c, cotangents[0], vc_shape(vc_tensor_arg(call, 0))));
}
