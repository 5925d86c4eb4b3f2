/* Each function of autodiff.h, against derivatives worked out on paper. */
#include "autodiff/functions.h"
#include "base/common.h"

/* sum(x²y), xy, and the position of the largest x. */
FUNCTION(three_results) {
  out[1] = vc_mul(c, in[0], in[1]);
  out[0] = total(c, vc_mul(c, in[0], out[1]));
  out[2] = vc_argmax(c, in[0], 0, false);
}

static const vc_function three = {three_results, 2, 3, NULL};

#define POINT(c) TENSORS(VECTOR(c, 2, 3), VECTOR(c, 5, 7))

static void jvp_gives_the_results_and_their_tangents(void **state) {
  vc_ctx *c = *state;
  vc_tensor *out[3], *tangents[3];
  vc_jvp(c, three, POINT(c), TENSORS(VECTOR(c, 1, 10), VECTOR(c, -1, 2)), out, tangents);
  assert_close(c, out[0], number(c, 83), 0);
  assert_tensor(c, out[2], VC_I64, VC_NO_INTS, VALUES(1));
  assert_close(c, tangents[0], number(c, 20 + 420 - 4 + 18), 0);
  assert_vector(c, tangents[1], 3, 76);
  assert_null(tangents[2]);
}

static void an_input_without_a_tangent_is_constant(void **state) {
  vc_ctx *c = *state;
  vc_tensor *tangents[3];
  vc_jvp(c, three, POINT(c), TENSORS(NULL, VECTOR(c, -1, 2)), NULL, tangents);
  assert_vector(c, tangents[1], -2, 6);
}

static void a_pullback_serves_many_cotangents(void **state) {
  vc_ctx *c = *state;
  vc_tensor *gradients[2];
  vc_scope_begin(c);
  vc_pullback *pullback = vc_vjp(c, three, POINT(c), VC_NO_INTS, NULL);
  vc_scope_end(c);
  vc_pull_back(c, pullback, TENSORS(NULL, VECTOR(c, 1, 10), NULL), gradients);
  assert_vector(c, gradients[0], 5, 70);
  assert_vector(c, gradients[1], 2, 30);
  vc_pull_back(c, pullback, TENSORS(number(c, 2), VECTOR(c, 1, 10), NULL), gradients);
  assert_vector(c, gradients[0], 45, 154);
  assert_vector(c, gradients[1], 10, 48);
  vc_pull_back(c, pullback, TENSORS(NULL, NULL, NULL), gradients);
  assert_vector(c, gradients[0], 0, 0);
  vc_pullback_free(pullback);
}

static void grad_follows_the_order_of_wrt_and_gives_the_other_results(void **state) {
  vc_ctx *c = *state;
  vc_tensor *out[3], *gradients[2];
  vc_grad(c, three, POINT(c), VC_INTS(1, 0), out, gradients);
  assert_vector(c, gradients[0], 4, 9);
  assert_vector(c, gradients[1], 20, 42);
  assert_close(c, out[0], number(c, 83), 0);
  assert_vector(c, out[1], 10, 21);
}

static void a_gradient_has_the_type_of_an_input_that_was_broadcast_and_promoted(void **state) {
  vc_ctx *c = *state;
  vc_tensor *gradients[2];
  vc_grad(c, three, TENSORS(VECTOR(c, 2, 3), tensor_of(c, VC_F32, VC_INTS(1, 1), VALUES(5))),
          VC_NO_INTS, NULL, gradients);
  assert_vector(c, gradients[0], 20, 30);
  assert_tensor(c, gradients[1], VC_F32, VC_INTS(1, 1), VALUES(13));
}

typedef void jacobian_fn(vc_ctx *, vc_function, vc_tensor *const *, vc_ints, vc_tensor **);
static jacobian_fn *const methods[] = {vc_jacfwd, vc_jacrev};

