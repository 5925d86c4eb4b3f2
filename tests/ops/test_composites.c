/* Ops that are made of others, through their C functions, against results worked out on paper. The
 * arguments are such that exchanging two would show. */
#include "ops/vectors.h"

static void comparisons_and_connectives_give_bools(void **state) {
  vc_ctx *c = *state;
  vc_tensor *a = VECTOR(VC_I32, 0, 0, 2, 4);
  vc_tensor *b = VECTOR(VC_I32, 0, 1, 0, 3);
  assert_vector(vc_gt(c, a, b), VC_BOOL, 0, 0, 1, 1);
  assert_vector(vc_ge(c, a, b), VC_BOOL, 1, 0, 1, 1);
  assert_vector(vc_logical_and(c, a, b), VC_BOOL, 0, 0, 0, 1);
  assert_vector(vc_logical_or(c, a, b), VC_BOOL, 0, 1, 1, 1);
  assert_vector(vc_logical_xor(c, a, b), VC_BOOL, 0, 1, 1, 0);
  assert_vector(vc_bitwise_not(c, a), VC_I32, -1, -1, -3, -5);
}

static void products_are_added_or_written_in_place(void **state) {
  vc_ctx *c = *state;
  vc_tensor *a = VECTOR(VC_F32, 1, 2);
  vc_tensor *b = VECTOR(VC_F32, 3, 5);
  assert_vector(vc_addcmul(c, a, b, b, vc_int(2)), VC_F32, 19, 52);
  vc_mul_(c, a, b);
  assert_vector(a, VC_F32, 3, 10);
  assert_vector(b, VC_F32, 3, 5);
}

static void reductions_keep_to_their_axes(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = tensor_of(c, VC_F64, VC_INTS(2, 3), VALUES(0, 4, 0, 0, -3, 2));
  assert_vector(vc_any(c, x, VC_INTS(0), false), VC_BOOL, 0, 1, 1);
  assert_vector(vc_all(c, x, VC_INTS(0), false), VC_BOOL, 0, 1, 0);
  assert_tensor(c, vc_any(c, x, VC_NO_INTS, true), VC_BOOL, VC_INTS(1, 1), VALUES(1));
  assert_vector(vc_count_nonzero(c, x, VC_INTS(1), false), VC_I64, 1, 2);
  assert_vector(vc_vector_norm(c, x, 2, VC_INTS(0), false), VC_F64, 0, 5, 2);
  assert_vector(vc_vector_norm(c, x, 1, VC_INTS(1), false), VC_F64, 4, 5);
  vc_indexed least = vc_min(c, x, 1, false);
  assert_vector(least.values, VC_F64, 0, -3);
  assert_vector(least.indices, VC_I64, 0, 1);
}

static void products_of_fixed_ranks_multiply_in_order(void **state) {
  vc_ctx *c = *state;
  vc_tensor *a = counting_tensor(c, VC_F64, VC_INTS(2, 2));
  vc_tensor *b = tensor_of(c, VC_F64, VC_INTS(2, 2), VALUES(1, 2, 0, 1));
  vc_tensor *v = VECTOR(VC_F64, 1, 10);
  assert_vector(vc_mv(c, a, v), VC_F64, 10, 32);
  assert_tensor(c, vc_bmm(c, vc_unsqueeze(c, a, 0), vc_unsqueeze(c, b, 0)), VC_F64,
                VC_INTS(1, 2, 2), VALUES(0, 1, 2, 7));
  assert_tensor(c, vc_addmm(c, v, a, b, vc_int(2), vc_int(3)), VC_F64, VC_INTS(2, 2),
                VALUES(2, 23, 8, 41));
  assert_tensor(c, vc_matrix_trace(c, b), VC_F64, VC_NO_INTS, VALUES(2));
  assert_vector(vc_cross(c, VECTOR(VC_F64, 1, 2, 3), VECTOR(VC_F64, 4, 5, 6), -1), VC_F64, -3, 6,
                -3);
}

static void elements_are_rolled_repeated_and_arranged(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_I32, VC_INTS(2, 3));
  assert_tensor(c, vc_roll(c, x, VC_INTS(-1), VC_INTS(1)), VC_I32, VC_INTS(2, 3),
                VALUES(1, 2, 0, 4, 5, 3));
  vc_tensor *pair = VECTOR(VC_I32, 7, 8);
  assert_tensor(c, vc_repeat(c, pair, VC_INTS(1, 2)), VC_I32, VC_INTS(1, 4), VALUES(7, 8, 7, 8));
  assert_tensor(c, vc_block_diag(c, VC_TENSORS(pair, VECTOR(VC_I32, 9))), VC_I32, VC_INTS(2, 3),
                VALUES(7, 8, 0, 0, 0, 9));
  assert_tensor(c, vc_unfold(c, vc_arange(c, 5, VC_I32), 0, 3, 2), VC_I32, VC_INTS(2, 3),
                VALUES(0, 1, 2, 2, 3, 4));
}

