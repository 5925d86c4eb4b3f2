/* The Cholesky factorisation. */
#include <string.h>

#include "base/array.h"
#include "ops/linalg/factorize.h"
#include "ops/linalg/linalg.h"
#include "ops/linalg/plain.h"

static void cholesky_infer(vc_ctx *c, vc_call *call) {
  if (vc_require_square_floats(c, call))
    vc_infer_like_first(c, call);
}

static vc_lapack_result cholesky_with_lapack(const vc_matrix_run *run, double *work, int threads) {
  int64_t order = run->rows;
  vc_array a = vc_first_matrix(run->a, run->dtype, order, order);
  vc_array out = vc_first_matrix(run->out, run->dtype, order, order);
  vc_array factor = {work, run->dtype, 2, {order, order}, {order, 1}};
  vc_array_copy(&factor, &a);
  for (int64_t row = 0; row < order; row++)
    memset(vc_array_offset(&factor, row * order + row + 1), 0,
           (size_t)(order - row - 1) * vc_dtype_size(run->dtype));
  vc_lapack_result result = vc_lapack_cholesky(&factor, threads);
  vc_array_copy(&out, &factor);
  return result;
}

static void cholesky_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  static const vc_factorization method = {VC_FACTOR_CHOLESKY, cholesky_with_lapack,
                                          vc_plain_cholesky, "self is not positive definite"};
  if (vc_count(out[0]) == 0)
    return;
  const vc_array *self = vc_array_arg(call, 0);
  vc_matrix_batch batch = vc_matrix_batch_of(self, self, vc_array_of(c, out[0]));
  if (vc_bool_arg(call, 1)) {
    batch.run.a = vc_matrices_transposed(batch.run.a);
    batch.run.out = vc_matrices_transposed(batch.run.out);
  }
  vc_factorize_batch(c, &batch, &method);
}

/* dL = L T, where T is the lower triangle of L^-1 dA L^-T with its diagonal halved. Only the
 * symmetric part of dA is used, which makes the gradient symmetric, as PyTorch's is. */
static void cholesky_jvp(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  bool upper = vc_bool_arg(call, 1);
  vc_tensor *factor = vc_primal_result(call, 0);
  vc_tensor *lower = upper ? vc_transposed(c, factor) : factor;
  vc_tensor *tangent = vc_tangent_arg(call, 0);
  vc_tensor *doubled = vc_add(c, tangent, vc_transposed(c, tangent));
  vc_tensor *half_solved = vc_solve_triangular(c, lower, doubled, false, true, false);
  vc_tensor *solved =
      vc_solve_triangular(c, lower, vc_transposed(c, half_solved), false, true, false);
  vc_tensor *quadrupled = vc_add(c, vc_tril(c, solved, 0), vc_tril(c, solved, -1));
  vc_tensor *change = vc_matmul(c, vc_mul_scalar(c, lower, vc_real(0.25)), quadrupled);
  out[0] = upper ? vc_transposed(c, change) : change;
}

const vc_op vc_cholesky_op = {
    .schema = "vc::cholesky(Tensor self, bool upper=False) -> Tensor",
    .infer = cholesky_infer,
    .kernel = cholesky_kernel,
    .rule = vc_rule_leading_axis,
    .jvp = cholesky_jvp,
    .samples = VC_SAMPLES("[4, 4] positive_definite", "[2, 3, 3] positive_definite, upper=True",
                          "[1, 1] positive_definite", "[0, 0]", "[0, 3, 3]",
                          "[3, 3] range(-2, -1) -> not_positive_definite", "[3, 4] -> not_square",
                          "[3] positive -> rank_too_low", "i64[3, 3] -> not_floating"),
};

vc_tensor *vc_cholesky(vc_ctx *c, vc_tensor *self, bool upper) {
  return vc_apply(c, &vc_cholesky_op, VC_ARGS(vc_operand(self), vc_bool(upper)));
}
