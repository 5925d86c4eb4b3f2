/* Functions of one element. */
#include <math.h>

#include "ops/pointwise/family.h"

#define SHAPES "[3, 4]", "[]", "[37]", "[2, 0]", "[2, 1, 5]"

static const char *const samples[] = {SHAPES, NULL};
static const char *const number_samples[] = {SHAPES, "bool[3] -> bool_operand", NULL};
static const char *const positive_samples[] = {
    "[3, 4] positive", "[] positive", "[37] positive", "[2, 0]", "[2, 1, 5] positive", "[6]", NULL};

static double neg_real(const double *x) { return -x[0]; }
static int64_t neg_integer(const int64_t *x) { return (int64_t) - (uint64_t)x[0]; }
static vc_tensor *neg_partial(vc_ctx *c, const vc_point *at, vc_tensor *d) { return vc_neg(c, d); }

const vc_op vc_neg_op = {
    .schema = "vc::neg(Tensor self) -> Tensor",
    VC_POINTWISE(VC_FORMULA_neg, neg_real, neg_integer, .typing = VC_TYPING_NUMBERS,
                 .partials = {neg_partial}),
    .jvp = vc_jvp_pointwise,
    .transpose = vc_transpose_pointwise,
    .samples = number_samples,
    .dtypes = VC_NUMBERS,
    .flags = VC_OP_EXACT,
};

vc_tensor *vc_neg(vc_ctx *c, vc_tensor *self) {
  return vc_apply(c, &vc_neg_op, VC_ARGS(vc_operand(self)));
}

static double abs_real(const double *x) { return fabs(x[0]); }
static int64_t abs_integer(const int64_t *x) { return x[0] < 0 ? neg_integer(x) : x[0]; }
static vc_tensor *abs_partial(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return vc_mul(c, d, vc_sign(c, at->self));
}

const vc_op vc_abs_op = {
    .schema = "vc::abs(Tensor self) -> Tensor",
    VC_POINTWISE(VC_FORMULA_abs, abs_real, abs_integer, .typing = VC_TYPING_NUMBERS,
                 .partials = {abs_partial}),
    .jvp = vc_jvp_pointwise,
    .samples = number_samples,
    .dtypes = VC_NUMBERS,
    .flags = VC_OP_EXACT,
};

vc_tensor *vc_abs(vc_ctx *c, vc_tensor *self) {
  return vc_apply(c, &vc_abs_op, VC_ARGS(vc_operand(self)));
}

static double sign_real(const double *x) { return (x[0] > 0) - (x[0] < 0); }
static int64_t sign_integer(const int64_t *x) { return (x[0] > 0) - (x[0] < 0); }

const vc_op vc_sign_op = {
    .schema = "vc::sign(Tensor self) -> Tensor",
    VC_POINTWISE(VC_FORMULA_sign, sign_real, sign_integer, .typing = VC_TYPING_ANY),
    .jvp = vc_jvp_zero,
    .samples = samples,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
};

vc_tensor *vc_sign(vc_ctx *c, vc_tensor *self) {
  return vc_apply(c, &vc_sign_op, VC_ARGS(vc_operand(self)));
}

static double square_real(const double *x) { return x[0] * x[0]; }
static int64_t square_integer(const int64_t *x) {
  return (int64_t)((uint64_t)x[0] * (uint64_t)x[0]);
}
static vc_tensor *square_partial(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return vc_mul(c, d, vc_mul_scalar(c, at->self, vc_int(2)));
}

const vc_op vc_square_op = {
    .schema = "vc::square(Tensor self) -> Tensor",
    VC_POINTWISE(VC_FORMULA_square, square_real, square_integer, .typing = VC_TYPING_COUNTING,
                 .partials = {square_partial}),
    .jvp = vc_jvp_pointwise,
    .samples = samples,
    .dtypes = VC_ALL_DTYPES,
};

vc_tensor *vc_square(vc_ctx *c, vc_tensor *self) {
  return vc_apply(c, &vc_square_op, VC_ARGS(vc_operand(self)));
}

static double relu_real(const double *x) { return x[0] < 0 ? 0 : x[0]; }
static int64_t relu_integer(const int64_t *x) { return x[0] < 0 ? 0 : x[0]; }
static vc_tensor *relu_partial(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return vc_threshold_backward(c, d, at->result, vc_int(0));
}

