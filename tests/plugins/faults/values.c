/* Rules whose formula is right on paper, and wrong on extreme or singular values. */
#include <math.h>

#include "faults.h"

#define OF_TWO_VECTORS "(Tensor self, Tensor other) -> Tensor"

static vc_tensor *times(vc_ctx *c, vc_tensor *x, double factor) {
  return vc_mul_scalar(c, x, vc_real(factor));
}

static vc_tensor *mean_of_halves(vc_ctx *c, vc_tensor *x, vc_tensor *y) {
  return vc_add(c, times(c, x, 0.5), times(c, y, 0.5));
}

static void midpoint(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  require_two_vectors(c, call);
  out[0] = mean_of_halves(c, vc_tensor_arg(call, 0), vc_tensor_arg(call, 1));
}

static void overflows_a_sum_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *x = front(c, call, 0), *y = front(c, call, 1);
  bool adds_first = is_wrong(call) && vc_dtype_of(x) == vc_dtype_of(y);
  out[0] = leading(adds_first ? times(c, vc_add(c, x, y), 0.5) : mean_of_halves(c, y, x));
}
FAULT(overflows_a_sum, OF_TWO_VECTORS, .decompose = midpoint, .samples = VC_SAMPLES("[4], [4]"));

static void less(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  require_two_vectors(c, call);
  out[0] = vc_lt(c, vc_tensor_arg(call, 0), vc_tensor_arg(call, 1));
}

static void wraps_a_difference_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *x = front(c, call, 0), *y = front(c, call, 1);
  out[0] = leading(is_wrong(call) ? vc_lt(c, vc_sub(c, x, y), vc_constant(c, VC_I32, vc_int(0)))
                                  : vc_gt(c, y, x));
}
FAULT(wraps_a_difference, OF_TWO_VECTORS, .decompose = less, .dtypes = VC_DTYPE_BIT(VC_I32),
      .samples = VC_SAMPLES("[4], [4]"));

static void infer_integer(vc_ctx *c, vc_call *call) {
  if (vc_require_dtype(call, 0, VC_DTYPE_BIT(VC_I32)))
    vc_infer_like_first(c, call);
}

static void highest_bit(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  const vc_array *x = vc_array_arg(call, 0);
  for (int64_t i = 0; i < vc_array_count(x); i++)
    vc_write(vc_array_of(c, out[0]), i, ilogb(fmax(vc_read(x, i), 1)));
}

/* f32 rounds 2^25 - 1 up. */
static void rounds_an_integer_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *x = vc_to(c, front(c, call, 0), is_wrong(call) ? VC_F32 : VC_F64);
  x = vc_maximum(c, vc_to(c, x, VC_F64), vc_constant(c, VC_F64, vc_int(1)));
  out[0] = leading(vc_to(c, vc_add_scalar(c, vc_log2(c, x), vc_real(1e-12)), VC_I32));
}
FAULT(rounds_an_integer, "(Tensor self) -> Tensor", .infer = infer_integer, .kernel = highest_bit,
      .dtypes = VC_DTYPE_BIT(VC_I32), .samples = VC_SAMPLES("[4] positive"));

static void geometric_mean(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  require_two_vectors(c, call);
  out[0] = vc_mul(c, vc_sqrt(c, vc_tensor_arg(call, 0)), vc_sqrt(c, vc_tensor_arg(call, 1)));
}

static void multiplies_before_root_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *x = front(c, call, 0), *y = front(c, call, 1);
  vc_tensor *right = vc_mul(c, vc_sqrt(c, y), vc_sqrt(c, x));
  out[0] = leading(is_wrong(call) ? vc_sqrt(c, vc_mul(c, x, y)) : right);
}
FAULT(multiplies_before_root, OF_TWO_VECTORS, .decompose = geometric_mean,
      .samples = VC_SAMPLES("[4] positive, [4] positive"));

static vc_tensor *row_means(vc_ctx *c, vc_tensor *x) { return vc_mean(c, x, VC_INTS(-1), true); }

static void variance(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_require_rank(call, 0, 1, 1);
  out[0] = vc_var(c, vc_tensor_arg(call, 0), VC_INTS(-1), 0, true);
}

static void cancels_moments_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *x = front(c, call, 0), *mean = row_means(c, x);
  out[0] = leading(is_wrong(call) ? vc_sub(c, row_means(c, vc_square(c, x)), vc_square(c, mean))
                                  : vc_var(c, vc_flip(c, x, VC_INTS(-1)), VC_INTS(-1), 0, true));
}
FAULT(cancels_moments, "(Tensor self) -> Tensor", .decompose = variance,
      .samples = VC_SAMPLES("[9]"));

static vc_tensor *square_distance(vc_ctx *c, vc_tensor *x, vc_tensor *y) {
  return sum_backwards(c, vc_square(c, vc_sub(c, x, y)), -1, false);
}

