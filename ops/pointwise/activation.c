/* The smooth relatives of relu, for floats. */
#include <math.h>

#include "ops/arguments.h"
#include "ops/pointwise/family.h"

#define NOT_FLOATING "i32[3] -> not_floating"

static double silu_real(const double *x) { return x[0] * (1 / (1 + exp(-x[0]))); }

/* The derivative of x * sigmoid(u) by x, given `growth`, which is x times that of u. */
static vc_tensor *gated_slope(vc_ctx *c, vc_tensor *u, vc_tensor *growth) {
  vc_tensor *gate = vc_sigmoid(c, u);
  return vc_mul(c, gate, vc_add_scalar(c, vc_mul(c, growth, vc_one_minus(c, gate)), vc_int(1)));
}

static vc_tensor *silu_partial(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return vc_mul(c, d, gated_slope(c, at->self, at->self));
}

VC_UNARY_OP(silu,
            VC_POINTWISE(VC_FORMULA_silu, silu_real, .refuses = VC_NO_FLOATS, .costly = true,
                         .partials = {silu_partial}),
            .jvp = vc_jvp_pointwise, .samples = VC_SAMPLES(VC_SINGLE_SAMPLES(""), NOT_FLOATING));

static double gelu_real(const double *x) { return x[0] * (erfc(-x[0] / sqrt(2)) / 2); }
static double gelu_tanh_real(const double *x) {
  double u = VC_GELU_SCALE * (x[0] + VC_GELU_CUBIC * pow(x[0], 3));
  return x[0] * (1 / (1 + exp(-2 * u)));
}

static vc_tensor *gelu_slope(vc_ctx *c, vc_tensor *x) {
  vc_tensor *u = vc_mul_scalar(c, x, vc_real(VC_SQRT_HALF));
  vc_tensor *bell = vc_mul(c, x, vc_exp(c, vc_neg(c, vc_square(c, u))));
  vc_tensor *odd = vc_add_scaled(c, vc_erf(c, u), bell, vc_real(VC_GELU_SCALE));
  return vc_mul_scalar(c, vc_add_scalar(c, odd, vc_int(1)), vc_real(0.5));
}

static vc_tensor *gelu_tanh_slope(vc_ctx *c, vc_tensor *x) {
  vc_tensor *linear = vc_mul_scalar(c, x, vc_real(2 * VC_GELU_SCALE));
  vc_tensor *cube = vc_mul(c, linear, vc_square(c, x));
  return gated_slope(c, vc_add_scaled(c, linear, cube, vc_real(VC_GELU_CUBIC)),
                     vc_add_scaled(c, linear, cube, vc_real(3 * VC_GELU_CUBIC)));
}

enum { APPROXIMATE = 1 };

static vc_tensor *gelu_partial(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  bool by_tanh = vc_text_arg_is(at->call, APPROXIMATE, "tanh");
  return vc_mul(c, d, (by_tanh ? gelu_tanh_slope : gelu_slope)(c, at->self));
}

static const vc_pointwise *gelu_variant(const vc_call *call) {
  static const vc_pointwise exact = {VC_FORMULA_gelu, gelu_real, .costly = true};
  static const vc_pointwise by_tanh = {VC_FORMULA_gelu_tanh, gelu_tanh_real, .costly = true};
  return vc_text_arg_is(call, APPROXIMATE, "tanh") ? &by_tanh : &exact;
}

static void infer_floats(vc_ctx *c, vc_call *call) {
  if (vc_require_dtype(call, 0, VC_FLOATS))
    vc_infer_like_first(c, call);
}

static void infer_gelu(vc_ctx *c, vc_call *call) {
  if (!vc_text_arg_is(call, APPROXIMATE, "none") && !vc_text_arg_is(call, APPROXIMATE, "tanh"))
    vc_fail(c, VC_ERROR_ARGUMENT, "`approximate` must be 'none' or 'tanh'");
  infer_floats(c, call);
}

const vc_op vc_gelu_op = {
    .schema = "vc::gelu(Tensor self, *, str approximate='none') -> Tensor",
    VC_POINTWISE_WITH(infer_gelu, .variant = gelu_variant, .partials = {gelu_partial}),
    .jvp = vc_jvp_pointwise,
    .samples = VC_SAMPLES(VC_SINGLE_SAMPLES(""), "[2, 9], approximate='tanh'", NOT_FLOATING,
                          "[3], approximate='erf' -> unknown_approximation"),
};

vc_tensor *vc_gelu(vc_ctx *c, vc_tensor *self, const char *approximate) {
  return vc_apply(c, &vc_gelu_op, VC_ARGS(vc_operand(self), vc_text(approximate)));
}

static double softplus_real(const double *x) {
  return x[0] * x[1] > x[2] ? x[0] : log1p(exp(x[0] * x[1])) / x[1];
}

static vc_tensor *softplus_partial(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  vc_tensor *scaled = vc_mul_scalar(c, at->self, vc_arg(at->call, 1));
  vc_tensor *is_linear = vc_lt(c, vc_promoted_arg(c, at, 2), scaled);
  return vc_mul(c, d, vc_where(c, is_linear, vc_constant_like(c, d, 1), vc_sigmoid(c, scaled)));
}

const vc_op vc_softplus_op = {
    .schema = "vc::softplus(Tensor self, Scalar beta=1, Scalar threshold=20) -> Tensor",
    VC_POINTWISE_WITH(infer_floats, VC_FORMULA_softplus, softplus_real, .costly = true,
                      .partials = {softplus_partial}),
    .jvp = vc_jvp_pointwise,
    .samples = VC_SAMPLES(VC_SINGLE_SAMPLES(""), "[2, 9], beta=2, threshold=0.75", "[5], beta=-0.5",
                          NOT_FLOATING),
};

vc_tensor *vc_softplus(vc_ctx *c, vc_tensor *self, vc_scalar beta, vc_scalar threshold) {
  return vc_apply(c, &vc_softplus_op, VC_ARGS(vc_operand(self), beta, threshold));
}
