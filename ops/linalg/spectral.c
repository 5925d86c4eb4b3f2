/* The factorisations with orthogonal factors: qr, eigh and svd. */
#include <math.h>

#include "base/common.h"
#include "ops/linalg/dense.h"
#include "ops/linalg/linalg.h"

enum { OPTION = 1 }; /* qr's `mode`, and eigh's `UPLO` */

/* Beyond these, LAPACK is the faster. */
enum { QR_LANES_ORDER = 48, JACOBI_LANES_ORDER = 32 };

static bool is_finite(const vc_call *call, vc_dense matrix) {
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

/* A row with each column's projection on one direction. Its elements are cosines, so that no column
 * of simple ratios is orthogonal to it. */
static vc_tensor *projections(vc_ctx *c, vc_tensor *matrices) {
  vc_tensor *direction = vc_cos(c, vc_arange(c, vc_extent(matrices, -2), vc_dtype_of(matrices)));
  return vc_matmul(c, vc_unsqueeze(c, direction, 0), matrices);
}

static vc_tensor *column_signs(vc_ctx *c, vc_tensor *matrices) {
  return vc_sign(c, projections(c, matrices));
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
  if (problem->lapack)
    return vc_lapack_qr(problem);
  problem->lanes->qr(problem->a, problem->results[0], problem->results[1], problem->spare);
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
    .data = &(const vc_dense_method){solve_qr, .lanes_order = QR_LANES_ORDER},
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

static bool admit_triangle(const vc_call *call, vc_dense a) {
  vc_dense lower = reads_upper(call) ? vc_dense_transposed(a) : a;
  for (int64_t i = 0; i < lower.rows; i++)
    for (int64_t j = 0; j < i; j++)
      *vc_dense_at(lower, j, i) = *vc_dense_at(lower, i, j);
  return is_finite(call, a);
}

static bool solve_eigh(const vc_dense_problem *problem) {
  if (problem->lapack)
    return vc_lapack_eigh(problem);
  problem->lanes->eigh(problem->a, problem->results[0], problem->results[1]);
  return true;
}

static void eigh_canonical(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[1] = vc_mul(c, out[1], column_signs(c, out[1]));
}

const vc_op vc_eigh_op = {
    .schema = "vc::eigh(Tensor self, str UPLO=\"L\") -> (Tensor eigenvalues, Tensor eigenvectors)",
    .infer = eigh_infer,
    .kernel = vc_dense_kernel,
    .data = &(const vc_dense_method){solve_eigh, admit_triangle, JACOBI_LANES_ORDER},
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
  if (problem->lapack)
    return vc_lapack_svd(problem);
  if (a.rows >= a.columns)
    problem->lanes->svd(a, u, problem->results[1], v, problem->spare);
  else
    problem->lanes->svd(vc_dense_transposed(a), v, problem->results[1], u, problem->spare);
  return true;
}

/* The first columns take `signs`. Any others are some basis of what is left, so they give way to
 * the part of that direction which lies there. */
static vc_tensor *canonical_vectors(vc_ctx *c, vc_tensor *vectors, vc_tensor *signs) {
  int64_t paired = vc_extent(signs, -1), count = vc_extent(vectors, -1);
  vc_tensor *rest = vc_slice(c, vectors, -1, paired, count, 1);
  vc_tensor *direction = vc_matmul(c, rest, vc_transposed(c, projections(c, rest)));
  vc_tensor *parts[] = {vc_mul(c, vc_slice(c, vectors, -1, 0, paired, 1), signs),
                        vc_expand(c, direction, vc_shape(rest))};
  return vc_cat(c, (vc_tensors){parts, VC_LENGTH(parts)}, -1);
}

/* The two vectors of a singular value change sign together. */
static void svd_canonical(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *signs = column_signs(c, vc_slice(c, out[0], -1, 0, vc_extent(out[1], -1), 1));
  out[0] = canonical_vectors(c, out[0], signs);
  out[2] = vc_transposed(c, canonical_vectors(c, vc_transposed(c, out[2]), signs));
}

/* Samples with full factors hold many matrices, or verify would make one 1,031 rows long. */
const vc_op vc_svd_op = {
    .schema = "vc::svd(Tensor A, bool full_matrices=True) -> (Tensor U, Tensor S, Tensor Vh)",
    .infer = svd_infer,
    .kernel = vc_dense_kernel,
    .data = &(const vc_dense_method){solve_svd, is_finite, JACOBI_LANES_ORDER},
    .rule = vc_rule_leading_axis,
    .canonical = svd_canonical,
    .samples = VC_SAMPLES("[5, 3], full_matrices=False", "[6, 3, 4]", "[8, 3, 2]", "[2, 0]",
                          "[3] -> rank_too_low", "i64[2, 2] -> not_floating"),
};

vc_svd_factors vc_svd(vc_ctx *c, vc_tensor *a, bool full_matrices) {
  vc_tensors results = vc_apply_all(c, &vc_svd_op, VC_ARGS(vc_operand(a), vc_bool(full_matrices)));
  return (vc_svd_factors){results.items[0], results.items[1], results.items[2]};
}
