#include "support/lines.h"

static void cumsum_runs_along_the_axis_named(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_F32, VC_INTS(2, 3));
  assert_tensor(c, vc_cumsum(c, x, -1), VC_F32, VC_INTS(2, 3), VALUES(0, 1, 3, 3, 7, 12));
  assert_tensor(c, vc_cumsum(c, x, 0), VC_F32, VC_INTS(2, 3), VALUES(0, 1, 2, 3, 5, 7));
  vc_cumsum(c, x, 2);
  assert_error(c, VC_ERROR_ARGUMENT, "vc::cumsum");
}

static void small_integers_are_summed_as_i64(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = tensor_of(c, VC_I8, VC_INTS(3), VALUES(100, 100, -1));
  assert_tensor(c, vc_cumsum(c, x, 0), VC_I64, VC_INTS(3), VALUES(100, 200, 199));
}

static void f32_is_summed_in_f64(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = tensor_of(c, VC_F32, VC_INTS(3), VALUES(0x1p30, 1, -0x1p30));
  assert_tensor(c, vc_cumsum(c, x, 0), VC_F32, VC_INTS(3), VALUES(0x1p30, 0x1p30, 1));
}

static void cumsum_matches_the_reference(void **state) {
  for (vc_dtype dtype = VC_I64; dtype <= VC_F64; dtype++)
    assert_lines_match_ref(*state, vc_cumsum, dtype, dtype >= VC_F32, 0);
}

static void threads_do_not_change_a_cumsum(void **state) {
  assert_lines_ignore_threads(*state, vc_cumsum);
}

static void cumsum_is_batched_by_a_rule(void **state) { assert_lines_batch(*state, vc_cumsum); }

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(cumsum_runs_along_the_axis_named),
      context_test(small_integers_are_summed_as_i64),
      context_test(f32_is_summed_in_f64),
      context_test(cumsum_matches_the_reference),
      context_test(threads_do_not_change_a_cumsum),
      context_test(cumsum_is_batched_by_a_rule),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
