#include <math.h>

#include "support/lines.h"

static vc_tensor *sum_along(vc_ctx *c, vc_tensor *x, int64_t axis) {
  return vc_sum(c, x, VC_INTS(axis), false);
}
static vc_tensor *mean_along(vc_ctx *c, vc_tensor *x, int64_t axis) {
  return vc_mean(c, x, VC_INTS(axis), true);
}
static vc_tensor *amax_along(vc_ctx *c, vc_tensor *x, int64_t axis) {
  return vc_amax(c, x, VC_INTS(axis), false);
}

static void sum_reduces_the_axes_named(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_F32, VC_INTS(2, 3, 2));
  assert_tensor(c, vc_sum(c, x, VC_INTS(1), false), VC_F32, VC_INTS(2, 2), VALUES(6, 9, 24, 27));
  assert_tensor(c, vc_sum(c, x, VC_INTS(-1, 0), true), VC_F32, VC_INTS(1, 3, 1),
                VALUES(14, 22, 30));
  assert_tensor(c, vc_sum(c, x, VC_NO_INTS, false), VC_F32, VC_NO_INTS, VALUES(66));
}

static void rank_0_is_its_own_total(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = vc_constant(c, VC_I8, vc_int(-7));
  assert_tensor(c, vc_sum(c, x, VC_INTS(-1), true), VC_I64, VC_NO_INTS, VALUES(-7));
  assert_tensor(c, vc_amax(c, x, VC_NO_INTS, false), VC_I8, VC_NO_INTS, VALUES(-7));
}

static void integers_and_bools_sum_as_wrapping_i64(void **state) {
  vc_ctx *c = *state;
  assert_tensor(c, sum_along(c, tensor_of(c, VC_I8, VC_INTS(2), VALUES(100, 100)), 0), VC_I64,
                VC_NO_INTS, VALUES(200));
  assert_tensor(c, sum_along(c, tensor_of(c, VC_BOOL, VC_INTS(3), VALUES(1, 0, 1)), 0), VC_I64,
                VC_NO_INTS, VALUES(2));
  vc_tensor *huge = vc_from_values(c, VC_I64, VC_INTS(2), (int64_t[]){INT64_MAX, 1});
  assert_tensor(c, sum_along(c, huge, 0), VC_I64, VC_NO_INTS, VALUES(-0x1p63));
}

static void bools_are_counted_past_what_a_byte_holds(void **state) {
  static const int64_t extents[] = {2, 63, 64, 127, 128, 300};
  vc_ctx *c = *state;
  for (vc_isa isa = VC_ISA_BASELINE; isa <= VC_ISA_AVX512 && vc_set_isa(c, isa); isa++)
    for (size_t i = 0; i < sizeof extents / sizeof *extents; i++) {
      vc_tensor *x = random_tensor(c, VC_F32, VC_INTS(70, extents[i], 3), i);
      vc_tensor *bools[] = {vc_lt(c, x, vc_constant(c, VC_F32, vc_int(0))), vc_eq(c, x, x)};
      for (int k = 0; k < 4; k++) {
        vc_tensor *flags = k < 2 ? bools[k] : vc_clone(c, vc_transpose(c, bools[k - 2], 1, 2));
        vc_tensor *wide = vc_to(c, flags, VC_I64);
        for (int axis = 0; axis < 3; axis++)
          assert_close(c, sum_along(c, flags, axis), sum_along(c, wide, axis), 0);
        assert_close(c, vc_sum(c, flags, VC_NO_INTS, false), vc_sum(c, wide, VC_NO_INTS, false), 0);
      }
    }
}

static void an_empty_axis_sums_to_0_and_has_no_mean_or_maximum(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = vc_empty(c, VC_F64, VC_INTS(2, 0));
  assert_tensor(c, sum_along(c, x, 1), VC_F64, VC_INTS(2), VALUES(0, 0));
  assert_tensor(c, mean_along(c, x, 1), VC_F64, VC_INTS(2, 1), VALUES(NAN, NAN));
  assert_tensor(c, amax_along(c, x, 0), VC_F64, VC_INTS(0), NO_VALUES);
  amax_along(c, x, 1);
  assert_error(c, VC_ERROR_ARGUMENT, "axis 1 of self is empty");
}

static void mean_divides_by_the_elements_reduced(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_F64, VC_INTS(2, 3, 2));
  assert_tensor(c, vc_mean(c, x, VC_INTS(0, 2), false), VC_F64, VC_INTS(3), VALUES(3.5, 5.5, 7.5));
  mean_along(c, vc_to(c, x, VC_I32), 0);
  assert_error(c, VC_ERROR_ARGUMENT, "i32");
}

static void amax_propagates_nan(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = tensor_of(c, VC_F32, VC_INTS(2, 3), VALUES(NAN, -5, 2, -3, -INFINITY, -4));
  assert_tensor(c, amax_along(c, x, 0), VC_F32, VC_INTS(3), VALUES(NAN, -5, 2));
  assert_tensor(c, amax_along(c, x, 1), VC_F32, VC_INTS(2), VALUES(NAN, -3));
}

