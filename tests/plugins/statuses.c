/* Right ops, one for each thing that `coverage` can say. */
#include "negation.h"

static void negate_by_ops(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_neg(c, vc_tensor_arg(call, 0));
}

static void negate_by_fallback(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_apply(c, vc_find_op(c, "status::fallback"), VC_ARGS(vc_arg(call, 0)));
}

static void find_nonzero(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_nonzero(c, vc_tensor_arg(call, 0));
}

static void only_in_front(vc_ctx *c, const vc_call *call, vc_batched *out) {
  (vc_batched_arg(call, 0).position == 0 ? vc_rule_pointwise : vc_rule_fallback)(c, call, out);
}

static const char *const samples[] = {"[2, 3]", NULL};

static const vc_op rule_op = {.schema = "status::rule(Tensor x) -> Tensor",
                              .infer = vc_infer_like_first,
                              .kernel = negate,
                              .rule = vc_rule_pointwise,
                              .samples = samples};

static const vc_op composite_op = {.schema = "status::composite(Tensor x) -> Tensor",
                                   .decompose = negate_by_ops,
                                   .samples = samples};

static const vc_op fallback_op = {.schema = "status::fallback(Tensor x) -> Tensor",
                                  .infer = vc_infer_like_first,
                                  .kernel = negate,
                                  .samples = samples};

static const vc_op unbatchable_op = {.schema = "status::unbatchable(Tensor x) -> Tensor",
                                     .decompose = find_nonzero,
                                     .samples = samples};

static const vc_op partial_op = {.schema = "status::partial(Tensor x) -> Tensor",
                                 .infer = vc_infer_like_first,
                                 .kernel = negate,
                                 .rule = only_in_front,
                                 .samples = samples};

static const vc_op indirect_op = {.schema = "status::indirect(Tensor x) -> Tensor",
                                  .decompose = negate_by_fallback,
                                  .samples = samples};

VC_PLUGIN(.ops = VC_OPS(&rule_op, &composite_op, &fallback_op, &unbatchable_op, &partial_op,
                        &indirect_op));
