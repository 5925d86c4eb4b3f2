/* Softmax and its logarithm. */
#include <math.h>

#include "ops/kernels/normalize.h"
#include "ops/lines.h"
#include "ops/normalization/normalization.h"

enum { PARALLEL_THRESHOLD = 16384 };

static bool is_logarithmic(const vc_call *call) { return vc_call_op(call) == &vc_log_softmax_op; }

static void infer_softmax(vc_ctx *c, vc_call *call) {
  vc_require_dtype(call, 0, VC_FLOATS);
  vc_line_axis(call);
  vc_infer_like_first(c, call);
}

static void softmax_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  const vc_normalize_kernels *kernels = VC_KERNELS(c, vc_normalizers);
  vc_run_lines(
      c, &(vc_line_job){.kernels = is_logarithmic(call) ? &kernels->log_softmax : &kernels->softmax,
                        .in = vc_array_arg(call, 0),
                        .axis = vc_line_axis(call),
                        .out = vc_array_of(c, out[0]),
                        .short_length = VC_SHORT_LINE,
                        .buffer_count = 1,
                        .parallel_threshold = PARALLEL_THRESHOLD});
}

static void softmax_reference(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_plain_lines in = vc_lines_of(c, call, vc_tensor_arg(call, 0));
  vc_array result = vc_lines_of(c, call, out[0]).array;
  for (int64_t line = 0; line < in.count; line++) {
    int64_t first = line * in.length;
    int64_t end = first + in.length;
    double greatest = -INFINITY;
    for (int64_t at = first; at < end; at++)
      greatest = fmax(greatest, vc_read(&in.array, at));
    long double sum = 0;
    for (int64_t at = first; at < end; at++)
      sum += exp(vc_read(&in.array, at) - greatest);
    for (int64_t at = first; at < end; at++) {
      double shifted = vc_read(&in.array, at) - greatest;
      vc_write(&result, at,
               is_logarithmic(call) ? shifted - log((double)sum) : exp(shifted) / (double)sum);
    }
  }
}

static void decompose_softmax(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *self = vc_tensor_arg(call, 0);
  vc_ints dims = VC_INTS(vc_int_arg(call, 1));
  vc_tensor *shifted = vc_count(self) ? vc_sub(c, self, vc_amax(c, self, dims, true)) : self;
  vc_tensor *powers = vc_exp(c, shifted);
  vc_tensor *total = vc_sum(c, powers, dims, true);
  out[0] = is_logarithmic(call) ? vc_sub(c, shifted, vc_log(c, total)) : vc_div(c, powers, total);
}

/* The logarithm's tangent is the argument's less its expected value. That is negated and added, as
 * the transpose of a subtraction would negate every element and only then sum them. */
static void jvp_softmax(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *tangent = vc_tangent_arg(call, 0);
  vc_tensor *result = vc_primal_result(call, 0);
  vc_tensor *weights = is_logarithmic(call) ? vc_exp(c, result) : result;
  vc_tensor *expected = vc_sum(c, vc_mul(c, tangent, weights), VC_INTS(vc_int_arg(call, 1)), true);
  vc_tensor *centred = vc_add(c, tangent, vc_neg(c, expected));
  out[0] = is_logarithmic(call) ? centred : vc_mul(c, centred, weights);
}

static const char *const samples[] = {
    "[3, 37], 1",
    "[4, 2, 3], 0",
    "[2, 5, 3], -2",
    "[6] range(-200, 200), -1",
    "[], 0",
    "[3, 0], 1",
    "[2, 3], 2 -> axis_out_of_range",
    "i32[3], 0 -> not_floating",
    NULL,
};

const vc_op vc_softmax_op = {
    .schema = "vc::softmax(Tensor self, Axis dim) -> Tensor",
    .infer = infer_softmax,
    .kernel = softmax_kernel,
    .decompose = decompose_softmax,
    .reference = softmax_reference,
    .rule = vc_rule_along_axis,
    .jvp = jvp_softmax,
    .samples = samples,
};

vc_tensor *vc_softmax(vc_ctx *c, vc_tensor *self, int64_t dim) {
  return vc_apply(c, &vc_softmax_op, VC_ARGS(vc_operand(self), vc_int(dim)));
}

const vc_op vc_log_softmax_op = {
    .schema = "vc::log_softmax(Tensor self, Axis dim) -> Tensor",
    .infer = infer_softmax,
    .kernel = softmax_kernel,
    .decompose = decompose_softmax,
    .reference = softmax_reference,
    .rule = vc_rule_along_axis,
    .jvp = jvp_softmax,
    .samples = samples,
};

vc_tensor *vc_log_softmax(vc_ctx *c, vc_tensor *self, int64_t dim) {
  return vc_apply(c, &vc_log_softmax_op, VC_ARGS(vc_operand(self), vc_int(dim)));
}
