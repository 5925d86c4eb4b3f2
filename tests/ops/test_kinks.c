/* Gradients where finite differences say nothing: at kinks, ties, infinities and NaN. The expected
 * values are PyTorch's, except where a comment says otherwise. */
#include <math.h>

#include "support/testing.h"

typedef struct {
  const char *name;
  int tensor_count;
  const vc_value *args; /* the tensors come first */
  int count;
} op_call;

static void run_call(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  const op_call *call = user;
  vc_value args[5];
  for (int i = 0; i < call->count; i++)
    args[i] = i < call->tensor_count ? vc_operand(in[i]) : call->args[i];
  out[0] = vc_apply(c, vc_find_op(c, call->name), args, call->count);
}

/* The gradient of an op's first result by one of its arguments. */
static vc_tensor *gradient(vc_ctx *c, const char *name, int index, vc_tensor *cotangent,
                           const vc_value *args, int count) {
  op_call call = {name, 0, args, count};
  vc_tensor *in[3];
  for (; call.tensor_count < count && args[call.tensor_count].kind == VC_VALUE_TENSOR;
       call.tensor_count++)
    in[call.tensor_count] = args[call.tensor_count].tensor;
  vc_pullback *pullback =
      vc_vjp(c, (vc_function){run_call, call.tensor_count, 1, &call}, in, VC_INTS(index), NULL);
  vc_tensor *result = NULL;
  vc_pull_back(c, pullback, &cotangent, &result);
  vc_pullback_free(pullback);
  return result;
}

static vc_tensor *vector(vc_ctx *c, values items) {
  return tensor_of(c, VC_F64, VC_INTS(items.count), items);
}

#define VECTOR(...) vector(c, VALUES(__VA_ARGS__))
#define assert_values(actual, ...)                                                                 \
  assert_tensor(c, vc_reshape(c, actual, VC_INTS(-1)), VC_F64, VC_INTS(VALUES(__VA_ARGS__).count), \
                VALUES(__VA_ARGS__))

static vc_tensor *slopes(vc_ctx *c, const char *name, vc_tensor *x) {
  return gradient(c, name, 0, vc_full(c, vc_shape(x), vc_int(1), VC_F64), VC_ARGS(vc_operand(x)));
}

static void relu_and_abs_are_flat_at_zero(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = VECTOR(-2, 0, -0.0, 3, NAN);
  assert_values(slopes(c, "relu", x), 0, 0, 0, 1, 1);
  assert_values(slopes(c, "abs", x), -1, 0, 0, 1, 0);
}

static void slopes_at_the_ends_of_a_domain(void **state) {
  vc_ctx *c = *state;
  assert_values(slopes(c, "sqrt", VECTOR(0, 4)), INFINITY, 0.25);
  assert_values(slopes(c, "rsqrt", VECTOR(0, 4, INFINITY)), -INFINITY, -0.0625, 0);
  assert_values(slopes(c, "log", VECTOR(0, 4, -2)), INFINITY, 0.25, -0.5);
  assert_values(slopes(c, "tanh", VECTOR(-INFINITY, 0, 40)), 0, 1, 0);
}

static void the_slope_of_a_quotient_does_not_square_the_divisor(void **state) {
  vc_ctx *c = *state;
  vc_value x = vc_operand(VECTOR(1e200, 1e-200));
  assert_values(gradient(c, "div", 1, VECTOR(1, 1), VC_ARGS(x, x)), -1e-200, -1e200);
}

static void a_narrow_tangent_is_scaled_in_the_wider_dtype(void **state) {
  vc_ctx *c = *state;
  vc_tensor *in[] = {VECTOR(1), tensor_of(c, VC_F32, VC_INTS(1), VALUES(1))};
  op_call call = {"vc::add", 2, VC_ARGS(vc_operand(in[0]), vc_operand(in[1]), vc_real(0.1))};
  vc_tensor *tangent;
  vc_jvp(c, (vc_function){run_call, 2, 1, &call}, in, (vc_tensor *[]){NULL, in[1]}, NULL, &tangent);
  assert_values(tangent, 0.1);
}

