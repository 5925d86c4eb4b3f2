/* The factorisations with orthogonal factors: qr, eigh and svd. */
#include <math.h>

#include "base/common.h"
#include "ops/linalg/linalg.h"
#include "ops/linalg/orthogonal.h"

enum { OPTION = 1 }; /* qr's `mode`, and eigh's `UPLO` */

static bool is_finite(vc_dense matrix) {
  for (int64_t column = 0; column < matrix.columns; column++)
    for (int64_t row = 0; row < matrix.rows; row++)
      if (!isfinite(*vc_dense_at(matrix, row, column)))
        return false;
  return true;
}

static bool require_matrices(const vc_call *call) {
  return vc_require_dtype(call, 0, VC_FLOATS) && vc_require_rank(call, 0, 2, VC_MAX_RANK);
}

static void declare_for_each_matrix(vc_call *call, vc_ints shape) {
  vc_declare_in_two_parts(call, vc_leading_shape(vc_tensor_arg(call, 0), 2), shape);
}

/* A row with the sign of each column's projection on one direction. Its elements are cosines, so
 * that no column of simple ratios is orthogonal to it. */
static vc_tensor *column_signs(vc_ctx *c, vc_tensor *matrices) {
  vc_tensor *direction = vc_cos(c, vc_arange(c, vc_extent(matrices, -2), vc_dtype_of(matrices)));
  return vc_sign(c, vc_matmul(c, vc_unsqueeze(c, direction, 0), matrices));
}

static void qr_infer(vc_ctx *c, vc_call *call) {
  if (!vc_text_arg_is(call, OPTION, "reduced") && !vc_text_arg_is(call, OPTION, "complete") &&
      !vc_text_arg_is(call, OPTION, "r"))
    vc_fail(c, VC_ERROR_ARGUMENT, "mode must be 'reduced', 'complete' or 'r'");
  if (!require_matrices(call))
    return;
  int64_t rows = vc_extent(vc_tensor_arg(call, 0), -2);
  int64_t columns = vc_extent(vc_tensor_arg(call, 0), -1);
  int64_t inner = vc_text_arg_is(call, OPTION, "complete") ? rows : vc_smaller(rows, columns);
  if (vc_text_arg_is(call, OPTION, "r"))
    vc_declare_in_two_parts(call, VC_NO_INTS, VC_INTS(0));
  else
    declare_for_each_matrix(call, VC_INTS(rows, inner));
  declare_for_each_matrix(call, VC_INTS(inner, columns));
}

static bool solve_qr(const vc_dense_problem *problem) {
  vc_dense r = problem->results[1];
  vc_householder_qr(problem->a, problem->results[0], problem->spare);
  for (int64_t column = 0; column < r.columns; column++)
    for (int64_t row = 0; row < r.rows; row++)
      *vc_dense_at(r, row, column) = row <= column ? *vc_dense_at(problem->a, row, column) : 0;
  return true;
}

/* The empty Q of mode 'r' has no leading axes. */
static void qr_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_rule_leading_axis(c, call, out);
  if (vc_text_arg_is(call, OPTION, "r"))
    out[0].position = VC_UNBATCHED;
}

const vc_op vc_qr_op = {
    .schema = "vc::qr(Tensor A, str mode=\"reduced\") -> (Tensor Q, Tensor R)",
    .infer = qr_infer,
    .kernel = vc_dense_kernel,
    .data = &(const vc_dense_method){solve_qr},
    .rule = qr_rule,
    .samples = VC_SAMPLES("[4, 3]", "[2, 3, 4]", "[8, 4, 2], mode='complete'", "[3, 2], mode='r'",
                          "[2, 0], mode='complete'", "[3] -> rank_too_low",
                          "[2, 2], mode='full' -> unknown_mode", "i64[2, 2] -> not_floating"),
};

vc_qr_factors vc_qr(vc_ctx *c, vc_tensor *a, const char *mode) {
  vc_tensors results = vc_apply_all(c, &vc_qr_op, VC_ARGS(vc_operand(a), vc_text(mode)));
  return (vc_qr_factors){results.items[0], results.items[1]};
}

static bool reads_upper(const vc_call *call) {
  return vc_text_arg_is(call, OPTION, "U") || vc_text_arg_is(call, OPTION, "u");
}

static void eigh_infer(vc_ctx *c, vc_call *call) {
  if (!reads_upper(call) && !vc_text_arg_is(call, OPTION, "L") &&
      !vc_text_arg_is(call, OPTION, "l"))
    vc_fail(c, VC_ERROR_ARGUMENT, "UPLO must be 'L' or 'U'");
  if (!vc_require_square_floats(c, call))
    return;
  declare_for_each_matrix(call, VC_INTS(vc_extent(vc_tensor_arg(call, 0), -1)));
  vc_infer_like_first(c, call);
}

