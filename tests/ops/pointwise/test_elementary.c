/* The bound that kernels/math.h states, held against libm's long double functions. */
#include <float.h>
#include <math.h>

#include "base/array.h"
#include "base/common.h"
#include "support/testing.h"

enum { ALLOWED_ULP = 4, POINTS = 8009 };

static const struct {
  const char *name;
  vc_tensor *(*op)(vc_ctx *c, vc_tensor *self);
  long double (*exact)(long double x);
} functions[] = {{"exp", vc_exp, expl},    {"exp2", vc_exp2, exp2l}, {"expm1", vc_expm1, expm1l},
                 {"log", vc_log, logl},    {"log2", vc_log2, log2l}, {"log1p", vc_log1p, log1pl},
                 {"sin", vc_sin, sinl},    {"cos", vc_cos, cosl},    {"tan", vc_tan, tanl},
                 {"asin", vc_asin, asinl}, {"acos", vc_acos, acosl}, {"atan", vc_atan, atanl},
                 {"sinh", vc_sinh, sinhl}, {"cosh", vc_cosh, coshl}, {"tanh", vc_tanh, tanhl},
                 {"erf", vc_erf, erfl}};

static const double special_values[] = {0.0,     -0.0,         INFINITY,     -INFINITY,     NAN,
                                        1,       -1,           FLT_TRUE_MIN, -FLT_TRUE_MIN, FLT_MIN,
                                        FLT_MAX, DBL_TRUE_MIN, DBL_MIN,      DBL_MAX};

/* The special values; then in turn every binade of either sign, the whole range over which exp
 * neither vanishes nor overflows, and the neighbourhoods of 0 and 1. */
static double point(vc_dtype dtype, int i) {
  if (i < VC_LENGTH(special_values))
    return special_values[i];
  double spread = 2.0 * i / POINTS - 1;
  switch (i % 4) {
  case 0:
    return (i % 8 ? 1 : -1) * exp2(spread * (dtype == VC_F32 ? 150 : 1075));
  case 1:
    return spread * (dtype == VC_F32 ? 105 : 746);
  case 2:
    return spread * 4;
  default:
    return 1 + pow(spread, 5);
  }
}

static vc_tensor *points(vc_ctx *c, vc_dtype dtype) {
  vc_tensor *x = vc_empty(c, dtype, VC_INTS(POINTS));
  for (int i = 0; i < POINTS; i++)
    vc_write(vc_array_of(c, x), i, point(dtype, i));
  return x;
}

static bool is_within_bound(double actual, long double exact, vc_dtype dtype) {
  double rounded = dtype == VC_F32 ? (float)exact : (double)exact;
  if (isnan(rounded))
    return isnan(actual);
  if (isinf(rounded) || exact == 0)
    return actual == rounded && !signbit(actual) == !signbit(rounded);
  double least_normal = dtype == VC_F32 ? FLT_MIN : DBL_MIN;
  double ulp = ldexp(vc_dtype_table[dtype].epsilon, ilogb(fmax(fabs(rounded), least_normal)));
  return fabsl(actual - exact) <= ALLOWED_ULP * ulp;
}

static void check_bound(vc_ctx *c, int function, vc_tensor *x) {
  const vc_array *in = vc_array_of(c, x);
  const vc_array *out = vc_array_of(c, functions[function].op(c, x));
  for (int i = 0; i < POINTS; i++)
    if (!is_within_bound(vc_read(out, i), functions[function].exact(vc_read(in, i)), in->dtype))
      fail_msg("%s(%a) is %a in %s with %s", functions[function].name, vc_read(in, i),
               vc_read(out, i), vc_dtype_name(in->dtype), vc_isa_name(vc_get_isa(c)));
}

/* Dropping the first element gives each of the rest other neighbours, and moves the tail. */
static void check_shift(vc_ctx *c, int function, vc_tensor *x) {
  const vc_array *whole = vc_array_of(c, functions[function].op(c, x));
  const vc_array *rest =
      vc_array_of(c, functions[function].op(c, vc_slice(c, x, 0, 1, POINTS - 9, 1)));
  assert_memory_equal(vc_array_offset(whole, 1), rest->data,
                      (size_t)rest->shape[0] * vc_dtype_size(rest->dtype));
}

static void check_each_function(vc_ctx *c, void (*check)(vc_ctx *c, int function, vc_tensor *x)) {
  for (vc_dtype dtype = VC_F32; dtype <= VC_F64; dtype++) {
    vc_tensor *x = points(c, dtype);
    for (vc_isa isa = VC_ISA_BASELINE; isa <= VC_ISA_AVX512 && vc_set_isa(c, isa); isa++)
      for (int function = 0; function < VC_LENGTH(functions); function++)
        check(c, function, x);
  }
}

static void results_are_within_the_stated_bound(void **state) {
  check_each_function(*state, check_bound);
}

static void bits_do_not_depend_on_position(void **state) {
  check_each_function(*state, check_shift);
}

