/* What cannot be differentiated is an error that says why, and never a zero. */
#include "autodiff/functions.h"
#include "base/common.h"
#include "tensor/context.h"

static slope_fn *const modes[] = {by_jvp, by_vjp};

FUNCTION(batched) { vc_vmap(c, *(vc_function *)user, (vc_vmap_options){0}, in, out); }

/* It fails alike when called directly and under vmap, and leaves no buffer behind. */
static void assert_refused(vc_ctx *c, slope_fn *mode, vc_function function, vc_error_kind kind,
                           const char *op, const char *cause) {
  const vc_function ways[] = {function, UNARY(batched, &function)};
  size_t live_bytes = c->buffers.live_bytes;
  for (int i = 0; i < VC_LENGTH(ways); i++) {
    vc_scope_begin(c);
    mode(c, ways[i], counting_tensor(c, VC_F64, VC_INTS(2, 3)));
    assert_contains(c->error.message, op);
    assert_error(c, kind, cause);
    vc_scope_end(c);
  }
  assert_int_equal(c->buffers.live_bytes, live_bytes);
}

static void an_op_without_a_derivative_is_named(void **state) {
  static const vc_op bare = DOUBLING("test::bare(Tensor x) -> Tensor");
  register_ops(*state, &bare);
  for (int i = 0; i < VC_LENGTH(modes); i++)
    assert_refused(*state, modes[i], UNARY(run_op, &bare), VC_ERROR_NO_DERIVATIVE, "test::bare",
                   "it has no derivative rule");
}

FUNCTION(add_in_place) { out[0] = vc_add_(c, vc_clone(c, in[0]), in[0]); }

static void an_op_that_writes_in_place_is_named(void **state) {
  vc_ctx *c = *state;
  for (int i = 0; i < 2 * VC_LENGTH(modes); i++) {
    c->rules = i % 2 ? VC_RULES_IGNORED : VC_RULES_IN_FORCE;
    assert_refused(c, modes[i / 2], UNARY(add_in_place, NULL), VC_ERROR_NO_DERIVATIVE, "vc::add_",
                   "it writes to `self` in place");
  }
}

FUNCTION(copy_out) { out[0] = vc_copy_(c, user, in[0]); }

static void a_derivative_cannot_be_lost_in_a_copy(void **state) {
  vc_ctx *c = *state;
  by_vjp(c, UNARY(copy_out, VECTOR(c, 0)), VECTOR(c, 1));
  assert_error(c, VC_ERROR_NO_DERIVATIVE, "vc::copy_");
}

static void reverse_mode_names_an_op_without_a_transpose(void **state) {
  vc_ctx *c = *state;
  static const vc_op linear = DOUBLING("test::linear(Tensor x) -> Tensor", .jvp = vc_jvp_linear);
  register_ops(c, &linear);
  assert_vector(c, by_jvp(c, UNARY(run_op, &linear), VECTOR(c, 5)), 2);
  assert_refused(c, by_vjp, UNARY(run_op, &linear), VC_ERROR_NO_DERIVATIVE, "test::linear",
                 "has no transpose");
}

static void exp_of_tangent(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_exp(c, vc_tangent_arg(call, 0));
}

static void square_of_tangent(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_mul(c, vc_tangent_arg(call, 0), vc_tangent_arg(call, 0));
}

static void reverse_mode_names_an_op_whose_rule_is_not_linear(void **state) {
  vc_ctx *c = *state;
  static const vc_op curved = DOUBLING("test::curved(Tensor x) -> Tensor", .jvp = exp_of_tangent);
  static const vc_op squared =
      DOUBLING("test::squared(Tensor x) -> Tensor", .jvp = square_of_tangent);
  register_ops(c, &curved, &squared);
  assert_refused(c, by_vjp, UNARY(run_op, &curved), VC_ERROR_NO_DERIVATIVE, "test::curved",
                 "vc::exp");
  assert_refused(c, by_vjp, UNARY(run_op, &squared), VC_ERROR_NO_DERIVATIVE, "test::squared",
                 "not linear");
}

static void too_long(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_unsqueeze(c, vc_tangent_arg(call, 0), 0);
}

