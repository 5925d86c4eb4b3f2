/* An op that has values to compare only when it has no tensor to batch. */
#include <vmapcheck/vmapcheck.h>

static void ones_unless_given(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_full(c, VC_INTS(vc_has_arg(call, 0) ? 0 : 2), vc_int(1), VC_F32);
}

static const vc_op optional_op = {.schema = "hollow::optional(Tensor? x) -> Tensor",
                                  .decompose = ones_unless_given,
                                  .samples = VC_SAMPLES("None", "[3]")};

VC_PLUGIN(.ops = VC_OPS(&optional_op));
