/* The elementary functions of two elements, and interpolation between two. */
#include <math.h>

#include "ops/arguments.h"
#include "ops/pointwise/family.h"

static double pow_real(const double *x) { return pow(x[0], x[1]); }

static int64_t pow_integer(const int64_t *x) {
  if (x[1] < 0)
    return (int64_t)(x[0] == 1 || x[0] == -1) * (x[1] % 2 != 0 ? x[0] : 1);
  uint64_t power = 1;
  for (int bit = 62; bit >= 0; bit--)
    power *= power * (x[1] >> bit & 1 ? (uint64_t)x[0] : 1);
  return (int64_t)power;
}

/* x^0 is constant, even at 0. */
static vc_tensor *pow_by_self(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  vc_tensor *exponent = vc_promoted_arg(c, at, 1);
  vc_tensor *lower = vc_pow(c, at->self, vc_add_scalar(c, exponent, vc_int(-1)));
  vc_tensor *is_constant = vc_eq(c, exponent, vc_constant_like(c, d, 0));
  return vc_mul(c, d, vc_zero_where(c, is_constant, vc_mul(c, exponent, lower)));
}

/* 0^y counts as constant from y = 0 up. */
static vc_tensor *pow_by_exponent(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  vc_tensor *base = vc_promoted_arg(c, at, 0);
  vc_tensor *zero = vc_constant_like(c, d, 0);
  vc_tensor *is_constant = vc_bitwise_and(c, vc_eq(c, base, zero), vc_le(c, zero, at->other));
  return vc_mul(c, d, vc_zero_where(c, is_constant, vc_mul(c, at->result, vc_log(c, base))));
}

#define POWER VC_FORMULA_pow, pow_real, pow_integer, .costly = true

const vc_op vc_pow_op = {
    .schema = "vc::pow(Tensor self, Tensor exponent) -> Tensor",
    VC_POINTWISE(POWER, .refuses = VC_ONLY_BOOL, .partials = {pow_by_self, pow_by_exponent}),
    .jvp = vc_jvp_pointwise,
    .samples = VC_SAMPLES(VC_FEW_PAIR_SAMPLES("positive", ""), "[9] nonzero, i32[] range(-2, 3)",
                          "f64: i8[] positive, [3]", "bool[3], bool[3] -> all_bool"),
    .dtypes = VC_NUMBERS,
};

vc_tensor *vc_pow(vc_ctx *c, vc_tensor *self, vc_tensor *exponent) {
  return vc_apply(c, &vc_pow_op, VC_ARGS(vc_operand(self), vc_operand(exponent)));
}

static void infer_pow_scalar(vc_ctx *c, vc_call *call) {
  vc_dtype dtype = vc_promote_scalar(vc_dtype_of(vc_tensor_arg(call, 0)), vc_arg(call, 1));
  if (vc_dtype_is_discrete(dtype) && vc_real_arg(call, 1) < 0)
    vc_fail(c, VC_ERROR_ARGUMENT, "integers cannot be raised to a negative integer `exponent`");
  vc_require_in_range(c, call, 1, dtype);
  vc_infer_pointwise(c, call);
}

const vc_op vc_pow_scalar_op = {
    .schema = "vc::pow.Tensor_Scalar(Tensor self, Scalar exponent) -> Tensor",
    VC_POINTWISE_WITH(infer_pow_scalar, POWER, .partials = {pow_by_self}),
    .jvp = vc_jvp_pointwise,
    .samples = VC_SAMPLES("[3, 4], 3", "[] positive, -1.5", "[2, 0], 2", "[37] positive, 0.5",
                          "[5], 0", "i32[3], -1 -> negative_power", "i8[3], 300 -> exponent_range"),
    .dtypes = VC_ALL_DTYPES,
};

vc_tensor *vc_pow_scalar(vc_ctx *c, vc_tensor *self, vc_scalar exponent) {
  return vc_apply(c, &vc_pow_scalar_op, VC_ARGS(vc_operand(self), exponent));
}

static double atan2_real(const double *x) { return atan2(x[0], x[1]); }

