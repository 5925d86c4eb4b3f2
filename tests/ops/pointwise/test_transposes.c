/* Reverse mode refuses a jvp rule that uses a pointwise op where that is not linear. */
#include "base/common.h"
#include "support/ops.h"

typedef struct {
  vc_tensor *(*op)(vc_ctx *c, vc_tensor *self, vc_tensor *other);
  bool self_is_tangent;
} misuse;

static void misusing_jvp(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  const misuse *how = vc_op_data(call);
  vc_tensor *tangent = vc_tangent_arg(call, 0);
  out[0] = how->op(c, how->self_is_tangent ? tangent : vc_tensor_arg(call, 0), tangent);
}

static void products_and_reciprocals_of_tangents_are_refused(void **state) {
  vc_ctx *c = *state;
  static const misuse misuses[] = {
      {vc_mul, true}, {vc_div, true}, {vc_div, false}, {vc_tanh_backward, false}};
  static const vc_op ops[] = {
      DOUBLING("test::product(Tensor x) -> Tensor", .jvp = misusing_jvp, .data = &misuses[0]),
      DOUBLING("test::quotient(Tensor x) -> Tensor", .jvp = misusing_jvp, .data = &misuses[1]),
      DOUBLING("test::reciprocal(Tensor x) -> Tensor", .jvp = misusing_jvp, .data = &misuses[2]),
      DOUBLING("test::output(Tensor x) -> Tensor", .jvp = misusing_jvp, .data = &misuses[3]),
  };
  register_ops(c, &ops[0], &ops[1], &ops[2], &ops[3]);
  vc_tensor *x = vc_constant(c, VC_F64, vc_int(3));
  for (int i = 0; i < VC_LENGTH(ops); i++) {
    vc_tensor *gradient;
    vc_grad(c, (vc_function){run_op, 1, 1, (void *)&ops[i]}, &x, VC_NO_INTS, NULL, &gradient);
    assert_error(c, VC_ERROR_NO_DERIVATIVE, "it is not linear in the tangents");
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(products_and_reciprocals_of_tangents_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
