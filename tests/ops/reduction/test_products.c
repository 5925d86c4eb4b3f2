#include "support/lines.h"

static vc_tensor *prod_along(vc_ctx *c, vc_tensor *x, int64_t axis) {
  return vc_prod(c, x, VC_INTS(axis), false);
}

/* Odd integers never wrap to zero, so every factor shows in the product. */
static vc_tensor *odd(vc_ctx *c, vc_tensor *x) {
  return vc_add_scalar(c, vc_mul_scalar(c, x, vc_int(2)), vc_int(1));
}

static vc_tensor *near_one(vc_ctx *c, vc_tensor *x) {
  return vc_add_scalar(c, vc_mul_scalar(c, x, vc_real(0x1p-7)), vc_int(1));
}

static vc_tensor *factors(vc_ctx *c, vc_tensor *x) {
  return vc_dtype_is_float(vc_dtype_of(x)) ? near_one(c, x) : odd(c, x);
}

static vc_tensor *prod_of_factors(vc_ctx *c, vc_tensor *x, int64_t axis) {
  return prod_along(c, factors(c, x), axis);
}

static vc_tensor *cumprod_of_factors(vc_ctx *c, vc_tensor *x, int64_t axis) {
  return vc_cumprod(c, factors(c, x), axis);
}

static void products_match_the_reference(void **state) {
  for (vc_dtype dtype = VC_I64; dtype <= VC_F64; dtype++) {
    assert_lines_match_ref(*state, prod_of_factors, dtype, false, dtype == VC_I64 ? 0 : 128);
    assert_lines_match_ref(*state, cumprod_of_factors, dtype, false, 0);
  }
}

static void a_part_that_overflows_does_not_spoil_a_product(void **state) {
  vc_ctx *c = *state;
  vc_tensor *large = vc_full(c, VC_INTS(40), vc_real(0x1p100), VC_F32);
  vc_tensor *x = vc_cat(c, VC_TENSORS(large, vc_reciprocal(c, large)), 0);
  assert_true(vc_item(c, prod_along(c, x, 0)) == 1);
}

static void threads_do_not_change_a_product(void **state) {
  assert_lines_ignore_threads(*state, prod_of_factors);
}

static void product(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = prod_along(c, in[0], 0);
}

static void sum_of_running_products(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = vc_sum(c, vc_cumprod(c, in[0], 0), VC_NO_INTS, false);
}

static void gradient(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_grad(c, *(vc_function *)user, in, VC_NO_INTS, NULL, out);
}

static void assert_derivatives(vc_ctx *c, vc_function f, values at, values first, values second) {
  vc_tensor *x = tensor_of(c, VC_F64, VC_INTS(at.count), at);
  vc_tensor *result = NULL;
  gradient(c, &x, &result, &f);
  assert_tensor(c, result, VC_F64, VC_INTS(at.count), first);
  vc_jacrev(c, (vc_function){gradient, 1, 1, &f}, &x, VC_NO_INTS, &result);
  assert_tensor(c, result, VC_F64, VC_INTS(at.count, at.count), second);
}

static void prod_has_two_derivatives_at_zeros(void **state) {
  vc_function f = {product, 1, 1, NULL};
  assert_derivatives(*state, f, VALUES(2, 0, 3), VALUES(0, 6, 0),
                     VALUES(0, 3, 0, 3, 0, 2, 0, 2, 0));
  assert_derivatives(*state, f, VALUES(0, 5, 0), VALUES(0, 0, 0),
                     VALUES(0, 0, 5, 0, 0, 0, 5, 0, 0));
}

/* The function is a + ab + abc. */
static void cumprod_has_two_derivatives_at_zeros(void **state) {
  vc_function f = {sum_of_running_products, 1, 1, NULL};
  assert_derivatives(*state, f, VALUES(2, 0, 3), VALUES(1, 8, 0),
                     VALUES(0, 4, 0, 4, 0, 2, 0, 2, 0));
  assert_derivatives(*state, f, VALUES(0, 5, 0), VALUES(6, 0, 0),
                     VALUES(0, 1, 5, 1, 0, 0, 5, 0, 0));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(products_match_the_reference),
      context_test(a_part_that_overflows_does_not_spoil_a_product),
      context_test(threads_do_not_change_a_product),
      context_test(prod_has_two_derivatives_at_zeros),
      context_test(cumprod_has_two_derivatives_at_zeros),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
