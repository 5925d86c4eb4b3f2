#include <math.h>

#include "support/lines.h"

static vc_tensor *cummax_values(vc_ctx *c, vc_tensor *x, int64_t axis) {
  return vc_cummax(c, x, axis).values;
}

static vc_tensor *cummax_indices(vc_ctx *c, vc_tensor *x, int64_t axis) {
  return vc_cummax(c, x, axis).indices;
}

static void cummax_matches_the_reference(void **state) {
  assert_lines_match_ref(*state, cummax_values, VC_I8, false, 0);
  assert_lines_match_ref(*state, cummax_indices, VC_F32, true, 0);
}

static void the_lowest_integer_is_least(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = tensor_of(c, VC_I8, VC_INTS(3), VALUES(127, -128, 0));
  assert_tensor(c, vc_amin(c, x, VC_NO_INTS, false), VC_I8, VC_NO_INTS, VALUES(-128));
  assert_tensor(c, vc_argmin(c, x, 0, false), VC_I64, VC_NO_INTS, VALUES(1));
}

static void topk_keeps_equals_in_order(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = tensor_of(c, VC_F32, VC_INTS(5), VALUES(2, 7, NAN, 7, 2));
  assert_tensor(c, vc_topk(c, x, 4, 0, true, false).indices, VC_I64, VC_INTS(4),
                VALUES(2, 1, 3, 0));
  vc_topk(c, x, 6, 0, true, true);
  assert_error(c, VC_ERROR_ARGUMENT, "`k` must be from 0");
}

static void searchsorted_counts_the_lesser_elements_at_every_length(void **state) {
  vc_ctx *c = *state;
  for (int64_t length = 0; length < 20; length++) {
    vc_tensor *lines = vc_floor_divide(c, counting_tensor(c, VC_F32, VC_INTS(3, length)),
                                       vc_constant(c, VC_F32, vc_int(2)));
    vc_tensor *sought = vc_add_scalar(
        c, vc_expand(c, counting_tensor(c, VC_F32, VC_INTS(33)), VC_INTS(3, 33)), vc_int(-1));
    vc_tensor *elements = vc_unsqueeze(c, lines, 1), *each = vc_unsqueeze(c, sought, 2);
    assert_close(c, vc_searchsorted(c, lines, sought, false, NULL),
                 vc_sum(c, vc_lt(c, elements, each), VC_INTS(2), false), 0);
    assert_close(c, vc_searchsorted(c, lines, sought, true, NULL),
                 vc_sum(c, vc_le(c, elements, each), VC_INTS(2), false), 0);
  }
}

static void searchsorted_checks_its_sorter(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = tensor_of(c, VC_F32, VC_INTS(3), VALUES(5, 1, 3));
  assert_tensor(c, vc_searchsorted(c, x, x, true, vc_argsort(c, x, 0, false)), VC_I64, VC_INTS(3),
                VALUES(3, 1, 2));
  vc_searchsorted(c, x, x, false, vc_to(c, x, VC_I64));
  assert_error(c, VC_ERROR_DATA, "5");
}

static void unique_keeps_each_nan(void **state) {
  vc_ctx *c = *state;
  vc_distinct found = vc_unique(c, tensor_of(c, VC_F32, VC_INTS(5), VALUES(NAN, 4, NAN, -1, 4)));
  assert_tensor(c, found.values, VC_F32, VC_INTS(4), VALUES(-1, 4, NAN, NAN));
  assert_tensor(c, found.inverse, VC_I64, VC_INTS(5), VALUES(2, 1, 3, 0, 1));
  assert_tensor(c, found.counts, VC_I64, VC_INTS(4), VALUES(1, 2, 1, 1));
}

static void a_large_mean_does_not_spoil_the_spread(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = tensor_of(c, VC_F32, VC_INTS(3), VALUES(1e7, 1e7 + 1, 1e7 + 1));
  assert_tensor(c, vc_var(c, x, VC_NO_INTS, 1, false), VC_F32, VC_NO_INTS, VALUES(1.0 / 3));
  vc_tensor *equal = vc_full(c, VC_INTS(7), vc_real(1000.1), VC_F32);
  assert_tensor(c, vc_std(c, equal, VC_NO_INTS, 0, false), VC_F32, VC_NO_INTS, VALUES(0));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(cummax_matches_the_reference),
      context_test(the_lowest_integer_is_least),
      context_test(topk_keeps_equals_in_order),
      context_test(searchsorted_counts_the_lesser_elements_at_every_length),
      context_test(searchsorted_checks_its_sorter),
      context_test(unique_keeps_each_nan),
      context_test(a_large_mean_does_not_spoil_the_spread),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