/* Its gradient is 1 - tanh^2, which must not turn negative, and must reach 0. */
static void tanh_levels_off_at_one_without_passing_it(void **state) {
  vc_ctx *c = *state;
  for (vc_dtype dtype = VC_F32; dtype <= VC_F64; dtype++) {
    vc_tensor *x = vc_empty(c, dtype, VC_INTS(POINTS));
    for (int i = 0; i < POINTS; i++)
      vc_write(vc_array_of(c, x), i, 7 + 14.0 * i / POINTS);
    for (vc_isa isa = VC_ISA_BASELINE; isa <= VC_ISA_AVX512 && vc_set_isa(c, isa); isa++) {
      const vc_array *out = vc_array_of(c, vc_tanh(c, x));
      for (int i = 0; i < POINTS; i++)
        assert_true(vc_read(out, i) <= 1);
      assert_true(vc_read(out, POINTS - 1) == 1);
    }
  }
}

/* Down to where it is subnormal, as x times the chance of a lower value. */
static void gelu_keeps_its_relative_accuracy_in_the_negative_tail(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = vc_empty(c, VC_F32, VC_INTS(POINTS));
  for (int i = 0; i < POINTS; i++)
    vc_write(vc_array_of(c, x), i, -12.5 + 30.0 * i / POINTS);
  for (vc_isa isa = VC_ISA_BASELINE; isa <= VC_ISA_AVX512 && vc_set_isa(c, isa); isa++) {
    const vc_array *out = vc_array_of(c, vc_gelu(c, x, "none"));
    for (int i = 0; i < POINTS; i++) {
      double at = vc_read(vc_array_of(c, x), i), exact = at * erfc(-at / sqrt(2)) / 2;
      double allowed = (ALLOWED_ULP + (at < 0 ? at * at / 4 : 0)) * FLT_EPSILON * fabs(exact);
      if (!(fabs(vc_read(out, i) - exact) <= allowed))
        fail_msg("gelu(%a) is %a, not %a", at, vc_read(out, i), exact);
    }
  }
}

static void check_pair(vc_ctx *c, vc_tensor *a, vc_tensor *b) {
  const vc_array *power = vc_array_of(c, vc_pow(c, a, b));
  const vc_array *rest = vc_array_of(c, vc_remainder(c, a, b));
  vc_tensor *quotient = vc_floor_divide(c, a, b);
  for (int i = 0; i < POINTS; i++) {
    double x = vc_read(vc_array_of(c, a), i), y = vc_read(vc_array_of(c, b), i);
    if (!is_within_bound(vc_read(power, i), powl(x, y), power->dtype))
      fail_msg("pow(%a, %a) is not %a", x, y, vc_read(power, i));
    double exact = fmod(x, y);
    exact += exact != 0 && (exact < 0) != (y < 0) ? y : -0.0;
    exact = rest->dtype == VC_F32 ? (float)exact : exact;
    if (vc_read(rest, i) != exact && !(isnan(exact) && isnan(vc_read(rest, i))))
      fail_msg("remainder(%a, %a) is not %a", x, y, vc_read(rest, i));
  }
  vc_isa isa = vc_get_isa(c);
  vc_set_isa(c, VC_ISA_BASELINE);
  assert_close(c, quotient, vc_floor_divide(c, a, b), 0);
  vc_set_isa(c, isa);
}

static void powers_and_remainders_hold_on_either_side_of_their_shortcuts(void **state) {
  static const double seconds[] = {0,   1,    2,   3,     4,        5,    -1,       -2,        -3,
                                   0.5, -2.5, 0.1, 1e-40, 16777217, 1e30, INFINITY, -INFINITY, NAN};
  vc_ctx *c = *state;
  for (vc_dtype dtype = VC_F32; dtype <= VC_F64; dtype++) {
    vc_tensor *x = points(c, dtype);
    /* Multiples of 0.1 have quotients that round up to whole numbers. */
    vc_tensor *tenths = vc_div(
        c, vc_round(c, vc_mul_scalar(c, random_tensor(c, dtype, VC_INTS(POINTS), 1), vc_int(500))),
        vc_constant(c, dtype, vc_int(10)));
    for (vc_isa isa = VC_ISA_BASELINE; isa <= VC_ISA_AVX512 && vc_set_isa(c, isa); isa++) {
      check_pair(c, x, tenths);
      for (int i = 0; i < VC_LENGTH(seconds); i++) {
        vc_tensor *second = vc_full(c, VC_INTS(POINTS), vc_real(seconds[i]), dtype);
        check_pair(c, x, second);
        check_pair(c, tenths, second);
      }
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(results_are_within_the_stated_bound),
      context_test(tanh_levels_off_at_one_without_passing_it),
      context_test(gelu_keeps_its_relative_accuracy_in_the_negative_tail),
      context_test(powers_and_remainders_hold_on_either_side_of_their_shortcuts),
      context_test(bits_do_not_depend_on_position),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