static void what_is_masked_out_gets_zero_whatever_comes_back(void **state) {
  vc_ctx *c = *state;
  vc_tensor *wild = VECTOR(INFINITY, NAN);
  vc_value x = vc_operand(VECTOR(-1, 0));
  vc_value first = vc_operand(tensor_of(c, VC_BOOL, VC_INTS(2), VALUES(1, 0)));
  assert_values(gradient(c, "relu", 0, wild, VC_ARGS(x)), 0, 0);
  assert_values(gradient(c, "maximum", 0, wild, VC_ARGS(x, vc_operand(VECTOR(1)))), 0, 0);
  assert_values(gradient(c, "where", 1, wild, VC_ARGS(first, x, x)), INFINITY, 0);
  assert_values(gradient(c, "where", 2, wild, VC_ARGS(first, x, x)), 0, NAN);
  /* PyTorch multiplies by the mask here, and so has NaN for the 0. */
  assert_values(
      gradient(c, "amax", 0, VECTOR(INFINITY), VC_ARGS(x, vc_int_list(VC_INTS(0)), vc_bool(true))),
      0, INFINITY);
}

static void maximum_splits_a_tie_in_half(void **state) {
  vc_ctx *c = *state;
  vc_value a = vc_operand(VECTOR(2, 3, NAN, 1, INFINITY));
  vc_value b = vc_operand(VECTOR(2, 1, 1, NAN, INFINITY));
  vc_tensor *cotangent = VECTOR(4, 6, 1, 2, 8);
  assert_values(gradient(c, "maximum", 0, cotangent, VC_ARGS(a, b)), 2, 6, 1, 2, 4);
  assert_values(gradient(c, "maximum", 1, cotangent, VC_ARGS(a, b)), 2, 0, 1, 2, 4);
}

static void amax_shares_among_ties(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = tensor_of(c, VC_F64, VC_INTS(4, 3),
                           VALUES(3, 1, 3, 2, 2, 2, 1, NAN, 0, -INFINITY, -INFINITY, -INFINITY));
  vc_tensor *shares =
      gradient(c, "amax", 0, VECTOR(4, 6, 1, 3), VC_ARGS(vc_operand(x), vc_int_list(VC_INTS(1))));
  assert_values(shares, 2, 0, 2, 2, 2, 2, NAN, NAN, NAN, 1, 1, 1);
}

static void max_and_sort_follow_their_indices(void **state) {
  vc_ctx *c = *state;
  vc_value rows = vc_operand(tensor_of(c, VC_F64, VC_INTS(2, 3), VALUES(3, 1, 3, 1, NAN, NAN)));
  assert_values(gradient(c, "max.dim", 0, VECTOR(4, INFINITY), VC_ARGS(rows, vc_int(1))), 4, 0, 0,
                0, INFINITY, 0);
  vc_value x = vc_operand(VECTOR(2, NAN, 2, 5));
  vc_tensor *cotangent = VECTOR(1, 2, 3, 4);
  assert_values(gradient(c, "vc::sort", 0, cotangent, VC_ARGS(x, vc_int(0), vc_bool(true))), 3, 1,
                4, 2);
  assert_values(gradient(c, "sort.values", 0, cotangent, VC_ARGS(x, vc_int(0), vc_bool(true))), 3,
                1, 4, 2);
}

static void a_logit_of_minus_infinity_spoils_no_gradient(void **state) {
  vc_ctx *c = *state;
  vc_value x = vc_operand(VECTOR(0, -INFINITY, 0));
  assert_values(gradient(c, "softmax", 0, VECTOR(1, 5, 3), VC_ARGS(x, vc_int(0))), -0.5, 0, 0.5);
  assert_values(gradient(c, "log_softmax", 0, VECTOR(1, 0, 3), VC_ARGS(x, vc_int(0))), -1, 0, 1);
}

static void layer_norm_of_a_constant_line_has_a_gradient(void **state) {
  vc_ctx *c = *state;
  vc_value none = vc_operand(NULL);
  assert_values(gradient(c, "layer_norm", 0, VECTOR(1, 0),
                         VC_ARGS(vc_operand(VECTOR(3, 3)), vc_int_list(VC_INTS(2)), none, none,
                                 vc_real(0.25))),
                1, -1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(relu_and_abs_are_flat_at_zero),
      context_test(slopes_at_the_ends_of_a_domain),
      context_test(the_slope_of_a_quotient_does_not_square_the_divisor),
      context_test(a_narrow_tangent_is_scaled_in_the_wider_dtype),
      context_test(what_is_masked_out_gets_zero_whatever_comes_back),
      context_test(maximum_splits_a_tie_in_half),
      context_test(amax_shares_among_ties),
      context_test(max_and_sort_follow_their_indices),
      context_test(a_logit_of_minus_infinity_spoils_no_gradient),
      context_test(layer_norm_of_a_constant_line_has_a_gradient),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
