/* Signs, squares and whole numbers. */
#include <math.h>

#include "ops/pointwise/family.h"

static const char *const samples[] = {VC_SINGLE_SAMPLES(""), "[2, 1, 5]", NULL};
static const char *const number_samples[] = {VC_SINGLE_SAMPLES(""), "bool[3] -> bool_operand",
                                             NULL};

static double neg_real(const double *x) { return -x[0]; }
static int64_t neg_integer(const int64_t *x) { return (int64_t) - (uint64_t)x[0]; }
static vc_tensor *neg_partial(vc_ctx *c, const vc_point *at, vc_tensor *d) { return vc_neg(c, d); }

VC_UNARY_OP(neg,
            VC_POINTWISE(VC_FORMULA_neg, neg_real, neg_integer, .typing = VC_TYPING_NUMBERS,
                         .partials = {neg_partial}),
            .jvp = vc_jvp_pointwise, .transpose = vc_transpose_pointwise, .samples = number_samples,
            .dtypes = VC_NUMBERS, .flags = VC_OP_EXACT);

static double abs_real(const double *x) { return fabs(x[0]); }
static int64_t abs_integer(const int64_t *x) { return x[0] < 0 ? neg_integer(x) : x[0]; }
static vc_tensor *abs_partial(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return vc_mul(c, d, vc_sign(c, at->self));
}

VC_UNARY_OP(abs,
            VC_POINTWISE(VC_FORMULA_abs, abs_real, abs_integer, .typing = VC_TYPING_NUMBERS,
                         .partials = {abs_partial}),
            .jvp = vc_jvp_pointwise, .samples = number_samples, .dtypes = VC_NUMBERS,
            .flags = VC_OP_EXACT);

static double sign_real(const double *x) { return (x[0] > 0) - (x[0] < 0); }
static int64_t sign_integer(const int64_t *x) { return (x[0] > 0) - (x[0] < 0); }

VC_UNARY_OP(sign, VC_POINTWISE(VC_FORMULA_sign, sign_real, sign_integer, .typing = VC_TYPING_ANY),
            .jvp = vc_jvp_zero, .samples = samples, .dtypes = VC_ALL_DTYPES, .flags = VC_OP_EXACT);

static double square_real(const double *x) { return x[0] * x[0]; }
static int64_t square_integer(const int64_t *x) {
  return (int64_t)((uint64_t)x[0] * (uint64_t)x[0]);
}
static vc_tensor *square_partial(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return vc_mul(c, d, vc_mul_scalar(c, at->self, vc_int(2)));
}

VC_UNARY_OP(square,
            VC_POINTWISE(VC_FORMULA_square, square_real, square_integer,
                         .typing = VC_TYPING_COUNTING, .partials = {square_partial}),
            .jvp = vc_jvp_pointwise, .samples = samples, .dtypes = VC_ALL_DTYPES);

static double relu_real(const double *x) { return x[0] < 0 ? 0 : x[0]; }
static int64_t relu_integer(const int64_t *x) { return x[0] < 0 ? 0 : x[0]; }
static vc_tensor *relu_partial(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return vc_threshold_backward(c, d, at->result, vc_int(0));
}

VC_UNARY_OP(relu,
            VC_POINTWISE(VC_FORMULA_relu, relu_real, relu_integer, .typing = VC_TYPING_NUMBERS,
                         .partials = {relu_partial}),
            .jvp = vc_jvp_pointwise, .samples = number_samples, .dtypes = VC_NUMBERS,
            .flags = VC_OP_EXACT);

/* An integer is its own result. */
static void round_on_cpu(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  if (vc_dtype_is_discrete(vc_dtype_of(out[0])))
    vc_clone_op.kernel(c, call, out);
  else
    vc_pointwise_kernel(c, call, out);
}

static int64_t round_integer(const int64_t *x) { return x[0]; }

/* Beyond 2^24, not every whole number is an f32. */
static const char *const rounding_samples[] = {VC_SINGLE_SAMPLES(""), "f64[5] range(2e7, 3e7)",
                                               "bool[3] -> bool_operand", NULL};

#define ROUNDING_OP(name, function)                                                                \
  static double name##_real(const double *x) { return function(x[0]); }                            \
  VC_UNARY_OP(name,                                                                                \
              VC_POINTWISE_USING(vc_infer_pointwise, round_on_cpu, vc_pointwise_reference,         \
                                 VC_FORMULA_##name, name##_real, round_integer,                    \
                                 .typing = VC_TYPING_NUMBERS),                                     \
              .jvp = vc_jvp_zero, .samples = rounding_samples, .dtypes = VC_NUMBERS,               \
              .flags = VC_OP_EXACT)

ROUNDING_OP(floor, floor);
ROUNDING_OP(ceil, ceil);
ROUNDING_OP(round, nearbyint);
ROUNDING_OP(trunc, trunc);