static void indices_and_masks_choose_what_is_read_or_filled(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_F32, VC_INTS(3, 2));
  assert_tensor(c, vc_embedding(c, x, VECTOR(VC_I64, 2, 0), -1), VC_F32, VC_INTS(2, 2),
                VALUES(4, 5, 0, 1));
  assert_vector(vc_masked_select(c, x, VECTOR(VC_BOOL, 0, 1)), VC_F32, 1, 3, 5);
  assert_tensor(c, vc_index_fill(c, x, 0, VECTOR(VC_I64, -1), vc_int(9)), VC_F32, VC_INTS(3, 2),
                VALUES(0, 1, 2, 3, 9, 9));
  vc_tensor *columns = tensor_of(c, VC_I64, VC_INTS(2, 1), VALUES(1, 0));
  assert_tensor(c, vc_scatter_value(c, x, 1, columns, vc_int(9)), VC_F32, VC_INTS(3, 2),
                VALUES(0, 9, 9, 3, 4, 5));
}

static void windows_follow_their_stride_padding_and_dilation(void **state) {
  vc_ctx *c = *state;
  vc_tensor *signal = counting_tensor(c, VC_F32, VC_INTS(1, 7));
  vc_tensor *filter = tensor_of(c, VC_F32, VC_INTS(1, 1, 2), VALUES(1, 10));
  assert_tensor(c, vc_conv1d(c, signal, filter, VECTOR(VC_F32, 100), 3, 1, 2, 1), VC_F32,
                VC_INTS(1, 3), VALUES(110, 142, 105));
  vc_tensor *image = tensor_of(c, VC_F32, VC_INTS(1, 1, 4), VALUES(2, 4, 6, 8));
  vc_ints window = VC_INTS(1, 2);
  assert_tensor(c,
                vc_avg_pool2d(c, image, window, VC_NO_INTS, VC_INTS(0, 1), false, true, vc_none()),
                VC_F32, VC_INTS(1, 1, 3), VALUES(1, 5, 4));
  assert_tensor(c,
                vc_avg_pool2d(c, image, window, VC_INTS(1, 3), VC_INTS(0), true, false, vc_int(2)),
                VC_F32, VC_INTS(1, 1, 2), VALUES(3, 4));
}

static void channels_are_normalized_and_then_scaled_and_shifted(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = tensor_of(c, VC_F64, VC_INTS(2, 2), VALUES(1, 7, 7, 1));
  vc_tensor *weight = VECTOR(VC_F64, 5, 10);
  vc_tensor *bias = VECTOR(VC_F64, 100, 200);
  /* Each row and each column has mean 4 and variance 9. */
  assert_tensor(c, vc_group_norm(c, x, 1, weight, bias, 16), VC_F64, VC_INTS(2, 2),
                VALUES(97, 206, 103, 194));
  assert_tensor(c, vc_batch_norm(c, x, NULL, NULL, weight, bias, true, 16), VC_F64, VC_INTS(2, 2),
                VALUES(97, 206, 103, 194));
  assert_tensor(
      c, vc_batch_norm(c, x, VECTOR(VC_F64, 1, 3), VECTOR(VC_F64, 3, 15), NULL, NULL, false, 1),
      VC_F64, VC_INTS(2, 2), VALUES(0, 1, 3, -0.5));
}

static void losses_are_weighted_and_reduced(void **state) {
  vc_ctx *c = *state;
  vc_tensor *guess = VECTOR(VC_F64, 1, 5);
  vc_tensor *truth = VECTOR(VC_F64, 2, 2);
  assert_vector(vc_mse_loss(c, guess, truth, VC_LOSS_NONE), VC_F64, 1, 9);
  assert_tensor(c, vc_mse_loss(c, guess, truth, VC_LOSS_MEAN), VC_F64, VC_NO_INTS, VALUES(5));
  vc_tensor *scores = vc_neg(c, counting_tensor(c, VC_F64, VC_INTS(3, 2)));
  vc_tensor *classes = VECTOR(VC_I64, 1, 0, 7);
  assert_tensor(c, vc_nll_loss(c, scores, classes, VECTOR(VC_F64, 3, 1), VC_LOSS_MEAN, 7), VC_F64,
                VC_NO_INTS, VALUES((1 * 1 + 3 * 2) / 4.0));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(comparisons_and_connectives_give_bools),
      context_test(products_are_added_or_written_in_place),
      context_test(reductions_keep_to_their_axes),
      context_test(products_of_fixed_ranks_multiply_in_order),
      context_test(elements_are_rolled_repeated_and_arranged),
      context_test(indices_and_masks_choose_what_is_read_or_filled),
      context_test(windows_follow_their_stride_padding_and_dilation),
      context_test(channels_are_normalized_and_then_scaled_and_shifted),
      context_test(losses_are_weighted_and_reduced),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