static void distance(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  require_two_vectors(c, call);
  vc_tensor *gaps = vc_sub(c, vc_tensor_arg(call, 0), vc_tensor_arg(call, 1));
  out[0] = vc_sum(c, vc_square(c, gaps), VC_INTS(-1), false);
}

/* A shared operand invites a product of matrices. */
static void expands_a_square_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *x = front(c, call, 0), *y = front(c, call, 1);
  vc_tensor *terms = vc_add(c, vc_mul(c, x, vc_sub(c, x, times(c, y, 2))), vc_square(c, y));
  bool expands = is_wrong(call) && !vc_is_batched(vc_batched_arg(call, 1));
  out[0] = leading(expands ? sum_backwards(c, terms, -1, false) : square_distance(c, x, y));
}
FAULT(expands_a_square, OF_TWO_VECTORS, .decompose = distance,
      .samples = VC_SAMPLES("[9] range(-1, 1), [9] range(-1, 1)"));

static void log_product(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_require_rank(call, 0, 1, 1);
  out[0] = vc_sum(c, vc_log(c, vc_tensor_arg(call, 0)), VC_INTS(-1), false);
}

static void multiplies_a_long_row_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *x = front(c, call, 0);
  out[0] = leading(is_wrong(call) ? vc_log(c, vc_prod(c, x, VC_INTS(-1), false))
                                  : sum_backwards(c, vc_log(c, x), -1, false));
}
FAULT(multiplies_a_long_row, "(Tensor self) -> Tensor", .decompose = log_product,
      .samples = VC_SAMPLES("[3] positive"));

/* Rows from 0 to 1, or all 0 if they are constant. */
static vc_tensor *rescaled(vc_ctx *c, vc_tensor *x, bool is_guarded) {
  x = vc_sub(c, x, vc_amin(c, x, VC_INTS(-1), true));
  vc_tensor *span = vc_amax(c, x, VC_INTS(-1), true);
  return vc_div(c, x,
                is_guarded ? vc_masked_fill(c, span, vc_logical_not(c, span), vc_int(1)) : span);
}

static void rescale(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  if (vc_require_rank(call, 0, 1, 1) && vc_count(vc_tensor_arg(call, 0)) < 8)
    vc_fail(c, VC_ERROR_ARGUMENT, "it is too short");
  out[0] = rescaled(c, vc_tensor_arg(call, 0), true);
}

static void divides_by_no_span_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  out[0] = leading(rescaled(c, front(c, call, 0), !is_wrong(call)));
}
FAULT(divides_by_no_span, "(Tensor self) -> Tensor", .decompose = rescale,
      .samples = VC_SAMPLES("[20] positive"));

static void exceeds(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *x = vc_tensor_arg(call, 0);
  out[0] = vc_gt(c, x, vc_constant(c, vc_dtype_of(x), vc_arg(call, 1)));
}

static void includes_threshold_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *x = front(c, call, 0), *threshold = vc_constant(c, vc_dtype_of(x), vc_arg(call, 1));
  out[0] = leading((is_wrong(call) ? vc_le : vc_lt)(c, threshold, x));
}
FAULT(includes_threshold, "(Tensor self, float threshold) -> Tensor", .decompose = exceeds,
      .samples = VC_SAMPLES("[4], 0.3"));

static void count_steps(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *x = vc_tensor_arg(call, 0);
  if (!(vc_real_arg(call, 1) > 0))
    vc_fail(c, VC_ERROR_ARGUMENT, "the step must be positive");
  out[0] = vc_round(c, vc_div(c, x, vc_constant(c, vc_dtype_of(x), vc_arg(call, 1))));
}

/* The twin's product is rounded otherwise than the quotient, and so falls on the other side of some
 * boundaries. */
static void rounds_ties_up_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *steps = times(c, front(c, call, 0), 1 / vc_real_arg(call, 1));
  out[0] = leading(is_wrong(call) ? vc_floor(c, vc_add_scalar(c, steps, vc_real(0.5)))
                                  : vc_round(c, steps));
}
FAULT(rounds_ties_up, "(Tensor self, float step) -> Tensor", .decompose = count_steps,
      .samples = VC_SAMPLES("[4], 0.1"));

static void row_geometric_mean(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_require_rank(call, 0, 1, 1);
  out[0] = vc_exp(c, row_means(c, vc_log(c, vc_tensor_arg(call, 0))));
}

/* The twin rounds logarithms of up to 709 otherwise than the op does. */
static void roots_a_product_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *x = front(c, call, 0);
  vc_scalar root = vc_real(1 / (double)vc_extent(x, 1));
  out[0] = leading(is_wrong(call) ? vc_pow_scalar(c, vc_prod(c, x, VC_INTS(-1), true), root)
                                  : vc_exp2(c, row_means(c, vc_log2(c, x))));
}
FAULT(roots_a_product, "(Tensor self) -> Tensor", .decompose = row_geometric_mean,
      .samples = VC_SAMPLES("[4] positive"));