static void a_short_row_has_the_same_bits_alone_and_among_others(void **state) {
  vc_ctx *c = *state;
  for (vc_isa isa = VC_ISA_BASELINE; isa <= VC_ISA_AVX512 && vc_set_isa(c, isa); isa++)
    for (vc_dtype dtype = VC_I64; dtype <= VC_F64; dtype++)
      for (int64_t length = 1; length <= 17; length++) {
        vc_tensor *rows = random_tensor(c, dtype, VC_INTS(19, length), 1);
        vc_tensor *sums = sum_along(c, rows, 1);
        vc_tensor *maxima = amax_along(c, rows, 1);
        for (int64_t i = 0; i < 19; i++) {
          assert_close(c, vc_select(c, sums, 0, i), sum_along(c, vc_select(c, rows, 0, i), 0), 0);
          assert_close(c, vc_select(c, maxima, 0, i), amax_along(c, vc_select(c, rows, 0, i), 0),
                       0);
        }
      }
}

static void bad_axes_are_errors(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_F32, VC_INTS(2, 3));
  sum_along(c, x, INT64_MIN);
  assert_error(c, VC_ERROR_ARGUMENT, "vc::sum");
  vc_amax(c, x, VC_INTS(1, -1), false);
  assert_error(c, VC_ERROR_ARGUMENT, "vc::amax");
}

/* Added one by one, these would be 4% out. */
static void long_sums_stay_accurate(void **state) {
  vc_ctx *c = *state;
  enum { COUNT = 1 << 22 };
  vc_tensor *tenths = vc_full(c, VC_INTS(COUNT), vc_real(0.1), VC_F32);
  vc_tensor *columns = vc_reshape(c, tenths, VC_INTS(COUNT / 2, 2));
  assert_close(c, sum_along(c, tenths, 0), vc_constant(c, VC_F32, vc_real(0.1 * COUNT)), 8);
  assert_close(c, sum_along(c, columns, 0), vc_full(c, VC_INTS(2), vc_real(0.05 * COUNT), VC_F32),
               8);
}

/* The offset makes the tolerance relative to the terms, and not to a sum that has cancelled. */
static vc_tensor *offset_sum_along(vc_ctx *c, vc_tensor *x, int64_t axis) {
  return vc_add_scalar(c, sum_along(c, x, axis), vc_int(2 * vc_extent(x, axis)));
}

static void totals_match_the_reference(void **state) {
  for (vc_dtype dtype = VC_I64; dtype <= VC_F64; dtype++) {
    assert_lines_match_ref(*state, offset_sum_along, dtype, false, 8);
    assert_lines_match_ref(*state, amax_along, dtype, dtype != VC_I64, 0);
  }
  assert_lines_match_ref(*state, amax_along, VC_I8, false, 0);
}

typedef struct {
  vc_tensor *x;
  vc_ints axes;
} axes_case;

static vc_tensor *sum_case(vc_ctx *c, void *user) {
  const axes_case *test = user;
  return vc_sum(c, test->x, test->axes, false);
}

static void every_set_of_axes_matches_the_reference(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = random_tensor(c, VC_I64, VC_INTS(3, 5, 2, 7), 1);
  vc_tensor *layouts[] = {x, vc_permute(c, x, VC_INTS(2, 0, 3, 1)), vc_slice(c, x, 1, 1, 5, 2),
                          vc_expand(c, vc_slice(c, x, 1, 0, 1, 1), VC_INTS(3, 4, 2, 7))};
  for (int set = 1; set < 16; set++) {
    vc_ints axes = VC_NO_INTS;
    for (int axis = 0; axis < 4; axis++)
      if (set >> axis & 1)
        axes = vc_ints_insert(c, axes, 0, axis);
    for (int i = 0; i < 4; i++)
      assert_cpu_matches_ref(c, sum_case, &((axes_case){layouts[i], axes}), 0);
  }
}

static void lines_cut_into_pieces_match_the_reference(void **state) {
  vc_ctx *c = *state;
  for (int64_t length = 16383; length <= 16385; length++) {
    axes_case test = {random_tensor(c, VC_I64, VC_INTS(9, length), 1), VC_INTS(1)};
    assert_cpu_matches_ref(c, sum_case, &test, 0);
  }
}

static void threads_do_not_change_a_sum(void **state) {
  assert_lines_ignore_threads(*state, sum_along);
}

static void totals_are_batched_by_rules(void **state) {
  assert_lines_batch(*state, sum_along);
  assert_lines_batch(*state, mean_along);
  assert_lines_batch(*state, amax_along);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(sum_reduces_the_axes_named),
      context_test(rank_0_is_its_own_total),
      context_test(integers_and_bools_sum_as_wrapping_i64),
      context_test(bools_are_counted_past_what_a_byte_holds),
      context_test(an_empty_axis_sums_to_0_and_has_no_mean_or_maximum),
      context_test(mean_divides_by_the_elements_reduced),
      context_test(amax_propagates_nan),
      context_test(a_short_row_has_the_same_bits_alone_and_among_others),
      context_test(bad_axes_are_errors),
      context_test(long_sums_stay_accurate),
      context_test(totals_match_the_reference),
      context_test(every_set_of_axes_matches_the_reference),
      context_test(lines_cut_into_pieces_match_the_reference),
      context_test(threads_do_not_change_a_sum),
      context_test(totals_are_batched_by_rules),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
