/* Ops on each element. Operands broadcast together and their dtypes are promoted.
 *
 * Integers wrap around; where the result is fractional, as in vc_div and vc_exp, they become f32.
 * The functions of math.h are within 4 ULP. vc_maximum, vc_minimum, vc_clamp and vc_relu pass NaN
 * on. */
#ifndef VMAPCHECK_OPS_POINTWISE_H
#define VMAPCHECK_OPS_POINTWISE_H

#include "../tensor.h"

VC_API vc_tensor *vc_neg(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_abs(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_sign(vc_ctx *c, vc_tensor *self); /* 0 for NaN */
VC_API vc_tensor *vc_square(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_relu(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_floor(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_ceil(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_round(vc_ctx *c, vc_tensor *self); /* ties go to even */
VC_API vc_tensor *vc_trunc(vc_ctx *c, vc_tensor *self);

VC_API vc_tensor *vc_reciprocal(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_sqrt(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_rsqrt(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_exp(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_exp2(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_expm1(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_log(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_log2(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_log1p(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_sin(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_cos(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_tan(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_asin(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_acos(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_atan(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_sinh(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_cosh(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_tanh(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_erf(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_sigmoid(vc_ctx *c, vc_tensor *self);

/* For floats. `approximate` is "none" or "tanh"; PyTorch's `beta` is 1 and its `threshold` 20. */
VC_API vc_tensor *vc_silu(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_gelu(vc_ctx *c, vc_tensor *self, const char *approximate);
VC_API vc_tensor *vc_softplus(vc_ctx *c, vc_tensor *self, vc_scalar beta, vc_scalar threshold);

VC_API vc_tensor *vc_add(vc_ctx *c, vc_tensor *self, vc_tensor *other);
VC_API vc_tensor *vc_sub(vc_ctx *c, vc_tensor *self, vc_tensor *other);
VC_API vc_tensor *vc_mul(vc_ctx *c, vc_tensor *self, vc_tensor *other);
VC_API vc_tensor *vc_div(vc_ctx *c, vc_tensor *self, vc_tensor *other);
VC_API vc_tensor *vc_maximum(vc_ctx *c, vc_tensor *self, vc_tensor *other);
VC_API vc_tensor *vc_minimum(vc_ctx *c, vc_tensor *self, vc_tensor *other);
VC_API vc_tensor *vc_atan2(vc_ctx *c, vc_tensor *self, vc_tensor *other);
VC_API vc_tensor *vc_logaddexp(vc_ctx *c, vc_tensor *self, vc_tensor *other);
VC_API vc_tensor *vc_pow(vc_ctx *c, vc_tensor *self, vc_tensor *exponent);
VC_API vc_tensor *vc_pow_scalar(vc_ctx *c, vc_tensor *self, vc_scalar exponent);
VC_API vc_tensor *vc_add_scalar(vc_ctx *c, vc_tensor *self, vc_scalar other);
VC_API vc_tensor *vc_mul_scalar(vc_ctx *c, vc_tensor *self, vc_scalar other);
VC_API vc_tensor *vc_where(vc_ctx *c, vc_tensor *condition, vc_tensor *self, vc_tensor *other);

/* The quotient is rounded down, so the remainder has the sign of `other`. Integers divided by zero
 * are a VC_ERROR_DATA. */
VC_API vc_tensor *vc_floor_divide(vc_ctx *c, vc_tensor *self, vc_tensor *other);
VC_API vc_tensor *vc_remainder(vc_ctx *c, vc_tensor *self, vc_tensor *other);

/* self + weight * (end - self), for floats of one dtype; and self + value * tensor1 * tensor2. */
VC_API vc_tensor *vc_lerp(vc_ctx *c, vc_tensor *self, vc_tensor *end, vc_tensor *weight);
VC_API vc_tensor *vc_addcmul(vc_ctx *c, vc_tensor *self, vc_tensor *tensor1, vc_tensor *tensor2,
                             vc_scalar value);

/* These give bools. */
VC_API vc_tensor *vc_eq(vc_ctx *c, vc_tensor *self, vc_tensor *other);
VC_API vc_tensor *vc_ne(vc_ctx *c, vc_tensor *self, vc_tensor *other);
VC_API vc_tensor *vc_lt(vc_ctx *c, vc_tensor *self, vc_tensor *other);
VC_API vc_tensor *vc_le(vc_ctx *c, vc_tensor *self, vc_tensor *other);
VC_API vc_tensor *vc_gt(vc_ctx *c, vc_tensor *self, vc_tensor *other);
VC_API vc_tensor *vc_ge(vc_ctx *c, vc_tensor *self, vc_tensor *other);
VC_API vc_tensor *vc_logical_and(vc_ctx *c, vc_tensor *self, vc_tensor *other);
VC_API vc_tensor *vc_logical_or(vc_ctx *c, vc_tensor *self, vc_tensor *other);
VC_API vc_tensor *vc_logical_xor(vc_ctx *c, vc_tensor *self, vc_tensor *other);
VC_API vc_tensor *vc_logical_not(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_isnan(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_isfinite(vc_ctx *c, vc_tensor *self);

/* For bools and integers. */
VC_API vc_tensor *vc_bitwise_and(vc_ctx *c, vc_tensor *self, vc_tensor *other);
VC_API vc_tensor *vc_bitwise_or(vc_ctx *c, vc_tensor *self, vc_tensor *other);
VC_API vc_tensor *vc_bitwise_xor(vc_ctx *c, vc_tensor *self, vc_tensor *other);
VC_API vc_tensor *vc_bitwise_not(vc_ctx *c, vc_tensor *self);

/* One bound may be vc_none(). Where `min` is above `max`, the result is `max`. */
VC_API vc_tensor *vc_clamp(vc_ctx *c, vc_tensor *self, vc_scalar min, vc_scalar max);
/* `value` is converted to the dtype of `self`, and must be within its range. */
VC_API vc_tensor *vc_masked_fill(vc_ctx *c, vc_tensor *self, vc_tensor *mask, vc_scalar value);
/* Each is a vc_real, or vc_none() for 0, the greatest finite value and the least. */
VC_API vc_tensor *vc_nan_to_num(vc_ctx *c, vc_tensor *self, vc_scalar nan, vc_scalar posinf,
                                vc_scalar neginf);

/* self + alpha * other, and self - alpha * other. `alpha` has no say in the result's dtype. */
VC_API vc_tensor *vc_add_scaled(vc_ctx *c, vc_tensor *self, vc_tensor *other, vc_scalar alpha);
VC_API vc_tensor *vc_sub_scaled(vc_ctx *c, vc_tensor *self, vc_tensor *other, vc_scalar alpha);

/* For floats: grad_output * (1 - output^2), and grad_output but 0 where self <= threshold. */
VC_API vc_tensor *vc_tanh_backward(vc_ctx *c, vc_tensor *grad_output, vc_tensor *output);
VC_API vc_tensor *vc_threshold_backward(vc_ctx *c, vc_tensor *grad_output, vc_tensor *self,
                                        vc_scalar threshold);

/* Both make a row-major copy. */
VC_API vc_tensor *vc_clone(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_to(vc_ctx *c, vc_tensor *self, vc_dtype dtype);

/* In place: these update and return `self`. An operand that overlaps it is read first. vc_copy_
 * converts any dtype, but vc_add_ and vc_mul_ put no float into an integer, and no number into a
 * bool. */
VC_API vc_tensor *vc_add_(vc_ctx *c, vc_tensor *self, vc_tensor *other);
VC_API vc_tensor *vc_mul_(vc_ctx *c, vc_tensor *self, vc_tensor *other);
VC_API vc_tensor *vc_masked_fill_(vc_ctx *c, vc_tensor *self, vc_tensor *mask, vc_scalar value);
VC_API vc_tensor *vc_copy_(vc_ctx *c, vc_tensor *self, vc_tensor *source);

#endif
