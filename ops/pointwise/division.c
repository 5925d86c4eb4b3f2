/* Quotients and remainders. */
#include <math.h>

#include "base/walk.h"
#include "ops/pointwise/family.h"

static double div_real(const double *x) { return x[0] / x[1]; }
static vc_tensor *div_by_self(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return vc_div(c, d, at->other);
}
static vc_tensor *div_by_other(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return vc_mul(c, vc_neg(c, d), vc_div(c, at->result, at->other));
}

VC_BINARY_OP(div,
             VC_POINTWISE(VC_FORMULA_div, div_real, .typing = VC_TYPING_FLOATING, .costly = true,
                          .partials = {div_by_self, div_by_other}),
             .jvp = vc_jvp_pointwise, .transpose = vc_transpose_first,
             .samples = VC_SAMPLES("[3, 4], [3, 4] nonzero", "[], [] nonzero",
                                   "[2, 1, 4], [3, 1] nonzero", "[], [37] nonzero", "[0, 3], [3]",
                                   "[2, 3], i32[3] nonzero", "[5], [] range(0, 0)",
                                   "[3], [4] -> shape_mismatch"),
             .dtypes = VC_ALL_DTYPES);

typedef struct {
  vc_dtype dtype;
  bool found;
} zero_search;

static void find_zero(char *const *data, const int64_t *steps, int64_t count, void *user) {
  zero_search *search = user;
  for (int64_t i = 0; i < count && !search->found; i++)
    search->found = vc_load_int(data[0] + i * steps[0], search->dtype) == 0;
}

/* Floats divided by zero have results of their own. */
static bool check_divisor(vc_ctx *c, const vc_call *call, const vc_tensor *result) {
  if (!vc_dtype_is_discrete(vc_dtype_of(result)) || vc_count(result) == 0)
    return true;
  const vc_array *divisor = vc_array_arg(call, 1);
  zero_search search = {divisor->dtype, false};
  vc_walk walk;
  vc_walk_init(&walk, &divisor, 1);
  vc_walk_rows(&walk, 0, walk.count, find_zero, &search);
  if (search.found)
    vc_fail(c, VC_ERROR_DATA, "integer division by zero");
  return !search.found;
}

static void checked_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  if (check_divisor(c, call, out[0]))
    vc_pointwise_kernel(c, call, out);
}

static void checked_reference(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  if (check_divisor(c, call, out[0]))
    vc_pointwise_reference(c, call, out);
}

#define FLOORED_DIVISION(...)                                                                      \
  VC_POINTWISE_USING(vc_infer_pointwise, checked_kernel, checked_reference, __VA_ARGS__,           \
                     .refuses = VC_ONLY_BOOL, .costly = true),                                     \
      .dtypes = VC_NUMBERS

#define FLOORED_SAMPLES                                                                            \
  VC_FEW_PAIR_SAMPLES("", "nonzero"), "[37], i32[] nonzero", "f32, f64: [5], [] range(0, 0)",      \
      "bool[3], bool[3] -> all_bool"

static double remainder_real(const double *x) {
  double rest = fmod(x[0], x[1]);
  return (rest < 0 && x[1] > 0) || (rest > 0 && x[1] < 0) ? rest + x[1] : rest;
}

static int64_t remainder_integer(const int64_t *x) {
  int64_t rest = x[1] == -1 ? 0 : x[0] % x[1];
  return (rest < 0 && x[1] > 0) || (rest > 0 && x[1] < 0) ? rest + x[1] : rest;
}

static vc_tensor *remainder_by_other(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return vc_mul(c, d, vc_neg(c, vc_floor_divide(c, at->self, at->other)));
}

VC_BINARY_OP(remainder,
             FLOORED_DIVISION(VC_FORMULA_remainder, remainder_real, remainder_integer,
                              .partials = {vc_partial_of_one, remainder_by_other}),
             .jvp = vc_jvp_pointwise, .samples = VC_SAMPLES(FLOORED_SAMPLES));

static double floor_divide_real(const double *x) {
  if (x[1] == 0 || x[0] == 0)
    return x[0] / x[1];
  double rest = fmod(x[0], x[1]);
  return copysign(round((x[0] - rest) / x[1]) - (remainder_real(x) != rest), x[0] / x[1]);
}

static int64_t floor_divide_integer(const int64_t *x) {
  if (x[1] == -1)
    return (int64_t)(0 - (uint64_t)x[0]);
  return x[0] / x[1] - (remainder_integer(x) != x[0] % x[1]);
}

VC_BINARY_OP(floor_divide,
             FLOORED_DIVISION(VC_FORMULA_floor_divide, floor_divide_real, floor_divide_integer),
             .jvp = vc_jvp_zero,
             .samples = VC_SAMPLES(FLOORED_SAMPLES, "f64[5] range(2e7, 3e7), i8[] range(1, 1)"));
