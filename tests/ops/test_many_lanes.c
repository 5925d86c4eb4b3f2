/* The loops that take many small lanes at once, against the plain ones. Lanes are of every small
 * shape, so that their rows fill each part of a vector, and the batch fills several tiles. */
#include <math.h>

#include "base/common.h"
#include "ops/layouts.h"

/* `x` is [lanes, rows, columns]. */
typedef vc_tensor *lanes_fn(vc_ctx *c, vc_tensor *x);

static vc_tensor *with_indices(vc_ctx *c, vc_indexed both) {
  return vc_stack(c, VC_TENSORS(vc_to(c, both.values, VC_F64), both.indices), 0);
}

#define LANES_FN(name, result)                                                                     \
  static vc_tensor *name(vc_ctx *c, vc_tensor *x) { return result; }

LANES_FN(lanes_last, vc_clone(c, vc_movedim(c, x, 0, -1)))
LANES_FN(widened, vc_to(c, vc_transpose(c, x, 1, 2), VC_F64))
LANES_FN(flipped, vc_flip(c, x, VC_INTS(1, 2)))
LANES_FN(padded, vc_pad(c, x, VC_INTS(1, 2, 0, 1), "constant", 1))
LANES_FN(stacked, vc_stack(c, VC_TENSORS(x, vc_flip(c, x, VC_INTS(0))), -1))
LANES_FN(overwritten, vc_select_scatter(c, x, vc_select(c, x, 2, 0), 2, -1))
LANES_FN(compared, vc_le(c, x, vc_select(c, x, 0, 1)))
LANES_FN(chosen, vc_where(c, vc_eq(c, vc_slice(c, x, 2, 0, 1, 1), x), vc_select(c, x, 0, 2), x))
LANES_FN(sums_down, vc_sum(c, x, VC_INTS(1), false))
LANES_FN(sums_along, vc_sum(c, x, VC_INTS(2), false))
LANES_FN(least_down, vc_amin(c, x, VC_INTS(1), false))
LANES_FN(least_along, vc_amin(c, x, VC_INTS(2), false))
LANES_FN(greatest_of_lanes, vc_amax(c, x, VC_INTS(0), false))
LANES_FN(counts_of_lanes, vc_count_nonzero(c, x, VC_INTS(0), false))
LANES_FN(all_along, vc_all(c, x, VC_INTS(2), false))
LANES_FN(any_down, vc_any(c, x, VC_INTS(1), false))
LANES_FN(first_least, with_indices(c, vc_min(c, x, 1, false)))
LANES_FN(first_greatest, with_indices(c, vc_max(c, x, 2, false)))
LANES_FN(least_lane, with_indices(c, vc_min(c, x, 0, false)))
LANES_FN(running_greatest, with_indices(c, vc_cummax(c, x, 2)))
LANES_FN(running_sums, vc_cumsum(c, x, 1))
LANES_FN(sorted_down, vc_sort_values(c, x, 1, false))

/* Indices that differ from lane to lane, repeat, and are in range along `axis`. */
static vc_tensor *indices_for(vc_ctx *c, vc_tensor *x, int axis) {
  return vc_remainder(c, random_tensor(c, VC_I64, vc_shape(x), 3),
                      vc_constant(c, VC_I64, vc_int(vc_extent(x, axis))));
}

static vc_tensor *row_indices(vc_ctx *c, vc_tensor *x) {
  return vc_expand(c, vc_slice(c, indices_for(c, x, 1), 2, 0, 1, 1), vc_shape(x));
}

LANES_FN(gathered, vc_gather(c, x, 2, indices_for(c, x, 2)))
LANES_FN(gathered_rows, vc_gather(c, x, 1, row_indices(c, x)))
LANES_FN(scattered, vc_scatter(c, x, 2, indices_for(c, x, 2), x))
LANES_FN(added_rows, vc_scatter_add(c, x, 1, row_indices(c, x), x))
LANES_FN(filled_rows, vc_scatter_value(c, x, 1, row_indices(c, x), vc_int(1)))

static vc_tensor *gathered_with_lanes_last(vc_ctx *c, vc_tensor *x) {
  return vc_gather(c, lanes_last(c, x), 0, vc_movedim(c, row_indices(c, x), 0, -1));
}

LANES_FN(variances_along, vc_var(c, x, VC_INTS(2), 0, false))
LANES_FN(variances_of_lanes, vc_var(c, x, VC_INTS(0), 1, true))
LANES_FN(logsumexp_down, vc_logsumexp(c, x, VC_INTS(1), false))
LANES_FN(logsumexp_of_lanes, vc_logsumexp(c, x, VC_INTS(0), false))
LANES_FN(softmax_down, vc_softmax(c, x, 1))
LANES_FN(pooled,
         vc_max_pool2d(c, x, VC_INTS(3, 2), VC_INTS(2, 2), VC_INTS(1, 1), VC_INTS(1, 1), true))

LANES_FN(averaged,
         vc_avg_pool2d(c, x, VC_INTS(2, 3), VC_INTS(1, 2), VC_INTS(1, 1), true, false, vc_none()))

static vc_tensor *crossed(vc_ctx *c, vc_tensor *x) {
  vc_tensor *vectors = vc_slice(c, x, 0, 0, 3, 1);
  return vc_cross(c, vectors, vc_slice(c, vc_slice(c, x, 0, 3, 6, 1), 2, 0, 1, 1), 0);
}

/* Two products for each lane, of which the second operands are shared. */
static vc_tensor *paired_products(vc_ctx *c, vc_tensor *x) {
  vc_tensor *pairs = vc_stack(c, VC_TENSORS(x, vc_neg(c, x)), 1);
  return vc_matmul(c, pairs, vc_transpose(c, vc_slice(c, x, 0, 0, 2, 1), 1, 2));
}

