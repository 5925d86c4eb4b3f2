#include "verify/execute/domain.h"

#include <math.h>

#include "support/testing.h"

enum { SIDE = 4, COUNT = SIDE * SIDE, DRAWS = 200 };

typedef bool property(const double *drawn, int row, int column);

/* Of each element of a matrix, over many draws, of whole numbers and not. */
static void assert_always(vc_dtype dtype, vc_domain domain, property *holds) {
  vc_input input = {.dtype = dtype, .rank = 2, .shape = {SIDE, SIDE}, .domain = domain};
  for (int draw = 0; draw < DRAWS; draw++) {
    double drawn[COUNT];
    vc_random random = vc_random_stream((uint64_t)draw, 0, 0, 0);
    vc_draw_lane(&input, draw % 2, &random, drawn);
    for (int i = 0; i < COUNT; i++)
      if (!holds(drawn, i / SIDE, i % SIDE))
        fail_msg("%g at %d in draw %d", drawn[i], i, draw);
  }
}

static double at(const double *drawn, int row, int column) { return drawn[row * SIDE + column]; }

static bool is_positive(const double *drawn, int row, int column) {
  return at(drawn, row, column) >= 0.25 && at(drawn, row, column) <= 9;
}

static bool is_far_from_zero(const double *drawn, int row, int column) {
  return fabs(at(drawn, row, column)) >= 0.25;
}

static bool indexes_five(const double *drawn, int row, int column) {
  double value = at(drawn, row, column);
  return value == floor(value) && value >= 0 && value < 5;
}

static bool is_within_a_half(const double *drawn, int row, int column) {
  return fabs(at(drawn, row, column)) <= 0.5;
}

static void single_values_stay_in_their_domain(void **state) {
  assert_always(VC_F32, (vc_domain){.words = VC_DOMAIN_POSITIVE}, is_positive);
  assert_always(VC_I8, (vc_domain){.words = VC_DOMAIN_POSITIVE}, is_positive);
  assert_always(VC_F64, (vc_domain){.words = VC_DOMAIN_NONZERO}, is_far_from_zero);
  assert_always(VC_I32, (vc_domain){.words = VC_DOMAIN_NONZERO}, is_far_from_zero);
  assert_always(VC_I64, (vc_domain){.words = VC_DOMAIN_INDEX, .extent = 5}, indexes_five);
  assert_always(VC_F32, (vc_domain){.words = VC_DOMAIN_RANGE, .low = -0.5, .high = 0.5},
                is_within_a_half);
}

static bool is_unique(const double *drawn, int row, int column) {
  int equals = 0;
  for (int i = 0; i < COUNT; i++)
    equals += drawn[i] == at(drawn, row, column);
  return equals == 1;
}

static bool is_in_order(const double *drawn, int row, int column) {
  return column == 0 || at(drawn, row, column - 1) <= at(drawn, row, column);
}

static bool rises_within_five(const double *drawn, int row, int column) {
  return indexes_five(drawn, row, column) &&
         (column == 0 || at(drawn, row, column - 1) < at(drawn, row, column));
}

static void values_can_be_distinct_and_sorted(void **state) {
  assert_always(VC_F32, (vc_domain){.words = VC_DOMAIN_DISTINCT}, is_unique);
  assert_always(VC_I8, (vc_domain){.words = VC_DOMAIN_DISTINCT | VC_DOMAIN_POSITIVE}, is_unique);
  assert_always(VC_F32, (vc_domain){.words = VC_DOMAIN_SORTED}, is_in_order);
  assert_always(
      VC_I64,
      (vc_domain){.words = VC_DOMAIN_INDEX | VC_DOMAIN_DISTINCT | VC_DOMAIN_SORTED, .extent = 5},
      rises_within_five);
}

static bool is_symmetric(const double *drawn, int row, int column) {
  return drawn[row * SIDE + column] == drawn[column * SIDE + row];
}

static bool is_lower(const double *drawn, int row, int column) {
  return column <= row || at(drawn, row, column) == 0;
}

static bool is_invertible_upper(const double *drawn, int row, int column) {
  return column > row || (at(drawn, row, column) != 0) == (column == row);
}

/* By Gershgorin's theorem. */
static bool is_positive_definite(const double *drawn, int row, int column) {
  double others = 0;
  for (int i = 0; i < SIDE; i++)
    others += i == row ? 0 : fabs(at(drawn, row, i));
  return is_symmetric(drawn, row, column) && at(drawn, row, row) > others;
}

static void matrices_have_their_structure(void **state) {
  assert_always(VC_F32, (vc_domain){.words = VC_DOMAIN_SYMMETRIC}, is_symmetric);
  assert_always(VC_F32, (vc_domain){.words = VC_DOMAIN_LOWER}, is_lower);
  assert_always(VC_F64, (vc_domain){.words = VC_DOMAIN_UPPER | VC_DOMAIN_INVERTIBLE},
                is_invertible_upper);
  assert_always(VC_F64, (vc_domain){.words = VC_DOMAIN_POSITIVE_DEFINITE}, is_positive_definite);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(single_values_stay_in_their_domain),
      cmocka_unit_test(values_can_be_distinct_and_sorted),
      cmocka_unit_test(matrices_have_their_structure),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
