/* A derivative times a partial in one pass, for the activations that every backward pass meets. */
#include <math.h>

#include "ops/pointwise/family.h"

#define SHAPES(rest)                                                                               \
  "[3, 4], [3, 4]" rest, "[], []" rest, "[2, 1, 4], [3, 1]" rest, "[37], []" rest,                 \
      "[0, 3], [3]" rest, "f64[5], [5]" rest, "[3], [4]" rest " -> shape_mismatch",                \
      "bool[3], bool[3]" rest " -> not_floating"

static void infer_backward(vc_ctx *c, vc_call *call) {
  if (vc_require_dtype(call, 0, VC_FLOATS) && vc_require_dtype(call, 1, VC_FLOATS))
    vc_infer_pointwise(c, call);
}

static double tanh_backward_real(const double *x) { return x[0] * fma(-x[1], x[1], 1); }
static vc_tensor *tanh_backward_by_grad(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return vc_tanh_backward(c, d, at->other);
}
static vc_tensor *tanh_backward_by_output(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return vc_mul(c, d, vc_mul_scalar(c, vc_mul(c, at->self, at->other), vc_int(-2)));
}

const vc_op vc_tanh_backward_op = {
    .schema = "vc::tanh_backward(Tensor grad_output, Tensor output) -> Tensor",
    VC_POINTWISE_WITH(infer_backward, VC_FORMULA_tanh_backward, tanh_backward_real,
                      .partials = {tanh_backward_by_grad, tanh_backward_by_output}),
    .jvp = vc_jvp_pointwise,
    .transpose = vc_transpose_first,
    .samples = VC_SAMPLES(SHAPES("")),
};

vc_tensor *vc_tanh_backward(vc_ctx *c, vc_tensor *grad_output, vc_tensor *output) {
  return vc_apply(c, &vc_tanh_backward_op, VC_ARGS(vc_operand(grad_output), vc_operand(output)));
}

static double threshold_backward_real(const double *x) { return x[1] <= x[2] ? 0 : x[0]; }
static vc_tensor *threshold_backward_by_grad(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return vc_threshold_backward(c, d, at->other, vc_arg(at->call, 2));
}

const vc_op vc_threshold_backward_op = {
    .schema = "vc::threshold_backward(Tensor grad_output, Tensor self, Scalar threshold) -> Tensor",
    VC_POINTWISE_WITH(infer_backward, VC_FORMULA_threshold_backward, threshold_backward_real,
                      .partials = {threshold_backward_by_grad}),
    .jvp = vc_jvp_pointwise,
    .transpose = vc_transpose_first,
    .samples = VC_SAMPLES(SHAPES(", 0"), "[2, 5], [2, 5], -0.5"),
    .flags = VC_OP_EXACT,
};

vc_tensor *vc_threshold_backward(vc_ctx *c, vc_tensor *grad_output, vc_tensor *self,
                                 vc_scalar threshold) {
  return vc_apply(c, &vc_threshold_backward_op,
                  VC_ARGS(vc_operand(grad_output), vc_operand(self), threshold));
}
