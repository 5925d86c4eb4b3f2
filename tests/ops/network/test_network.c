#include "support/testing.h"

static void attend(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_tensor *mask = tensor_of(c, VC_BOOL, VC_INTS(2, 2), VALUES(0, 0, 0, 1));
  out[1] = vc_scaled_dot_product_attention(c, in[0], in[0], in[0], mask, false, vc_none());
  out[0] = vc_sum(c, out[1], VC_NO_INTS, false);
}

static void a_query_that_sees_no_key_gives_zeros_and_no_nan_gradient(void **state) {
  vc_ctx *c = *state;
  vc_tensor *tokens = tensor_of(c, VC_F32, VC_INTS(2, 1), VALUES(2, 3));
  vc_tensor *outputs[2];
  vc_tensor *gradient;
  vc_grad(c, (vc_function){attend, 1, 2, NULL}, &tokens, VC_NO_INTS, outputs, &gradient);
  assert_tensor(c, outputs[1], VC_F32, VC_INTS(2, 1), VALUES(0, 3));
  assert_tensor(c, gradient, VC_F32, VC_INTS(2, 1), VALUES(0, 1));
}

static void classify(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_tensor *logits = vc_arange(c, 3, VC_F32);
  out[0] = vc_cross_entropy(c, logits, in[0], NULL, VC_LOSS_SUM, -100, 0);
}

static void the_lane_of_a_bad_class_is_named_unless_it_is_ignored(void **state) {
  vc_ctx *c = *state;
  vc_tensor *targets = tensor_of(c, VC_I64, VC_INTS(3), VALUES(2, -100, 3));
  vc_tensor *losses;
  vc_vmap(c, (vc_function){classify, 1, 1, NULL}, (vc_vmap_options){0}, &targets, &losses);
  assert_error(c, VC_ERROR_DATA, "in lane 2");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(a_query_that_sees_no_key_gives_zeros_and_no_nan_gradient),
      context_test(the_lane_of_a_bad_class_is_named_unless_it_is_ignored),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