static vc_tensor *depthwise(vc_ctx *c, vc_tensor *x) {
  int64_t lanes = vc_extent(x, 0);
  vc_tensor *weight = random_tensor(c, vc_dtype_of(x), VC_INTS(2 * lanes, 1, 3, 5), 4);
  vc_tensor *bias = random_tensor(c, vc_dtype_of(x), VC_INTS(2 * lanes), 5);
  return vc_conv2d(c, x, weight, bias, VC_INTS(1, 1), VC_INTS(2, 2), VC_INTS(2, 1), lanes);
}

typedef struct {
  lanes_fn *function;
  vc_tensor *x;
} application;

static vc_tensor *apply(vc_ctx *c, void *user) {
  const application *call = user;
  return call->function(c, call->x);
}

/* Each function meets every shape, and takes the layouts and the dtypes in turn. Whole numbers tie,
 * and have the same sum in any order. */
static void hold_on_many_lanes(vc_ctx *c, lanes_fn *const *functions, int count,
                               vc_dtype first_dtype, double epsilons) {
  const int64_t shapes[][3] = {{531, 1, 2}, {397, 2, 3}, {1201, 3, 4}, {259, 4, 5},
                               {203, 5, 1}, {171, 2, 7}, {131, 3, 9},  {77, 2, 15},
                               {65, 17, 3}, {37, 5, 33}, {9, 67, 2}};
  const layout layouts[] = {ROW_MAJOR,        COLUMN_MAJOR, ROW_MAJOR, PADDED,
                            LAST_TWO_SWAPPED, REVERSED,     STEPPED};
  int turn = 0;
  for (int i = 0; i < count; i++) {
    for (int n = 0; n < VC_LENGTH(shapes) * (SANITIZED ? 1 : 6); n++, turn++) {
      vc_scope_begin(c);
      vc_ints shape = {shapes[n % VC_LENGTH(shapes)], 3};
      vc_dtype dtype = (vc_dtype)(first_dtype + turn % (VC_F64 + 1 - first_dtype));
      vc_tensor *buffer =
          vc_to(c, random_buffer(c, dtype == VC_BOOL ? dtype : VC_I8, shape), dtype);
      application call = {functions[i],
                          view_in_layout(c, buffer, shape, layouts[turn % VC_LENGTH(layouts)])};
      assert_cpu_matches_ref(c, apply, &call, epsilons);
      vc_scope_end(c);
    }
  }
}

#define HOLD(first_dtype, epsilons, ...)                                                           \
  lanes_fn *const functions[] = {__VA_ARGS__};                                                     \
  hold_on_many_lanes(*state, functions, VC_LENGTH(functions), first_dtype, epsilons)

static void copies_and_choices(void **state) {
  HOLD(VC_BOOL, 0, lanes_last, widened, flipped, padded, stacked, overwritten, compared, chosen);
}

static void folds(void **state) {
  HOLD(VC_BOOL, 0, sums_down, sums_along, least_down, least_along, greatest_of_lanes,
       counts_of_lanes, all_along, any_down);
}

static void extremes_scans_and_sorts(void **state) {
  HOLD(VC_BOOL, 0, first_least, first_greatest, least_lane, running_greatest, running_sums,
       sorted_down);
}

static void gathers_and_scatters(void **state) {
  HOLD(VC_BOOL, 0, gathered, gathered_rows, gathered_with_lanes_last, scattered, added_rows,
       filled_rows);
}

static void products_and_pools(void **state) { HOLD(VC_I32, 0, crossed, paired_products, pooled); }

static void statistics_and_filters(void **state) {
  HOLD(VC_F32, 8, variances_along, variances_of_lanes, logsumexp_down, logsumexp_of_lanes,
       softmax_down, averaged, depthwise);
}

static void special_values_stay_in_their_lanes(void **state) {
  vc_ctx *c = *state;
  lanes_fn *const functions[] = {least_down,       least_along,     first_least,
                                 running_greatest, variances_along, logsumexp_down};
  const double specials[] = {NAN, INFINITY, -INFINITY, -INFINITY, INFINITY};
  for (int64_t rows = 1; rows <= 49; rows += 6) {
    vc_tensor *x = random_tensor(c, rows % 4 == 1 ? VC_F32 : VC_F64, VC_INTS(101, rows, 3), 1);
    for (int64_t i = 0; i < vc_count(x); i += 1 + i * i % (7 * rows))
      vc_write(vc_array_of(c, x), i, specials[i % VC_LENGTH(specials)]);
    for (int i = 0; i < VC_LENGTH(functions); i++) {
      application call = {functions[i], x};
      assert_cpu_matches_ref(c, apply, &call, i < 4 ? 0 : 8);
    }
  }
}

static void a_wide_average_is_not_summed_in_one_chain(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = vc_full(c, VC_INTS(1, 1, 100000), vc_real(0.1), VC_F32);
  vc_tensor *mean =
      vc_avg_pool2d(c, x, VC_INTS(1, 100000), VC_INTS(1, 1), VC_INTS(0, 0), false, true, vc_none());
  assert_tensor(c, mean, VC_F32, VC_INTS(1, 1, 1), VALUES(0.1));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(copies_and_choices),
      context_test(folds),
      context_test(extremes_scans_and_sorts),
      context_test(gathers_and_scatters),
      context_test(products_and_pools),
      context_test(statistics_and_filters),
      context_test(a_wide_average_is_not_summed_in_one_chain),
      context_test(special_values_stay_in_their_lanes),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
