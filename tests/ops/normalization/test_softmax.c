#include <math.h>

#include "support/lines.h"

static void softmax_undoes_a_logarithm(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = tensor_of(c, VC_F64, VC_INTS(2, 2), VALUES(0, log(3), log(4), log(1)));
  assert_tensor(c, vc_softmax(c, x, -1), VC_F64, VC_INTS(2, 2), VALUES(0.25, 0.75, 0.8, 0.2));
  assert_tensor(c, vc_log_softmax(c, x, 0), VC_F64, VC_INTS(2, 2),
                VALUES(log(0.2), log(0.75), log(0.8), log(0.25)));
}

static void large_values_do_not_overflow(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = tensor_of(c, VC_F32, VC_INTS(3), VALUES(0x1p100, 0, 0x1p100));
  assert_tensor(c, vc_softmax(c, x, 0), VC_F32, VC_INTS(3), VALUES(0.5, 0, 0.5));
  assert_tensor(c, vc_log_softmax(c, x, 0), VC_F32, VC_INTS(3),
                VALUES(log(0.5), -0x1p100, log(0.5)));
}

static void minus_infinity_masks_and_other_non_finite_values_spoil_their_line(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = tensor_of(c, VC_F32, VC_INTS(4, 2),
                           VALUES(-INFINITY, 3, -INFINITY, -INFINITY, 1, INFINITY, NAN, 1));
  assert_tensor(c, vc_softmax(c, x, 1), VC_F32, VC_INTS(4, 2),
                VALUES(0, 1, NAN, NAN, NAN, NAN, NAN, NAN));
}

/* Each by itself, down to where the result is no longer a normal number. */
static void small_probabilities_keep_their_precision(void **state) {
  vc_ctx *c = *state;
  for (vc_isa isa = VC_ISA_BASELINE; isa <= VC_ISA_AVX512 && vc_set_isa(c, isa); isa++) {
    for (int step = 0; step < 5660; step++) {
      double x = -step / 8.0;
      double sum = 1 + exp(x);
      for (vc_dtype dtype = x > -87.3 ? VC_F32 : VC_F64; dtype <= VC_F64; dtype++) {
        vc_tensor *pair = tensor_of(c, dtype, VC_INTS(2), VALUES(0, x));
        assert_tensor(c, vc_softmax(c, pair, 0), dtype, VC_INTS(2), VALUES(1 / sum, exp(x) / sum));
      }
    }
  }
}

static void rank_0_gives_1_and_empty_gives_empty(void **state) {
  vc_ctx *c = *state;
  assert_tensor(c, vc_softmax(c, vc_constant(c, VC_F32, vc_int(-5)), 0), VC_F32, VC_NO_INTS,
                VALUES(1));
  assert_tensor(c, vc_softmax(c, vc_empty(c, VC_F32, VC_INTS(2, 0)), 1), VC_F32, VC_INTS(2, 0),
                NO_VALUES);
}

static void integers_are_an_error(void **state) {
  vc_ctx *c = *state;
  vc_softmax(c, counting_tensor(c, VC_I64, VC_INTS(3)), 0);
  assert_error(c, VC_ERROR_ARGUMENT, "i64");
}

static void softmax_matches_the_reference(void **state) {
  for (vc_dtype dtype = VC_F32; dtype <= VC_F64; dtype++) {
    assert_lines_match_ref(*state, vc_softmax, dtype, true, 8);
    assert_lines_match_ref(*state, vc_log_softmax, dtype, true, 8);
  }
}

static void threads_do_not_change_a_softmax(void **state) {
  assert_lines_ignore_threads(*state, vc_softmax);
}

static void softmax_is_batched_by_a_rule(void **state) {
  assert_lines_batch(*state, vc_softmax);
  assert_lines_batch(*state, vc_log_softmax);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(softmax_undoes_a_logarithm),
      context_test(large_values_do_not_overflow),
      context_test(minus_infinity_masks_and_other_non_finite_values_spoil_their_line),
      context_test(small_probabilities_keep_their_precision),
      context_test(rank_0_gives_1_and_empty_gives_empty),
      context_test(integers_are_an_error),
      context_test(softmax_matches_the_reference),
      context_test(threads_do_not_change_a_softmax),
      context_test(softmax_is_batched_by_a_rule),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