/* `leg` over the square of the distance from the origin, and 0 at the origin. */
static vc_tensor *over_squared_radius(vc_ctx *c, const vc_point *at, vc_tensor *leg) {
  vc_tensor *squared =
      vc_add(c, vc_square(c, vc_promoted_arg(c, at, 0)), vc_square(c, vc_promoted_arg(c, at, 1)));
  return vc_zero_where(c, vc_logical_not(c, squared), vc_div(c, leg, squared));
}
static vc_tensor *atan2_by_self(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return vc_mul(c, d, over_squared_radius(c, at, at->other));
}
static vc_tensor *atan2_by_other(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return vc_mul(c, d, vc_neg(c, over_squared_radius(c, at, at->self)));
}

VC_BINARY_OP(atan2,
             VC_POINTWISE(VC_FORMULA_atan2, atan2_real, .typing = VC_TYPING_FLOATING,
                          .costly = true, .partials = {atan2_by_self, atan2_by_other}),
             .jvp = vc_jvp_pointwise,
             .samples = VC_SAMPLES(VC_FEW_PAIR_SAMPLES("", ""), "i32[3], bool[]", "[], i8[3]"));

static double logaddexp_real(const double *x) {
  if (isinf(x[0]) && x[0] == x[1])
    return x[0];
  return x[0] > x[1] ? x[0] + log1p(exp(x[1] - x[0])) : x[1] + log1p(exp(x[0] - x[1]));
}

/* The part of the sum that the argument `own` makes up. */
static vc_tensor *share_of_sum(vc_ctx *c, const vc_point *at, int own) {
  return vc_sigmoid(c, vc_sub(c, vc_promoted_arg(c, at, own), vc_promoted_arg(c, at, 1 - own)));
}
static vc_tensor *logaddexp_by_self(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return vc_mul(c, d, share_of_sum(c, at, 0));
}
static vc_tensor *logaddexp_by_other(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return vc_mul(c, d, share_of_sum(c, at, 1));
}

VC_BINARY_OP(logaddexp,
             VC_POINTWISE(VC_FORMULA_logaddexp, logaddexp_real, .refuses = VC_NO_FLOATS,
                          .costly = true, .partials = {logaddexp_by_self, logaddexp_by_other}),
             .jvp = vc_jvp_pointwise,
             .samples = VC_SAMPLES(VC_FEW_PAIR_SAMPLES("", ""), "[], i8[3]",
                                   "i32[3], i32[3] -> not_floating"));

/* Starting from the nearer end makes both ends exact. */
static double lerp_real(const double *x) {
  return fabs(x[2]) < 0.5 ? fma(x[2], x[1] - x[0], x[0]) : fma(x[2] - 1, x[1] - x[0], x[1]);
}
static vc_tensor *lerp_by_self(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return vc_mul(c, d, vc_one_minus(c, vc_tensor_arg(at->call, 2)));
}
static vc_tensor *lerp_by_end(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return vc_mul(c, d, vc_tensor_arg(at->call, 2));
}
static vc_tensor *lerp_by_weight(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return vc_mul(c, d, vc_sub(c, at->other, at->self));
}

static void infer_lerp(vc_ctx *c, vc_call *call) {
  if (vc_require_dtype(call, 0, VC_FLOATS) && vc_require_dtype_of_first(call, 1) &&
      vc_require_dtype_of_first(call, 2))
    vc_infer_pointwise(c, call);
}

const vc_op vc_lerp_op = {
    .schema = "vc::lerp(Tensor self, Tensor end, Tensor weight) -> Tensor",
    VC_POINTWISE_WITH(infer_lerp, VC_FORMULA_lerp, lerp_real,
                      .partials = {lerp_by_self, lerp_by_end, lerp_by_weight}),
    .jvp = vc_jvp_pointwise,
    .samples = VC_SAMPLES(
        "[37], [37], [37]", "[], [], []", "[2, 1], [], [3]", "[0], [1], [0]",
        "[3], [3], [4] -> shape_mismatch", "f32[3], f64[3], f32[3] -> dtype_mismatch",
        "f32[3], f32[3], f64[] -> weight_dtype_mismatch", "i32[3], i32[3], i32[3] -> not_floating"),
};

vc_tensor *vc_lerp(vc_ctx *c, vc_tensor *self, vc_tensor *end, vc_tensor *weight) {
  return vc_apply(c, &vc_lerp_op, VC_ARGS(vc_operand(self), vc_operand(end), vc_operand(weight)));
}