static bool solve_eigh(const vc_dense_problem *problem) {
  vc_dense lower = reads_upper(problem->call) ? vc_dense_transposed(problem->a) : problem->a;
  for (int64_t i = 0; i < lower.rows; i++)
    for (int64_t j = 0; j < i; j++)
      *vc_dense_at(lower, j, i) = *vc_dense_at(lower, i, j);
  if (!is_finite(problem->a))
    return false;
  vc_jacobi_eigh(problem->a, problem->results[0], problem->results[1]);
  return true;
}

static void eigh_canonical(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[1] = vc_mul(c, out[1], column_signs(c, out[1]));
}

const vc_op vc_eigh_op = {
    .schema = "vc::eigh(Tensor self, str UPLO=\"L\") -> (Tensor eigenvalues, Tensor eigenvectors)",
    .infer = eigh_infer,
    .kernel = vc_dense_kernel,
    .data = &(const vc_dense_method){solve_eigh},
    .rule = vc_rule_leading_axis,
    .canonical = eigh_canonical,
    .samples = VC_SAMPLES("f32: [4, 4] symmetric", "f64: [2, 3, 3], UPLO='U'", "f32: [2, 2]",
                          "[0, 0]", "[2, 3] -> not_square", "[3] -> rank_too_low",
                          "[2, 2], UPLO='X' -> unknown_triangle"),
};

vc_eigenpairs vc_eigh(vc_ctx *c, vc_tensor *self, const char *uplo) {
  vc_tensors results = vc_apply_all(c, &vc_eigh_op, VC_ARGS(vc_operand(self), vc_text(uplo)));
  return (vc_eigenpairs){results.items[0], results.items[1]};
}

static void svd_infer(vc_ctx *c, vc_call *call) {
  if (!require_matrices(call))
    return;
  int64_t rows = vc_extent(vc_tensor_arg(call, 0), -2);
  int64_t columns = vc_extent(vc_tensor_arg(call, 0), -1);
  int64_t values = vc_smaller(rows, columns);
  bool is_full = vc_bool_arg(call, 1);
  declare_for_each_matrix(call, VC_INTS(rows, is_full ? rows : values));
  declare_for_each_matrix(call, VC_INTS(values));
  declare_for_each_matrix(call, VC_INTS(is_full ? columns : values, columns));
}

static bool solve_svd(const vc_dense_problem *problem) {
  vc_dense a = problem->a;
  vc_dense u = problem->results[0];
  vc_dense v = vc_dense_transposed(problem->results[2]);
  if (!is_finite(a))
    return false;
  if (a.rows >= a.columns)
    vc_jacobi_svd(a, u, problem->results[1], v, problem->spare);
  else
    vc_jacobi_svd(vc_dense_transposed(a), v, problem->results[1], u, problem->spare);
  return true;
}

/* The two vectors of a singular value change sign together, and any others alone. */
static void svd_canonical(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  int64_t paired = vc_extent(out[1], -1);
  vc_tensor *left = column_signs(c, out[0]);
  vc_tensor *right = column_signs(c, vc_transposed(c, out[2]));
  right = vc_slice_scatter(c, right, vc_slice(c, left, -1, 0, paired, 1), -1, 0, paired, 1);
  out[0] = vc_mul(c, out[0], left);
  out[2] = vc_mul(c, out[2], vc_transposed(c, right));
}

/* Samples with full factors hold many matrices, or verify would make one 1,031 rows long. */
const vc_op vc_svd_op = {
    .schema = "vc::svd(Tensor A, bool full_matrices=True) -> (Tensor U, Tensor S, Tensor Vh)",
    .infer = svd_infer,
    .kernel = vc_dense_kernel,
    .data = &(const vc_dense_method){solve_svd},
    .rule = vc_rule_leading_axis,
    .canonical = svd_canonical,
    .samples = VC_SAMPLES("[5, 3], full_matrices=False", "[6, 3, 4]", "[8, 3, 2]", "[2, 0]",
                          "[3] -> rank_too_low", "i64[2, 2] -> not_floating"),
};

vc_svd_factors vc_svd(vc_ctx *c, vc_tensor *a, bool full_matrices) {
  vc_tensors results = vc_apply_all(c, &vc_svd_op, VC_ARGS(vc_operand(a), vc_bool(full_matrices)));
  return (vc_svd_factors){results.items[0], results.items[1], results.items[2]};
}
