/* Ops that fail one suite each, and a twin that passes them all. */
#include <vmapcheck/vmapcheck.h>

static void triple(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_mul_scalar(c, vc_tensor_arg(call, 0), vc_int(3));
}

static void triple_in_steps(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *x = vc_tensor_arg(call, 0);
  out[0] = vc_add(c, vc_add(c, x, x), x);
}

static void triple_one_step_short(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_add(c, vc_tensor_arg(call, 0), vc_tensor_arg(call, 0));
}

/* The trace refers to the factor, which is zero by the time that the program is printed. */
static void rule_that_spoils_its_constant(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched x = vc_batched_arg(call, 0);
  vc_tensor *factor = vc_constant(c, vc_dtype_of(x.value), vc_int(3));
  out[0] = (vc_batched){vc_mul(c, x.value, factor), x.position};
  vc_write(vc_array_of(c, factor), 0, 0);
}

#define TRIPLING(name, ...)                                                                        \
  &(const vc_op) {                                                                                 \
    .schema = name "(Tensor x) -> Tensor", .infer = vc_infer_like_first, .kernel = triple,         \
    .samples = VC_SAMPLES("[2, 3]"), __VA_ARGS__                                                   \
  }

VC_PLUGIN(.ops = VC_OPS(TRIPLING("right::triple", .decompose = triple_in_steps),
                        TRIPLING("wrong::decomposition", .decompose = triple_one_step_short,
                                 .rule = vc_rule_pointwise),
                        TRIPLING("wrong::make_fx_exhaustive",
                                 .rule = rule_that_spoils_its_constant)));
