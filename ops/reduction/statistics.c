/* Reductions that are a sum between two pointwise steps: spreads, norms and logsumexp. */
#include <math.h>

#include "ops/idioms.h"
#include "ops/kernels/normalize.h"
#include "ops/reduction/reduction.h"

/* A power whose slope at zero is taken to be zero, as PyTorch takes it in norms and std. */
static vc_tensor *power_flat_at_zero(vc_ctx *c, vc_tensor *base, double exponent) {
  vc_tensor *is_zero = vc_eq(c, base, vc_constant_like(c, base, 0));
  vc_tensor *safe = vc_where(c, is_zero, vc_constant_like(c, base, 1), base);
  vc_tensor *power = exponent == 0.5 ? vc_sqrt(c, safe) : vc_pow_scalar(c, safe, vc_real(exponent));
  return vc_where(c, is_zero, vc_constant_like(c, base, pow(0, exponent)), power);
}

/* One visit to each line serves where a single axis of floats is reduced, and fits the cache. */
static void summarize(vc_ctx *c, const vc_call *call, const vc_line_kernels *kernels,
                      const void *settings, vc_tensor **out) {
  enum { PARALLEL_THRESHOLD = 32768 };
  const vc_array *self = vc_array_arg(call, 0);
  vc_axis_set axes = vc_reduced_axes(call);
  if (__builtin_popcount(axes) != 1 || !vc_dtype_is_float(self->dtype) || self->rank == 0 ||
      vc_array_count(self) == 0 || vc_reduced_count(call) > VC_LONGEST_TILE) {
    vc_kernel_by_decomposition(c, call, out);
    return;
  }
  vc_array result = vc_with_kept_axes(vc_array_of(c, out[0]), self, axes);
  vc_run_lines(c, &(vc_line_job){.kernels = kernels,
                                 .settings = settings,
                                 .in = self,
                                 .axis = __builtin_ctz(axes),
                                 .out = &result,
                                 .short_length = VC_SHORT_LINE,
                                 .wants_adjacent = true,
                                 .buffer_count = 1,
                                 .parallel_threshold = PARALLEL_THRESHOLD});
}

static double degrees_of_freedom(const vc_call *call) {
  double count = (double)vc_reduced_count(call);
  double freedom = count - (vc_has_arg(call, 2) ? vc_real_arg(call, 2) : 1);
  return count == 0 || freedom < 0 ? 0 : freedom;
}

static void var_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  double freedom = degrees_of_freedom(call);
  summarize(c, call, &VC_KERNELS(c, vc_normalizers)->variance, &freedom, out);
}

static vc_tensor *centred(vc_ctx *c, vc_tensor *self, vc_ints dims) {
  return vc_sub(c, self, vc_mean(c, self, dims, true));
}

/* Centring again takes out the rounding error of the mean, so that equal elements give zero. */
static void decompose_var(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_ints dims = vc_ints_arg(call, 1);
  vc_tensor *deviations = centred(c, centred(c, vc_tensor_arg(call, 0), dims), dims);
  vc_tensor *sum = vc_sum(c, vc_square(c, deviations), dims, vc_keeps_axes(call));
  out[0] = vc_div(c, sum, vc_constant_like(c, sum, degrees_of_freedom(call)));
}

static void decompose_std(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_value *args = vc_copy_args(c, call);
  if (args)
    out[0] = power_flat_at_zero(c, vc_apply(c, &vc_var_op, args, vc_arg_count(call)), 0.5);
}

static vc_tensor *spread(vc_ctx *c, const vc_op *op, vc_tensor *self, vc_ints dims,
                         double correction, bool keepdim) {
  return vc_apply(
      c, op, VC_ARGS(vc_operand(self), vc_int_list(dims), vc_real(correction), vc_bool(keepdim)));
}

static const char *const spread_samples[] = {
    "[5, 7], [1]",
    "[2, 3, 4], [0, -1], correction=0.5, keepdim=True",
    "[3, 2]",
    "[], [-1], correction=0",
    "[0, 3], [1]",
    "[2, 3], [2] -> axis_out_of_range",
    "i64[3] -> not_floating",
    NULL,
};

const vc_op vc_var_op = {
    .schema = "vc::var.correction(Tensor self, Axis[]? dim=None, *, Scalar? correction=None, "
              "bool keepdim=False) -> Tensor",
    .infer = vc_infer_float_reduction,
    .kernel = var_kernel,
    .reference = vc_kernel_by_decomposition,
    .decompose = decompose_var,
    .rule = vc_rule_reduction,
    .samples = spread_samples,
};

vc_tensor *vc_var(vc_ctx *c, vc_tensor *self, vc_ints dims, double correction, bool keepdim) {
  return spread(c, &vc_var_op, self, dims, correction, keepdim);
}

const vc_op vc_std_op = {
    .schema = "vc::std.correction(Tensor self, Axis[]? dim=None, *, Scalar? correction=None, "
              "bool keepdim=False) -> Tensor",
    .infer = vc_infer_float_reduction,
    .decompose = decompose_std,
    .samples = spread_samples,
};