const vc_op vc_relu_op = {
    .schema = "vc::relu(Tensor self) -> Tensor",
    VC_POINTWISE(VC_FORMULA_relu, relu_real, relu_integer, .typing = VC_TYPING_NUMBERS,
                 .partials = {relu_partial}),
    .jvp = vc_jvp_pointwise,
    .samples = number_samples,
    .dtypes = VC_NUMBERS,
    .flags = VC_OP_EXACT,
};

vc_tensor *vc_relu(vc_ctx *c, vc_tensor *self) {
  return vc_apply(c, &vc_relu_op, VC_ARGS(vc_operand(self)));
}

static double sqrt_real(const double *x) { return sqrt(x[0]); }
static vc_tensor *sqrt_partial(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return vc_div(c, d, vc_mul_scalar(c, at->result, vc_int(2)));
}

const vc_op vc_sqrt_op = {
    .schema = "vc::sqrt(Tensor self) -> Tensor",
    VC_POINTWISE(VC_FORMULA_sqrt, sqrt_real, .typing = VC_TYPING_FLOATING, .costly = true,
                 .partials = {sqrt_partial}),
    .jvp = vc_jvp_pointwise,
    .samples = positive_samples,
    .dtypes = VC_ALL_DTYPES,
};

vc_tensor *vc_sqrt(vc_ctx *c, vc_tensor *self) {
  return vc_apply(c, &vc_sqrt_op, VC_ARGS(vc_operand(self)));
}

static double rsqrt_real(const double *x) { return 1 / sqrt(x[0]); }
static vc_tensor *rsqrt_partial(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  vc_tensor *cube = vc_mul(c, vc_square(c, at->result), at->result);
  return vc_mul(c, d, vc_mul_scalar(c, cube, vc_real(-0.5)));
}

const vc_op vc_rsqrt_op = {
    .schema = "vc::rsqrt(Tensor self) -> Tensor",
    VC_POINTWISE(VC_FORMULA_rsqrt, rsqrt_real, .typing = VC_TYPING_FLOATING, .costly = true,
                 .partials = {rsqrt_partial}),
    .jvp = vc_jvp_pointwise,
    .samples = positive_samples,
    .dtypes = VC_ALL_DTYPES,
};

vc_tensor *vc_rsqrt(vc_ctx *c, vc_tensor *self) {
  return vc_apply(c, &vc_rsqrt_op, VC_ARGS(vc_operand(self)));
}

static double exp_real(const double *x) { return exp(x[0]); }
static vc_tensor *exp_partial(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return vc_mul(c, d, at->result);
}

const vc_op vc_exp_op = {
    .schema = "vc::exp(Tensor self) -> Tensor",
    VC_POINTWISE(VC_FORMULA_exp, exp_real, .typing = VC_TYPING_FLOATING, .costly = true,
                 .partials = {exp_partial}),
    .jvp = vc_jvp_pointwise,
    .samples = samples,
    .dtypes = VC_ALL_DTYPES,
};

vc_tensor *vc_exp(vc_ctx *c, vc_tensor *self) {
  return vc_apply(c, &vc_exp_op, VC_ARGS(vc_operand(self)));
}

static double log_real(const double *x) { return log(x[0]); }
static vc_tensor *log_partial(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return vc_div(c, d, at->self);
}

const vc_op vc_log_op = {
    .schema = "vc::log(Tensor self) -> Tensor",
    VC_POINTWISE(VC_FORMULA_log, log_real, .typing = VC_TYPING_FLOATING, .costly = true,
                 .partials = {log_partial}),
    .jvp = vc_jvp_pointwise,
    .samples = positive_samples,
    .dtypes = VC_ALL_DTYPES,
};

vc_tensor *vc_log(vc_ctx *c, vc_tensor *self) {
  return vc_apply(c, &vc_log_op, VC_ARGS(vc_operand(self)));
}

static double tanh_real(const double *x) { return tanh(x[0]); }
static vc_tensor *tanh_partial(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return vc_tanh_backward(c, d, at->result);
}

const vc_op vc_tanh_op = {
    .schema = "vc::tanh(Tensor self) -> Tensor",
    VC_POINTWISE(VC_FORMULA_tanh, tanh_real, .typing = VC_TYPING_FLOATING, .costly = true,
                 .partials = {tanh_partial}),
    .jvp = vc_jvp_pointwise,
    .samples = samples,
    .dtypes = VC_ALL_DTYPES,
};

vc_tensor *vc_tanh(vc_ctx *c, vc_tensor *self) {
  return vc_apply(c, &vc_tanh_op, VC_ARGS(vc_operand(self)));
}