static void jacobians_come_output_by_output(void **state) {
  vc_ctx *c = *state;
  for (int i = 0; i < VC_LENGTH(methods); i++) {
    vc_tensor *jacobians[6];
    methods[i](c, three, TENSORS(VECTOR(c, 2, 3), VECTOR(c, 5)), VC_NO_INTS, jacobians);
    assert_vector(c, jacobians[0], 20, 30);
    assert_vector(c, jacobians[1], 13);
    assert_tensor(c, jacobians[2], VC_F64, VC_INTS(2, 2), VALUES(5, 0, 0, 5));
    assert_tensor(c, jacobians[3], VC_F64, VC_INTS(2, 1), VALUES(2, 3));
    assert_null(jacobians[4]);
    assert_null(jacobians[5]);
  }
}

FUNCTION(cubes) { out[0] = vc_mul(c, in[0], vc_mul(c, in[0], in[0])); }

static void an_empty_input_has_an_empty_jacobian(void **state) {
  vc_ctx *c = *state;
  for (int i = 0; i < VC_LENGTH(methods); i++) {
    vc_tensor *x = vc_empty(c, VC_F64, VC_INTS(2, 0));
    methods[i](c, UNARY(cubes, NULL), &x, VC_NO_INTS, &x);
    assert_tensor(c, x, VC_F64, VC_INTS(2, 0, 2, 0), NO_VALUES);
  }
}

/* x₀²x₁³ */
FUNCTION(monomial) {
  vc_tensor *second = vc_select(c, in[0], 0, 1);
  out[0] = vc_mul(c, vc_square(c, vc_mul(c, vc_select(c, in[0], 0, 0), second)), second);
}

FUNCTION(first_derivative) {
  (*(jacobian_fn *const *)user)(c, UNARY(monomial, NULL), in, VC_NO_INTS, out);
}

static void all_four_hessians_agree(void **state) {
  vc_ctx *c = *state;
  for (int i = 0; i < 4; i++) {
    vc_tensor *x = VECTOR(c, 2, 3), *hessian;
    methods[i / 2](c, UNARY(first_derivative, &methods[i % 2]), &x, VC_NO_INTS, &hessian);
    assert_tensor(c, hessian, VC_F64, VC_INTS(2, 2), VALUES(54, 108, 108, 72));
  }
}

FUNCTION(ignore_input) { out[0] = user; }
FUNCTION(identity) { out[0] = in[0]; }

static void constants_and_inputs_can_be_results(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = VECTOR(c, 2, 3);
  assert_vector(c, by_jvp(c, UNARY(ignore_input, x), x), 0, 0);
  assert_vector(c, by_vjp(c, UNARY(ignore_input, x), x), 0, 0);
  assert_vector(c, by_jvp(c, UNARY(identity, NULL), x), 1, 1);
  assert_vector(c, by_vjp(c, UNARY(identity, NULL), x), 1, 1);
}

static void results_may_overwrite_the_inputs(void **state) {
  vc_ctx *c = *state;
  for (int i = 0; i < VC_LENGTH(methods); i++) {
    vc_tensor *slots[6] = {VECTOR(c, 2, 3), VECTOR(c, 5)};
    methods[i](c, three, slots, VC_INTS(1, 0), slots);
    assert_vector(c, slots[0], 13);
    assert_vector(c, slots[1], 20, 30);
    assert_tensor(c, slots[2], VC_F64, VC_INTS(2, 1), VALUES(2, 3));
  }
  vc_tensor **point = POINT(c);
  vc_grad(c, three, point, VC_NO_INTS, NULL, point);
  assert_vector(c, point[0], 20, 42);
  assert_vector(c, point[1], 4, 9);
  vc_tensor *x = number(c, 2), *tangent = number(c, 10);
  vc_jvp(c, UNARY(cubes, NULL), &x, &tangent, &x, &tangent);
  assert_close(c, x, number(c, 8), 0);
  assert_close(c, tangent, number(c, 120), 0);
}

static void tenfold(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_mul_scalar(c, vc_tangent_arg(call, 0), vc_int(10));
}

