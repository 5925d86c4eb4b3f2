#include <math.h>

#include "base/common.h"
#include "support/lines.h"

static vc_tensor *rising_indices(vc_ctx *c, vc_tensor *x, int64_t axis) {
  return vc_sort(c, x, axis, false).indices;
}
static vc_tensor *falling_indices(vc_ctx *c, vc_tensor *x, int64_t axis) {
  return vc_sort(c, x, axis, true).indices;
}
static vc_tensor *rising_values(vc_ctx *c, vc_tensor *x, int64_t axis) {
  return vc_sort(c, x, axis, false).values;
}
static vc_tensor *falling_values_alone(vc_ctx *c, vc_tensor *x, int64_t axis) {
  return vc_sort_values(c, x, axis, true);
}

static vc_tensor *greatest_few(vc_ctx *c, vc_tensor *x, int64_t axis) {
  return vc_topk(c, x, vc_smaller(vc_extent(x, axis), 3), axis, true, true).indices;
}
static vc_tensor *least_third(vc_ctx *c, vc_tensor *x, int64_t axis) {
  return vc_topk(c, x, vc_extent(x, axis) / 3, axis, false, true).values;
}

static vc_tensor *awkward_line(vc_ctx *c) {
  return tensor_of(c, VC_F32, VC_INTS(7), VALUES(NAN, 0, INFINITY, -0.0, -NAN, -2, 0));
}

static void ties_keep_their_order_and_nan_comes_last(void **state) {
  vc_ctx *c = *state;
  vc_indexed sorted = vc_sort(c, awkward_line(c), 0, false);
  assert_tensor(c, sorted.values, VC_F32, VC_INTS(7), VALUES(-2, 0, 0, 0, INFINITY, NAN, NAN));
  assert_tensor(c, sorted.indices, VC_I64, VC_INTS(7), VALUES(5, 1, 3, 6, 2, 0, 4));
  assert_true(signbit(vc_read(vc_array_of(c, sorted.values), 2)));
  assert_close(c, vc_sort_values(c, awkward_line(c), 0, false), sorted.values, 0);
}

static void descending_is_stable_too_with_nan_first(void **state) {
  vc_ctx *c = *state;
  vc_indexed sorted = vc_sort(c, awkward_line(c), -1, true);
  assert_tensor(c, sorted.values, VC_F32, VC_INTS(7), VALUES(NAN, NAN, INFINITY, 0, 0, 0, -2));
  assert_tensor(c, sorted.indices, VC_I64, VC_INTS(7), VALUES(0, 4, 2, 1, 3, 6, 5));
}

static void integers_too_close_for_f64_are_told_apart(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x =
      vc_from_values(c, VC_I64, VC_INTS(3), (int64_t[]){INT64_MAX, INT64_MAX - 1, INT64_MIN});
  assert_tensor(c, rising_indices(c, x, 0), VC_I64, VC_INTS(3), VALUES(2, 1, 0));
}

static void small_dtypes_are_kept(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = tensor_of(c, VC_BOOL, VC_INTS(2, 2), VALUES(1, 0, 0, 1));
  assert_tensor(c, rising_values(c, x, 0), VC_BOOL, VC_INTS(2, 2), VALUES(0, 0, 1, 1));
}

/* A network that sorts every line of zeros and ones sorts every line. */
static void short_networks_sort_every_pattern_of_bits(void **state) {
  vc_ctx *c = *state;
  for (int length = 1; length <= 11; length++) {
    vc_tensor *patterns = vc_empty(c, VC_F32, VC_INTS(1 << length, length));
    vc_tensor *sorted = vc_empty(c, VC_F32, vc_shape(patterns));
    for (int64_t at = 0; at < vc_count(patterns); at++) {
      unsigned bits = (unsigned)(at / length);
      vc_write_int(vc_array_of(c, patterns), at, bits >> at % length & 1);
      vc_write_int(vc_array_of(c, sorted), at, at % length < __builtin_popcount(bits));
    }
    assert_close(c, falling_values_alone(c, patterns, 1), sorted, 0);
  }
}

static void sort_matches_the_reference(void **state) {
  for (vc_dtype dtype = VC_I64; dtype <= VC_F64; dtype++) {
    assert_lines_match_ref(*state, dtype == VC_F32 ? falling_indices : rising_indices, dtype,
                           dtype >= VC_F32, 0);
    assert_lines_match_ref(*state, falling_values_alone, dtype, dtype >= VC_F32, 0);
  }
  assert_lines_match_ref(*state, rising_values, VC_F32, true, 0);
}

static void topk_matches_the_reference(void **state) {
  assert_lines_match_ref(*state, greatest_few, VC_F32, true, 0);
  assert_lines_match_ref(*state, least_third, VC_F64, true, 0);
}

static void threads_do_not_change_the_order(void **state) {
  assert_lines_ignore_threads(*state, rising_indices);
}

static void sorts_are_batched_by_rules(void **state) {
  assert_lines_batch(*state, falling_indices);
  assert_lines_batch(*state, falling_values_alone);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(ties_keep_their_order_and_nan_comes_last),
      context_test(descending_is_stable_too_with_nan_first),
      context_test(integers_too_close_for_f64_are_told_apart),
      context_test(small_dtypes_are_kept),
      context_test(short_networks_sort_every_pattern_of_bits),
      context_test(sort_matches_the_reference),
      context_test(topk_matches_the_reference),
      context_test(threads_do_not_change_the_order),
      context_test(sorts_are_batched_by_rules),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