static void pass_nothing(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {}

static void a_malformed_rule_is_named(void **state) {
  vc_ctx *c = *state;
  static const vc_op longer = DOUBLING("test::longer(Tensor x) -> Tensor", .jvp = too_long);
  static const vc_op lazy =
      DOUBLING("test::lazy(Tensor x) -> Tensor", .jvp = vc_jvp_linear, .transpose = pass_nothing);
  register_ops(c, &longer, &lazy);
  assert_refused(c, by_jvp, UNARY(run_op, &longer), VC_ERROR_BAD_RULE, "test::longer",
                 "is no tangent for result 0");
  assert_refused(c, by_vjp, UNARY(run_op, &lazy), VC_ERROR_NO_DERIVATIVE, "test::lazy",
                 "cannot be transposed");
}

static void pass_argument(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  vc_pass_back(call, 0, vc_mul(c, cotangents[0], vc_tensor_arg(call, 0)));
}

static void a_transpose_cannot_compute_with_a_linear_argument(void **state) {
  static const vc_op nosy =
      DOUBLING("test::nosy(Tensor x) -> Tensor", .jvp = vc_jvp_linear, .transpose = pass_argument);
  register_ops(*state, &nosy);
  assert_refused(*state, by_vjp, UNARY(run_op, &nosy), VC_ERROR_BAD_RULE, "test::nosy",
                 "`other` has only a dtype and a shape");
}

FUNCTION(square) { out[0] = vc_mul(c, in[0], in[0]); }
FUNCTION(exponential) { out[0] = vc_exp(c, in[0]); }

static void a_saved_input_or_output_must_not_be_written_to(void **state) {
  vc_ctx *c = *state;
  for (int is_output = 0; is_output < 2; is_output++) {
    vc_tensor *x = VECTOR(c, 1, 2), *y, *gradient;
    vc_pullback *pullback =
        vc_vjp(c, UNARY(is_output ? exponential : square, NULL), &x, VC_NO_INTS, &y);
    vc_add_(c, vc_select(c, is_output ? y : x, 0, 1), number(c, 1));
    vc_pull_back(c, pullback, TENSORS(ones_like(c, x)), &gradient);
    assert_contains(c->error.message, is_output ? "vc::exp" : "vc::mul");
    assert_error(c, VC_ERROR_NO_DERIVATIVE, "has since been written to in place");
    vc_pullback_free(pullback);
  }
}

FUNCTION(peek) { out[0] = number(c, vc_item(c, in[0])); }

static void reading_a_value_would_lose_its_derivative(void **state) {
  vc_ctx *c = *state;
  for (int i = 0; i < VC_LENGTH(modes); i++) {
    modes[i](c, UNARY(peek, NULL), number(c, 1));
    assert_error(c, VC_ERROR_NO_DERIVATIVE, "without losing its derivative");
  }
}

FUNCTION(let_escape) { out[0] = *(vc_tensor **)user = vc_exp(c, in[0]); }

static void a_tensor_that_has_escaped_cannot_be_used(void **state) {
  vc_ctx *c = *state;
  for (int i = 0; i < VC_LENGTH(modes); i++) {
    vc_tensor *escaped = NULL;
    modes[i](c, UNARY(let_escape, &escaped), number(c, 1));
    assert_false(vc_failed(c));
    vc_neg(c, escaped);
    assert_error(c, VC_ERROR_ARGUMENT, "is used after");
  }
}

FUNCTION(let_pullback_escape) {
  *(vc_pullback **)user = vc_vjp(c, UNARY(square, NULL), in, VC_NO_INTS, out);
}

static void nor_can_a_pullback_that_has_escaped_a_vmap(void **state) {
  vc_ctx *c = *state;
  vc_pullback *pullback = NULL;
  vc_tensor *x = VECTOR(c, 1, 2);
  vc_vmap(c, UNARY(let_pullback_escape, &pullback), (vc_vmap_options){0}, &x, &x);
  vc_pull_back(c, pullback, TENSORS(number(c, 1)), &x);
  assert_error(c, VC_ERROR_ARGUMENT, "is used after");
  vc_pullback_free(pullback);
}

FUNCTION(position) { out[0] = vc_argmax(c, in[0], 0, false); }

static void integers_have_no_derivatives(void **state) {
  vc_ctx *c = *state;
  for (int i = 0; i < VC_LENGTH(modes); i++) {
    modes[i](c, UNARY(square, NULL), vc_arange(c, 3, VC_I32));
    assert_error(c, VC_ERROR_ARGUMENT, "input 0 is i32[3], and only floats have derivatives");
    modes[i](c, UNARY(position, NULL), VECTOR(c, 1, 2));
    assert_error(c, VC_ERROR_NO_DERIVATIVE, "no output is a float");
  }
}

static void tangents_and_cotangents_must_have_the_right_types(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = VECTOR(c, 1, 2), *result;
  vc_jvp(c, UNARY(square, NULL), &x, TENSORS(number(c, 1)), NULL, &result);
  assert_error(c, VC_ERROR_ARGUMENT, "the tangent of input 0 is f64[], but should be f64[2]");
  vc_pullback *pullback = vc_vjp(c, UNARY(square, NULL), &x, VC_NO_INTS, NULL);
  vc_pull_back(c, pullback, TENSORS(vc_to(c, x, VC_F32)), &result);
  assert_error(c, VC_ERROR_ARGUMENT, "the cotangent of output 0 is f32[2], but should be f64[2]");
  vc_pullback_free(pullback);
  vc_grad(c, UNARY(square, NULL), &x, VC_NO_INTS, NULL, &result);
  assert_error(c, VC_ERROR_ARGUMENT, "the first output is f64[2], but must be a float of rank 0");
}

static void wrt_must_name_inputs_once(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = number(c, 1), *results[2];
  vc_grad(c, UNARY(square, NULL), &x, VC_INTS(1), NULL, results);
  assert_error(c, VC_ERROR_ARGUMENT, "grad: `wrt` names input 1, but they are 0 to 0");
  vc_jacfwd(c, UNARY(square, NULL), &x, VC_INTS(0, 0), results);
  assert_error(c, VC_ERROR_ARGUMENT, "jacfwd: `wrt` names input 0 twice");
  vc_jacrev(c, UNARY(square, NULL), &x, (vc_ints){NULL, 1}, results);
  assert_error(c, VC_ERROR_ARGUMENT, "jacrev: `wrt` is no list");
}

FUNCTION(set_nothing) {}

static void whatever_is_missing_is_an_error(void **state) {
  vc_ctx *c = *state;
  vc_function function = UNARY(square, NULL);
  vc_tensor *x = number(c, 1), *result;
  for (int i = 0; i < VC_LENGTH(modes); i++) {
    modes[i](c, UNARY(NULL, NULL), x);
    assert_error(c, VC_ERROR_ARGUMENT, "missing");
    modes[i](c, function, NULL);
    assert_error(c, VC_ERROR_ARGUMENT, "is NULL");
    modes[i](c, UNARY(set_nothing, NULL), x);
    assert_error(c, VC_ERROR_ARGUMENT, "did not set output 0");
  }
  vc_jvp(c, function, &x, NULL, NULL, &result);
  assert_error(c, VC_ERROR_ARGUMENT, "no input has a tangent");
  vc_grad(c, function, &x, VC_NO_INTS, NULL, NULL);
  assert_error(c, VC_ERROR_ARGUMENT, "missing");
  vc_grad(c, (vc_function){set_nothing, 1, 0, NULL}, &x, VC_NO_INTS, NULL, NULL);
  assert_error(c, VC_ERROR_NO_DERIVATIVE, "no output is a float");
  vc_jacrev(c, function, NULL, VC_NO_INTS, &result);
  assert_error(c, VC_ERROR_ARGUMENT, "missing");
  vc_pull_back(c, NULL, &x, &result);
  assert_error(c, VC_ERROR_ARGUMENT, "missing");

  vc_pullback *pullback = vc_vjp(c, function, &x, VC_NO_INTS, NULL);
  result = x;
  vc_pull_back(c, pullback, NULL, &result);
  assert_error(c, VC_ERROR_ARGUMENT, "missing");
  assert_ptr_equal(result, &c->poison);
  vc_pullback_free(pullback);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(an_op_without_a_derivative_is_named),
      context_test(an_op_that_writes_in_place_is_named),
      context_test(a_derivative_cannot_be_lost_in_a_copy),
      context_test(reverse_mode_names_an_op_without_a_transpose),
      context_test(reverse_mode_names_an_op_whose_rule_is_not_linear),
      context_test(a_malformed_rule_is_named),
      context_test(a_transpose_cannot_compute_with_a_linear_argument),
      context_test(a_saved_input_or_output_must_not_be_written_to),
      context_test(reading_a_value_would_lose_its_derivative),
      context_test(a_tensor_that_has_escaped_cannot_be_used),
      context_test(nor_can_a_pullback_that_has_escaped_a_vmap),
      context_test(integers_have_no_derivatives),
      context_test(tangents_and_cotangents_must_have_the_right_types),
      context_test(wrt_must_name_inputs_once),
      context_test(whatever_is_missing_is_an_error),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