vc_tensor *vc_std(vc_ctx *c, vc_tensor *self, vc_ints dims, double correction, bool keepdim) {
  return spread(c, &vc_std_op, self, dims, correction, keepdim);
}

static void infer_vector_norm(vc_ctx *c, vc_call *call) {
  double order = vc_real_arg(call, 1);
  if (order < 0 || isinf(order))
    vc_require_candidates(c, call);
  vc_infer_float_reduction(c, call);
}

static vc_tensor *norm(vc_ctx *c, vc_tensor *self, double order, vc_ints dims, bool keepdim) {
  if (order == 0)
    return vc_to(c, vc_count_nonzero(c, self, dims, keepdim), vc_dtype_of(self));
  if (order == 2)
    return power_flat_at_zero(c, vc_sum(c, vc_square(c, self), dims, keepdim), 0.5);
  vc_tensor *sizes = vc_abs(c, self);
  if (order == 1)
    return vc_sum(c, sizes, dims, keepdim);
  if (isinf(order))
    return (order > 0 ? vc_amax : vc_amin)(c, sizes, dims, keepdim);
  vc_tensor *sum = vc_sum(c, power_flat_at_zero(c, sizes, order), dims, keepdim);
  return power_flat_at_zero(c, sum, 1 / order);
}

static void decompose_vector_norm(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = norm(c, vc_tensor_arg(call, 0), vc_real_arg(call, 1), vc_ints_arg(call, 2),
                vc_keeps_axes(call));
}

const vc_op vc_vector_norm_op = {
    .schema = "vc::vector_norm(Tensor self, Scalar ord=2, Axis[]? dim=None, bool keepdim=False) -> "
              "Tensor",
    .infer = infer_vector_norm,
    .decompose = decompose_vector_norm,
    .samples =
        VC_SAMPLES("[5, 7], dim=[1]", "[2, 3, 4] nonzero, 3, [0, -1], keepdim=True",
                   "[3, 2] nonzero, -1.5", "[3, 4], inf, [0]", "[4], -inf", "[], 1, [-1]",
                   "[3, 0], 0, [1]", "[3, 0], -1, [1] -> empty_axis", "i64[3] -> not_floating"),
};

vc_tensor *vc_vector_norm(vc_ctx *c, vc_tensor *self, double ord, vc_ints dims, bool keepdim) {
  return vc_apply(c, &vc_vector_norm_op,
                  VC_ARGS(vc_operand(self), vc_real(ord), vc_int_list(dims), vc_bool(keepdim)));
}

static void infer_logsumexp(vc_ctx *c, vc_call *call) {
  vc_declare_reduced(call, vc_promote(vc_dtype_of(vc_tensor_arg(call, 0)), VC_F32));
}

/* What to subtract so that no exponential overflows. An infinity would give NaN. */
static vc_tensor *finite_peak(vc_ctx *c, vc_tensor *self, vc_ints dims) {
  vc_tensor *peak = vc_amax(c, self, dims, true);
  return vc_where(c, vc_isfinite(c, peak), peak, vc_constant_like(c, self, 0));
}

static void decompose_logsumexp(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *self = vc_tensor_arg(call, 0);
  vc_dtype dtype = vc_result_dtype(call, 0);
  vc_ints dims = vc_ints_arg(call, 1);
  if (vc_count(self) == 0) {
    out[0] = vc_full(c, vc_result_shape(call, 0), vc_real(-INFINITY), dtype);
    return;
  }
  vc_tensor *reals = vc_as_dtype(c, self, dtype);
  vc_tensor *peak = finite_peak(c, reals, dims);
  vc_tensor *sum = vc_sum(c, vc_exp(c, vc_sub(c, reals, peak)), dims, true);
  out[0] = vc_reshape(c, vc_add(c, vc_log(c, sum), peak), vc_result_shape(call, 0));
}

static void logsumexp_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  summarize(c, call, &VC_KERNELS(c, vc_normalizers)->logsumexp, NULL, out);
}

static void jvp_logsumexp(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *result = vc_restore_axes(c, call, vc_primal_result(call, 0));
  vc_tensor *weights = vc_exp(c, vc_sub(c, vc_tensor_arg(call, 0), result));
  out[0] = vc_sum(c, vc_mul(c, weights, vc_tangent_arg(call, 0)), vc_ints_arg(call, 1),
                  vc_keeps_axes(call));
}

const vc_op vc_logsumexp_op = {
    .schema = "vc::logsumexp(Tensor self, Axis[] dim, bool keepdim=False) -> Tensor",
    .infer = infer_logsumexp,
    .kernel = logsumexp_kernel,
    .reference = vc_kernel_by_decomposition,
    .decompose = decompose_logsumexp,
    .rule = vc_rule_reduction,
    .jvp = jvp_logsumexp,
    .samples = VC_SAMPLES(VC_FEW_SAMPLES_OVER_AXES, "i32[3, 2], [0]", "[3, 0], [1]"),
};

vc_tensor *vc_logsumexp(vc_ctx *c, vc_tensor *self, vc_ints dims, bool keepdim) {
  return vc_reduce(c, &vc_logsumexp_op, self, dims, keepdim);
}