static void a_plugin_can_supply_or_replace_a_derivative(void **state) {
  vc_ctx *c = *state;
  static const vc_op bare = DOUBLING("test::bare(Tensor x) -> Tensor");
  register_ops(c, &bare);
  vc_register(c, &(vc_plugin)VC_PLUGIN_TABLE(.derivatives = VC_DERIVATIVES(
                                                 {"bare", tenfold, NULL}, {"exp", tenfold, NULL})));
  assert_vector(c, by_vjp(c, UNARY(run_op, &bare), VECTOR(c, 2)), 10);
  assert_vector(c, by_jvp(c, UNARY(run_op, vc_find_op(c, "exp")), VECTOR(c, 2)), 10);

  vc_register(c, &(vc_plugin)VC_PLUGIN_TABLE(.derivatives = VC_DERIVATIVES({"neg", tenfold, NULL},
                                                                           {"exp", NULL, NULL})));
  assert_error(c, VC_ERROR_ARGUMENT, "the jvp and the transpose for exp are both NULL");
  assert_vector(c, by_jvp(c, UNARY(run_op, vc_find_op(c, "neg")), VECTOR(c, 2)), -1);
}

static void an_op_without_a_rule_is_differentiated_through_its_decomposition(void **state) {
  vc_ctx *c = *state;
  static const vc_op made = DOUBLING("test::made(Tensor x) -> Tensor", .decompose = twice);
  register_ops(c, &made);
  assert_vector(c, by_jvp(c, UNARY(run_op, &made), VECTOR(c, 5)), 2);
  assert_vector(c, by_vjp(c, UNARY(run_op, &made), VECTOR(c, 5)), 2);
}

/* test::alternate(a, b, c) is a - b + c. Its rules are written out item by item. */

static vc_tensor *with_sign(vc_ctx *c, vc_tensor *term, int item) {
  return item % 2 ? vc_neg(c, term) : term;
}

static void alternate_decompose(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensors terms = vc_tensors_arg(call, 0);
  out[0] = vc_clone(c, terms.items[0]);
  for (int i = 1; i < terms.count; i++)
    out[0] = vc_add(c, out[0], with_sign(c, terms.items[i], i));
}

static void alternate_jvp(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *tangents[3];
  for (int i = 0; i < VC_LENGTH(tangents); i++)
    tangents[i] = vc_zeros_if_null(c, vc_tangent_item(call, 0, i), vc_primal_result(call, 0));
  out[0] = vc_apply(c, vc_call_op(call), VC_ARGS(vc_operand_list((vc_tensors){tangents, 3})));
}

static void alternate_transpose(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  for (int i = 0; i < vc_tensors_arg(call, 0).count; i++)
    if (vc_is_linear_item(call, 0, i))
      vc_pass_back_item(call, 0, i, with_sign(c, cotangents[0], i));
}

FUNCTION(alternating_sum) {
  out[0] = total(c, vc_apply(c, user, VC_ARGS(vc_operand_list((vc_tensors){in, 3}))));
}

static void rules_reach_each_item_of_a_list(void **state) {
  vc_ctx *c = *state;
  static const vc_op op = {.schema = "test::alternate(Tensor[] terms) -> Tensor",
                           .decompose = alternate_decompose,
                           .jvp = alternate_jvp,
                           .transpose = alternate_transpose};
  register_ops(c, &op);
  vc_tensor *x = VECTOR(c, 2, 3);
  vc_tensor *gradients[2];
  vc_grad(c, (vc_function){alternating_sum, 3, 1, (void *)&op}, TENSORS(x, x, x), VC_INTS(1, 2),
          NULL, gradients);
  assert_vector(c, gradients[0], -1, -1);
  assert_vector(c, gradients[1], 1, 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(jvp_gives_the_results_and_their_tangents),
      context_test(an_input_without_a_tangent_is_constant),
      context_test(a_pullback_serves_many_cotangents),
      context_test(grad_follows_the_order_of_wrt_and_gives_the_other_results),
      context_test(a_gradient_has_the_type_of_an_input_that_was_broadcast_and_promoted),
      context_test(jacobians_come_output_by_output),
      context_test(an_empty_input_has_an_empty_jacobian),
      context_test(all_four_hessians_agree),
      context_test(constants_and_inputs_can_be_results),
      context_test(results_may_overwrite_the_inputs),
      context_test(a_plugin_can_supply_or_replace_a_derivative),
      context_test(rules_reach_each_item_of_a_list),
      context_test(an_op_without_a_rule_is_differentiated_through_its_decomposition),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
