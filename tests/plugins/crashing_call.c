/* An op whose plain call crashes on one of its samples. */
#include <signal.h>

#include <vmapcheck/vmapcheck.h>

static void negate_unless_7(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *self = vc_tensor_arg(call, 0);
  vc_ints shape = vc_shape(self);
  if (shape.count == 1 && shape.items[0] == 7)
    raise(SIGSEGV);
  out[0] = vc_neg(c, self);
}

VC_PLUGIN(.ops = VC_OPS(&(const vc_op){.schema = "crashing::call(Tensor self) -> Tensor",
                                       .decompose = negate_unless_7,
                                       .samples = VC_SAMPLES("[3]", "[7]")}));
