/* Ops on each element. Operands broadcast together and their dtypes are promoted.
 *
 * Integers wrap around; where the result is fractional, as in vc_div and vc_exp, they become f32.
 * exp, log and tanh are within 4 ULP. vc_maximum and vc_relu pass NaN on. */
#ifndef VMAPCHECK_OPS_POINTWISE_H
#define VMAPCHECK_OPS_POINTWISE_H

#include "../tensor.h"

VC_API vc_tensor *vc_neg(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_abs(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_sign(vc_ctx *c, vc_tensor *self); /* 0 for NaN */
VC_API vc_tensor *vc_square(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_relu(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_sqrt(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_rsqrt(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_exp(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_log(vc_ctx *c, vc_tensor *self);
VC_API vc_tensor *vc_tanh(vc_ctx *c, vc_tensor *self);

VC_API vc_tensor *vc_add(vc_ctx *c, vc_tensor *self, vc_tensor *other);
VC_API vc_tensor *vc_sub(vc_ctx *c, vc_tensor *self, vc_tensor *other);
VC_API vc_tensor *vc_mul(vc_ctx *c, vc_tensor *self, vc_tensor *other);
VC_API vc_tensor *vc_div(vc_ctx *c, vc_tensor *self, vc_tensor *other);
VC_API vc_tensor *vc_maximum(vc_ctx *c, vc_tensor *self, vc_tensor *other);
VC_API vc_tensor *vc_eq(vc_ctx *c, vc_tensor *self, vc_tensor *other);
VC_API vc_tensor *vc_lt(vc_ctx *c, vc_tensor *self, vc_tensor *other);
VC_API vc_tensor *vc_add_scalar(vc_ctx *c, vc_tensor *self, vc_scalar other);
VC_API vc_tensor *vc_mul_scalar(vc_ctx *c, vc_tensor *self, vc_scalar other);
VC_API vc_tensor *vc_where(vc_ctx *c, vc_tensor *condition, vc_tensor *self, vc_tensor *other);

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
 * converts any dtype, but vc_add_ puts no float into an integer, and no number into a bool. */
VC_API vc_tensor *vc_add_(vc_ctx *c, vc_tensor *self, vc_tensor *other);
VC_API vc_tensor *vc_copy_(vc_ctx *c, vc_tensor *self, vc_tensor *source);

#endif
