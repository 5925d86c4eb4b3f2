/* Inverses and determinants. */
#include <math.h>

#include "base/array.h"
#include "ops/kernels/wide_number.h"
#include "ops/linalg/dense.h"
#include "ops/linalg/factorize.h"
#include "ops/linalg/linalg.h"

static void inv_decompose(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  if (!vc_require_square_floats(c, call))
    return;
  vc_tensor *a = vc_tensor_arg(call, 0);
  vc_tensor *identity = vc_eye(c, vc_extent(a, -1), vc_extent(a, -1), vc_dtype_of(a));
  out[0] = vc_solve(c, a, vc_expand(c, identity, vc_shape(a)));
}

#define SQUARE_SAMPLES                                                                             \
  "[4, 4] invertible", "[2, 3, 3] invertible", "[1, 1] nonzero", "[0, 0]", "[0, 2, 2]",            \
      "[2, 3] -> not_square", "[3] -> rank_too_low", "i64[2, 2] -> not_floating"

const vc_op vc_inv_op = {
    .schema = "vc::inv(Tensor A) -> Tensor",
    .decompose = inv_decompose,
    .samples = VC_SAMPLES(SQUARE_SAMPLES, "[3, 3] range(0, 0) -> singular"),
};

vc_tensor *vc_inv(vc_ctx *c, vc_tensor *a) {
  return vc_apply(c, &vc_inv_op, VC_ARGS(vc_operand(a)));
}

static void det_infer(vc_ctx *c, vc_call *call) {
  if (vc_require_square_floats(c, call))
    vc_declare_in_two_parts(call, vc_leading_shape(vc_tensor_arg(call, 0), 2), VC_NO_INTS);
}

static void slogdet_infer(vc_ctx *c, vc_call *call) {
  det_infer(c, call);
  det_infer(c, call);
}

/* Clears row k beyond the diagonal, and returns that step's factor of the determinant. */
static double eliminate_row(vc_dense a, int64_t k) {
  int64_t largest = k;
  for (int64_t column = k + 1; column < a.columns; column++)
    if (fabs(*vc_dense_at(a, k, column)) > fabs(*vc_dense_at(a, k, largest)) ||
        isnan(*vc_dense_at(a, k, column)))
      largest = column;
  for (int64_t row = 0; row < a.rows; row++) {
    double displaced = *vc_dense_at(a, row, k);
    *vc_dense_at(a, row, k) = *vc_dense_at(a, row, largest);
    *vc_dense_at(a, row, largest) = displaced;
  }
  double pivot = *vc_dense_at(a, k, k);
  for (int64_t column = k + 1; column < a.columns; column++) {
    double factor = pivot == 0 ? 0 : *vc_dense_at(a, k, column) / pivot;
    for (int64_t row = k + 1; row < a.rows; row++)
      *vc_dense_at(a, row, column) -= factor * *vc_dense_at(a, row, k);
  }
  return largest == k ? pivot : -pivot;
}

/* On the transpose, so as to choose the pivots that solving does. */
static vc_wide_number determinant(vc_dense a) {
  vc_wide_number product = {1, 0};
  for (int64_t k = 0; k < a.rows; k++)
    product = vc_wide_times(product, eliminate_row(vc_dense_transposed(a), k));
  return product;
}

static bool solve_det(const vc_dense_problem *problem) {
  *problem->results[0].data = vc_wide_value(determinant(problem->a));
  return true;
}

static bool solve_slogdet(const vc_dense_problem *problem) {
  vc_wide_number det = determinant(problem->a);
  *problem->results[0].data = vc_wide_sign(det);
  *problem->results[1].data = vc_wide_log(det);
  return true;
}

/* Each number as a matrix of its own. */
static vc_array as_matrices(vc_ctx *c, vc_tensor *numbers) {
  vc_array array = *vc_array_of(c, numbers);
  vc_array_insert_axis(&array, array.rank, 1, 1);
  vc_array_insert_axis(&array, array.rank, 1, 1);
  return array;
}

static void determinant_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  if (vc_count(vc_tensor_arg(call, 0)) == 0) {
    vc_dense_kernel(c, call, out);
    return;
  }
  bool as_logarithm = vc_result_count(call) > 1;
  vc_array signs = as_matrices(c, out[0]);
  vc_array values = as_matrices(c, out[as_logarithm]);
  vc_matrix_batch batch = vc_matrix_batch_of(vc_array_arg(call, 0), &signs, &values);
  batch.run.rows = batch.run.depth;
  vc_factorization method = {.kind =
                                 as_logarithm ? VC_FACTOR_LOG_DETERMINANT : VC_FACTOR_DETERMINANT};
  vc_factorize_batch(c, &batch, &method);
}

/* Jacobi's formula: d log |det A| is the trace of A^-1 dA. */
static vc_tensor *logarithm_tangent(vc_ctx *c, const vc_call *call) {
  vc_tensor *slopes = vc_transposed(c, vc_inv(c, vc_tensor_arg(call, 0)));
  return vc_sum(c, vc_mul(c, slopes, vc_tangent_arg(call, 0)), VC_INTS(-2, -1), false);
}

static void det_jvp(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_mul(c, vc_primal_result(call, 0), logarithm_tangent(c, call));
}

static void slogdet_jvp(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[1] = logarithm_tangent(c, call);
}

const vc_op vc_det_op = {
    .schema = "vc::det(Tensor A) -> Tensor",
    .infer = det_infer,
    .kernel = determinant_kernel,
    .reference = vc_dense_kernel,
    .data = &(const vc_dense_method){.solve = solve_det},
    .rule = vc_rule_leading_axis,
    .jvp = det_jvp,
    .samples = VC_SAMPLES(SQUARE_SAMPLES),
};

vc_tensor *vc_det(vc_ctx *c, vc_tensor *a) {
  return vc_apply(c, &vc_det_op, VC_ARGS(vc_operand(a)));
}

const vc_op vc_slogdet_op = {
    .schema = "vc::slogdet(Tensor A) -> (Tensor sign, Tensor logabsdet)",
    .infer = slogdet_infer,
    .kernel = determinant_kernel,
    .reference = vc_dense_kernel,
    .data = &(const vc_dense_method){.solve = solve_slogdet},
    .rule = vc_rule_leading_axis,
    .jvp = slogdet_jvp,
    .samples = VC_SAMPLES(SQUARE_SAMPLES),
};

vc_signed_logarithm vc_slogdet(vc_ctx *c, vc_tensor *a) {
  vc_tensors results = vc_apply_all(c, &vc_slogdet_op, VC_ARGS(vc_operand(a)));
  return (vc_signed_logarithm){results.items[0], results.items[1]};
}
