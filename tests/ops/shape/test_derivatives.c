/* What the suites cannot see: results without a cotangent, and a derivative that is not the true
 * one. */
#include "support/testing.h"

static vc_tensor *gradient_of(vc_ctx *c, vc_function function, vc_tensor *x) {
  vc_tensor *gradient;
  vc_grad(c, function, &x, VC_NO_INTS, NULL, &gradient);
  return gradient;
}

static void middle_piece(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_tensor *piece = vc_split(c, in[0], 2, 0).items[1];
  out[0] = vc_dot(c, piece, piece);
}

static void unused_pieces_of_a_split_get_zeros(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_F32, VC_INTS(5));
  assert_tensor(c, gradient_of(c, (vc_function){middle_piece, 1, 1, NULL}, x), VC_F32, VC_INTS(5),
                VALUES(0, 0, 4, 6, 0));
}

static void half_detached(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = vc_dot(c, in[0], vc_detach(c, in[0]));
}

static void detach_gives_a_constant_view(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_F32, VC_INTS(3));
  assert_true(vc_shares_storage(vc_detach(c, x), x));
  assert_close(c, gradient_of(c, (vc_function){half_detached, 1, 1, NULL}, x), x, 0);
}

static void among_integers(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_tensor *integers = tensor_of(c, VC_I32, VC_INTS(1), VALUES(7));
  out[0] = vc_cat(c, VC_TENSORS(integers, in[0]), 0);
  out[1] = vc_slice_scatter(c, in[0], integers, 0, 0, 1, 1);
}

static void integers_that_join_floats_have_no_tangent(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = tensor_of(c, VC_F32, VC_INTS(2), VALUES(3, 4));
  vc_tensor *tangents[2];
  vc_jvp(c, (vc_function){among_integers, 1, 2, NULL}, &x, &x, NULL, tangents);
  assert_tensor(c, tangents[0], VC_F32, VC_INTS(3), VALUES(0, 3, 4));
  assert_tensor(c, tangents[1], VC_F32, VC_INTS(2), VALUES(0, 4));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(unused_pieces_of_a_split_get_zeros),
      context_test(detach_gives_a_constant_view),
      context_test(integers_that_join_floats_have_no_tangent),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
