#include "support/lines.h"

static vc_tensor *two_lines(vc_ctx *c) {
  return tensor_of(c, VC_F32, VC_INTS(2, 2, 2), VALUES(1, 7, 7, 1, -5, -5, 1, 1));
}

/* Both lines have variance 9. */
static void lines_are_standardised_then_scaled_and_shifted(void **state) {
  vc_ctx *c = *state;
  vc_ints shape = VC_INTS(2, 2);
  vc_tensor *weight = tensor_of(c, VC_F32, shape, VALUES(1, 2, 3, 4));
  vc_tensor *bias = vc_transpose(c, tensor_of(c, VC_F32, shape, VALUES(10, 30, 20, 40)), 0, 1);
  assert_tensor(c, vc_layer_norm(c, two_lines(c), shape, NULL, NULL, 16), VC_F32, VC_INTS(2, 2, 2),
                VALUES(-0.6, 0.6, 0.6, -0.6, -0.6, -0.6, 0.6, 0.6));
  assert_tensor(c, vc_layer_norm(c, two_lines(c), shape, weight, bias, 0), VC_F32, VC_INTS(2, 2, 2),
                VALUES(9, 22, 33, 36, 9, 18, 33, 44));
}

static void a_large_mean_does_not_cancel_the_variance(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = tensor_of(c, VC_F32, VC_INTS(2), VALUES(999999, 1000001));
  assert_tensor(c, vc_layer_norm(c, x, VC_INTS(2), NULL, NULL, 0), VC_F32, VC_INTS(2),
                VALUES(-1, 1));
}

static void mismatched_arguments_are_errors(void **state) {
  vc_ctx *c = *state;
  vc_layer_norm(c, two_lines(c), VC_NO_INTS, NULL, NULL, 0);
  assert_error(c, VC_ERROR_ARGUMENT, "normalized_shape is empty");
  vc_layer_norm(c, two_lines(c), VC_INTS(2, 2, 2, 2), NULL, NULL, 0);
  assert_error(c, VC_ERROR_ARGUMENT, "does not end with normalized_shape");
  vc_layer_norm(c, two_lines(c), VC_INTS(2), NULL, counting_tensor(c, VC_F32, VC_INTS(1)), 0);
  assert_error(c, VC_ERROR_ARGUMENT, "the shape of bias is not normalized_shape");
  vc_layer_norm(c, two_lines(c), VC_INTS(2), counting_tensor(c, VC_F64, VC_INTS(2)), NULL, 0);
  assert_error(c, VC_ERROR_ARGUMENT, "f64");
}

static vc_tensor *layer_norm_along(vc_ctx *c, vc_tensor *x, int64_t axis) {
  vc_ints shape = VC_INTS(vc_extent(x, axis));
  return vc_layer_norm(c, vc_movedim(c, x, axis, -1), shape,
                       random_tensor(c, vc_dtype_of(x), shape, 1),
                       random_tensor(c, vc_dtype_of(x), shape, 2), 0.5);
}

static void layer_norm_matches_the_reference(void **state) {
  assert_lines_match_ref(*state, layer_norm_along, VC_F32, true, 16);
  assert_lines_match_ref(*state, layer_norm_along, VC_F64, true, 16);
}

static void threads_do_not_change_a_layer_norm(void **state) {
  assert_lines_ignore_threads(*state, layer_norm_along);
}

static void normalise_lane(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = vc_layer_norm(c, in[0], VC_INTS(4), in[1], in[2], 1e-5);
}

static void any_of_the_arguments_may_be_batched(void **state) {
  vc_ctx *c = *state;
  vc_tensor *batched[] = {random_tensor(c, VC_F64, VC_INTS(2, 3, 4), 1),
                          random_tensor(c, VC_F64, VC_INTS(4, 3), 2),
                          random_tensor(c, VC_F64, VC_INTS(4, 3), 3)};
  vc_set_fallback(c, NULL, false);
  for (int set = 1; set < 8; set++) {
    int in_dims[3];
    vc_tensor *in[3];
    vc_tensor *last_lane[3];
    for (int i = 0; i < 3; i++) {
      last_lane[i] = vc_select(c, batched[i], 1, 2);
      in_dims[i] = set >> i & 1 ? 1 : VC_UNBATCHED;
      in[i] = set >> i & 1 ? batched[i] : last_lane[i];
    }
    vc_tensor *result;
    vc_tensor *expected;
    vc_vmap(c, (vc_function){normalise_lane, 3, 1, NULL}, (vc_vmap_options){.in_dims = in_dims}, in,
            &result);
    normalise_lane(c, last_lane, &expected, NULL);
    assert_close(c, vc_select(c, result, 0, 2), expected, 8);
  }
}

static void the_batch_axis_may_be_anywhere(void **state) {
  assert_lines_batch(*state, layer_norm_along);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(lines_are_standardised_then_scaled_and_shifted),
      context_test(a_large_mean_does_not_cancel_the_variance),
      context_test(mismatched_arguments_are_errors),
      context_test(layer_norm_matches_the_reference),
      context_test(threads_do_not_change_a_layer_norm),
      context_test(any_of_the_arguments_may_be_batched),
      context_test(the_batch_axis_may_be_anywhere),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
