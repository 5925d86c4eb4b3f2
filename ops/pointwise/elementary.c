/* The elementary functions of one element. They take any dtype, and give floats. */
#include <math.h>

#include "ops/pointwise/family.h"

#define LN_2 0.69314718055994530942
#define TWO_OVER_SQRT_PI 1.12837916709551257390

#define SAMPLES_IN(domain) VC_SINGLE_SAMPLES(domain), "i32[5] " domain, "bool[] " domain

static const char *const anywhere[] = {SAMPLES_IN(""), NULL};
static const char *const nonzero[] = {SAMPLES_IN("nonzero"), NULL};
/* The last sample of these leaves the domain. */
static const char *const positive[] = {SAMPLES_IN("positive"), "[6]", NULL};
static const char *const within_one[] = {SAMPLES_IN("range(-0.9, 0.9)"), "[6] range(2, 3)", NULL};

/* `function` is the scalar form. `partial` is an expression of the derivative d, the operand x and
 * the result y. */
#define ELEMENTARY_OP(name, function, domain, partial)                                             \
  static double name##_real(const double *x) { return function(x[0]); }                            \
  static vc_tensor *name##_partial(vc_ctx *c, const vc_point *at, vc_tensor *d) {                  \
    __attribute__((unused)) vc_tensor *x = at->self, *y = at->result;                              \
    return partial;                                                                                \
  }                                                                                                \
  VC_UNARY_OP(name,                                                                                \
              VC_POINTWISE(VC_FORMULA_##name, name##_real, .typing = VC_TYPING_FLOATING,           \
                           .costly = true, .partials = {name##_partial}),                          \
              .jvp = vc_jvp_pointwise, .samples = (domain))

static double reciprocal(double x) { return 1 / x; }
static double rsqrt_of(double x) { return 1 / sqrt(x); }
static double sigmoid(double x) { return x < 0 ? exp(x) / (1 + exp(x)) : 1 / (1 + exp(-x)); }

static vc_tensor *times(vc_ctx *c, double factor, vc_tensor *x) {
  return vc_mul_scalar(c, x, vc_real(factor));
}
static vc_tensor *one_plus(vc_ctx *c, vc_tensor *x) { return vc_add_scalar(c, x, vc_int(1)); }
static vc_tensor *asin_slope(vc_ctx *c, vc_tensor *x) {
  return vc_rsqrt(c, vc_one_minus(c, vc_square(c, x)));
}
static vc_tensor *erf_slope(vc_ctx *c, vc_tensor *x) {
  return times(c, TWO_OVER_SQRT_PI, vc_exp(c, vc_neg(c, vc_square(c, x))));
}

ELEMENTARY_OP(reciprocal, reciprocal, nonzero, vc_mul(c, d, vc_neg(c, vc_square(c, y))));
ELEMENTARY_OP(sqrt, sqrt, positive, vc_div(c, d, times(c, 2, y)));
ELEMENTARY_OP(rsqrt, rsqrt_of, positive,
              vc_mul(c, d, times(c, -0.5, vc_mul(c, vc_square(c, y), y))));

ELEMENTARY_OP(exp, exp, anywhere, vc_mul(c, d, y));
ELEMENTARY_OP(exp2, exp2, anywhere, vc_mul(c, d, times(c, LN_2, y)));
ELEMENTARY_OP(expm1, expm1, anywhere, vc_mul(c, d, one_plus(c, y)));
ELEMENTARY_OP(log, log, positive, vc_div(c, d, x));
ELEMENTARY_OP(log2, log2, positive, vc_div(c, d, times(c, LN_2, x)));
ELEMENTARY_OP(log1p, log1p, positive, vc_div(c, d, one_plus(c, x)));

ELEMENTARY_OP(sin, sin, anywhere, vc_mul(c, d, vc_cos(c, x)));
ELEMENTARY_OP(cos, cos, anywhere, vc_mul(c, d, vc_neg(c, vc_sin(c, x))));
ELEMENTARY_OP(tan, tan, within_one, vc_mul(c, d, one_plus(c, vc_square(c, y))));
ELEMENTARY_OP(asin, asin, within_one, vc_mul(c, d, asin_slope(c, x)));
ELEMENTARY_OP(acos, acos, within_one, vc_mul(c, d, vc_neg(c, asin_slope(c, x))));
ELEMENTARY_OP(atan, atan, anywhere, vc_div(c, d, one_plus(c, vc_square(c, x))));

ELEMENTARY_OP(sinh, sinh, anywhere, vc_mul(c, d, vc_cosh(c, x)));
ELEMENTARY_OP(cosh, cosh, anywhere, vc_mul(c, d, vc_sinh(c, x)));
ELEMENTARY_OP(tanh, tanh, anywhere, vc_tanh_backward(c, d, y));

ELEMENTARY_OP(erf, erf, anywhere, vc_mul(c, d, erf_slope(c, x)));
ELEMENTARY_OP(sigmoid, sigmoid, anywhere, vc_mul(c, d, vc_mul(c, y, vc_one_minus(c, y))));
