/* An op for each thing that `coverage` can say of a derivative. */
#include <signal.h>

#include "negation.h"

static void negate_tangent(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_neg(c, vc_tangent_arg(call, 0));
}

static void negate_by_ops(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_neg(c, vc_tensor_arg(call, 0));
}

static void transpose_by_helper(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  vc_pass_back(call, 0,
               vc_apply(c, vc_find_op(c, "slope::helper"), VC_ARGS(vc_operand(cotangents[0]))));
}

static void transpose_by_crashing(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  raise(SIGABRT);
}

static const char *const samples[] = {"[2, 3]", NULL};

#define NEGATION(name, ...)                                                                        \
  &(const vc_op) {                                                                                 \
    .schema = "slope::" name "(Tensor x) -> Tensor", .infer = vc_infer_like_first,                 \
    .kernel = negate, .samples = samples, __VA_ARGS__                                              \
  }

VC_PLUGIN(.ops = VC_OPS(NEGATION("rule", .rule = vc_rule_pointwise, .jvp = negate_tangent),
                        NEGATION("composite", .decompose = negate_by_ops),
                        NEGATION("forward", .rule = vc_rule_pointwise, .jvp = vc_jvp_linear),
                        NEGATION("backward", .rule = vc_rule_pointwise, .jvp = vc_jvp_linear,
                                 .transpose = transpose_by_helper),
                        NEGATION("crashing", .rule = vc_rule_pointwise, .jvp = vc_jvp_linear,
                                 .transpose = transpose_by_crashing),
                        NEGATION("helper", .rule = NULL)));
