#include <math.h>

#include "support/lines.h"

static vc_tensor *max_values(vc_ctx *c, vc_tensor *x, int64_t axis) {
  return vc_max(c, x, axis, true).values;
}
static vc_tensor *max_indices(vc_ctx *c, vc_tensor *x, int64_t axis) {
  return vc_argmax(c, x, axis, false);
}

static void the_first_of_equals_wins(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = tensor_of(c, VC_I32, VC_INTS(2, 3), VALUES(-4, -1, -1, -4, -9, 6));
  vc_indexed rows = vc_max(c, x, -1, false);
  assert_tensor(c, rows.values, VC_I32, VC_INTS(2), VALUES(-1, 6));
  assert_tensor(c, rows.indices, VC_I64, VC_INTS(2), VALUES(1, 2));
  vc_indexed columns = vc_max(c, x, 0, true);
  assert_tensor(c, columns.values, VC_I32, VC_INTS(1, 3), VALUES(-4, -1, 6));
  assert_tensor(c, columns.indices, VC_I64, VC_INTS(1, 3), VALUES(0, 0, 1));
}

static void the_first_nan_wins(void **state) {
  vc_ctx *c = *state;
  vc_indexed max =
      vc_max(c, tensor_of(c, VC_F32, VC_INTS(4), VALUES(INFINITY, NAN, 1, NAN)), 0, false);
  assert_tensor(c, max.values, VC_F32, VC_NO_INTS, VALUES(NAN));
  assert_tensor(c, max.indices, VC_I64, VC_NO_INTS, VALUES(1));
}

static void rank_0_is_at_index_0(void **state) {
  vc_ctx *c = *state;
  vc_indexed max = vc_max(c, vc_constant(c, VC_BOOL, vc_bool(true)), -1, false);
  assert_tensor(c, max.values, VC_BOOL, VC_NO_INTS, VALUES(1));
  assert_tensor(c, max.indices, VC_I64, VC_NO_INTS, VALUES(0));
}

static void argmax_without_an_axis_gives_a_row_major_position(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x =
      vc_transpose(c, tensor_of(c, VC_F64, VC_INTS(2, 3), VALUES(0, 1, 9, 3, 4, 5)), 0, 1);
  vc_tensor *position =
      vc_apply(c, vc_find_op(c, "argmax"), VC_ARGS(vc_operand(x), vc_none(), vc_bool(true)));
  assert_tensor(c, position, VC_I64, VC_INTS(1, 1), VALUES(4));
}

static void an_empty_axis_is_an_error(void **state) {
  vc_ctx *c = *state;
  vc_max(c, vc_empty(c, VC_F32, VC_INTS(0, 3)), 0, false);
  assert_error(c, VC_ERROR_ARGUMENT, "axis 0 of self is empty");
}

static void max_matches_the_reference(void **state) {
  for (vc_dtype dtype = VC_I32; dtype <= VC_F64; dtype++) {
    assert_lines_match_ref(*state, max_values, dtype, dtype >= VC_F32, 0);
    assert_lines_match_ref(*state, max_indices, dtype, dtype >= VC_F32, 0);
  }
}

static void threads_do_not_change_the_choice(void **state) {
  assert_lines_ignore_threads(*state, max_indices);
}

static void both_results_are_batched_by_a_rule(void **state) {
  assert_lines_batch(*state, max_values);
  assert_lines_batch(*state, max_indices);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(the_first_of_equals_wins),
      context_test(the_first_nan_wins),
      context_test(rank_0_is_at_index_0),
      context_test(argmax_without_an_axis_gives_a_row_major_position),
      context_test(an_empty_axis_is_an_error),
      context_test(max_matches_the_reference),
      context_test(threads_do_not_change_the_choice),
      context_test(both_results_are_batched_by_a_rule),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
