/* Systems of linear equations. */
#include <inttypes.h>

#include "base/array.h"
#include "base/common.h"
#include "ops/linalg/factorize.h"
#include "ops/linalg/linalg.h"
#include "ops/linalg/plain.h"

static bool holds_vectors(vc_ints a, vc_ints b) {
  return b.count == 1 || vc_ints_equal(b, (vc_ints){a.items, a.count - 1});
}

static void solve_infer(vc_ctx *c, vc_call *call) {
  if (!vc_require_dtype(call, 0, VC_FLOATS) || !vc_require_dtype_of_first(call, 1) ||
      !vc_require_square(c, call, 0) || !vc_require_rank(call, 1, 1, VC_MAX_RANK))
    return;
  const vc_tensor *a = vc_tensor_arg(call, 0);
  const vc_tensor *b = vc_tensor_arg(call, 1);
  int own_axes = holds_vectors(vc_shape(a), vc_shape(b)) ? 1 : 2;
  vc_ints leading = vc_leading_shape(b, own_axes);
  vc_ints trailing = {leading.items + leading.count, own_axes};
  if (trailing.items[0] != vc_extent(a, -1))
    vc_fail(c, VC_ERROR_ARGUMENT, "A has %" PRId64 " rows, but B has %" PRId64, vc_extent(a, -1),
            trailing.items[0]);
  else
    vc_declare_in_two_parts(call, vc_broadcast_shapes(c, vc_leading_shape(a, 2), leading),
                            trailing);
}

static vc_lapack_result solve_with_lapack(const vc_matrix_run *run, double *work, int threads) {
  int64_t order = run->rows;
  vc_array a = vc_first_matrix(run->a, run->dtype, order, order);
  vc_array b = vc_first_matrix(run->b, run->dtype, order, run->columns);
  vc_array out = vc_first_matrix(run->out, run->dtype, order, run->columns);
  vc_array factors = {work, run->dtype, 2, {order, order}, {order, 1}};
  vc_array solution = {work + order * order, run->dtype, 2, {order, run->columns}, {1, order}};
  void *pivots = work + order * (order + run->columns);
  vc_array_copy(&factors, &a);
  vc_array_copy(&solution, &b);
  vc_lapack_result result = run->part.kind == VC_WHOLE_MATRIX
                                ? vc_lapack_solve(&factors, &solution, pivots, threads)
                                : vc_lapack_solve_triangle(&factors, run->part, &solution, threads);
  vc_array_copy(&out, &solution);
  return result;
}

const vc_factorization vc_solving = {VC_FACTOR_SOLVE, solve_with_lapack, vc_plain_solve,
                                     "A is singular"};

static void solve_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  if (vc_count(out[0]) == 0)
    return;
  const vc_array *a = vc_array_arg(call, 0);
  vc_array b = *vc_array_arg(call, 1);
  vc_array result = *vc_array_of(c, out[0]);
  if (holds_vectors(vc_array_shape(a), vc_array_shape(&b))) {
    vc_array_insert_axis(&b, b.rank, 1, 1);
    vc_array_insert_axis(&result, result.rank, 1, 1);
  }
  vc_matrix_batch batch = vc_matrix_batch_of(a, &b, &result);
  vc_factorize_batch(c, &batch, &vc_solving);
}

/* With at least the rank of `a`, `b` cannot be taken for vectors whatever its extents. */
static vc_tensor *solve_for_matrices(vc_ctx *c, vc_tensor *a, vc_tensor *b) {
  return vc_solve(c, a, vc_pad_lane_rank(c, (vc_batched){b, VC_UNBATCHED}, vc_rank(a)).value);
}

/* The lanes are more columns of `b`, so that `a` is factored once. */
static vc_batched solve_shared(vc_ctx *c, const vc_call *call, bool vectors) {
  vc_tensor *a = vc_tensor_arg(call, 0);
  vc_batched b = vc_batched_arg(call, 1);
  int last = vc_result_shape(call, 0).count - 1;
  if (vectors)
    return (vc_batched){solve_for_matrices(c, a, vc_move_batch(c, b, vc_lane_rank(b))), last + 1};
  vc_tensor *joined = solve_for_matrices(c, a, vc_fold_into(c, b, vc_lane_rank(b) - 1));
  return vc_unfold_from(c, joined, last, vc_batch_size(call));
}

static void solve_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched a = vc_batched_arg(call, 0);
  vc_batched b = vc_batched_arg(call, 1);
  bool vectors = holds_vectors(vc_lane_shape(c, a), vc_lane_shape(c, b));
  if (!vc_is_batched(a)) {
    out[0] = solve_shared(c, call, vectors);
    return;
  }
  if (vectors)
    b = vc_vector_as_matrix(c, b, -1);
  int rank = (int)vc_larger(vc_lane_rank(a), vc_lane_rank(b));
  vc_tensor *x =
      solve_for_matrices(c, vc_batch_in_front(c, a, rank), vc_batch_in_front(c, b, rank));
  out[0] = (vc_batched){vectors ? vc_squeeze(c, x, -1) : x, 0};
}

static bool call_holds_vectors(const vc_call *call) {
  return holds_vectors(vc_shape(vc_tensor_arg(call, 0)), vc_shape(vc_tensor_arg(call, 1)));
}

/* `tensor` is B, the solution, or a derivative of either. */
static vc_tensor *as_matrices(vc_ctx *c, const vc_call *call, vc_tensor *tensor) {
  return tensor && call_holds_vectors(call) ? vc_unsqueeze(c, tensor, -1) : tensor;
}

/* Broadcasting may have changed the shapes, so the call decides whether these were vectors. */
static vc_tensor *solve_like(vc_ctx *c, const vc_call *call, vc_tensor *a, vc_tensor *matrices) {
  vc_tensor *x = solve_for_matrices(c, a, matrices);
  return call_holds_vectors(call) ? vc_squeeze(c, x, -1) : x;
}

/* From A X = B follows A dX = dB - dA X. */
static void solve_jvp(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *a_tangent = vc_tangent_arg(call, 0);
  vc_tensor *change = as_matrices(c, call, vc_tangent_arg(call, 1));
  if (a_tangent) {
    vc_tensor *negated = vc_neg(c, as_matrices(c, call, vc_primal_result(call, 0)));
    change = vc_add_derivatives(c, change, vc_matmul(c, a_tangent, negated));
  }
  out[0] = solve_like(c, call, vc_tensor_arg(call, 0), change);
}

static void solve_transpose(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  if (vc_is_linear_arg(call, 0))
    return;
  vc_tensor *a = vc_transposed(c, vc_tensor_arg(call, 0));
  vc_pass_back(call, 1, solve_like(c, call, a, as_matrices(c, call, cotangents[0])));
}

const vc_op vc_solve_op = {
    .schema = "vc::solve(Tensor A, Tensor B) -> Tensor",
    .infer = solve_infer,
    .kernel = solve_kernel,
    .rule = solve_rule,
    .jvp = solve_jvp,
    .transpose = solve_transpose,
    .samples = VC_SAMPLES(
        "[4, 4] invertible, [4]", "[3, 3] invertible, [3, 2]", "[2, 3, 3] invertible, [2, 3]",
        "[2, 3, 3] invertible, [3]", "[2, 3, 3] invertible, [3, 4]",
        "[2, 3, 3] invertible, [5, 1, 3, 4]", "[0, 0], [0]", "[3, 3] range(0, 0), [3] -> singular",
        "[3, 4], [3] -> not_square", "[3, 3] invertible, [4, 3] -> row_mismatch",
        "[3], [3] -> rank_too_low", "f32: [3, 3] invertible, f64[3] -> mixed_dtypes"),
};

vc_tensor *vc_solve(vc_ctx *c, vc_tensor *a, vc_tensor *b) {
  return vc_apply(c, &vc_solve_op, VC_ARGS(vc_operand(a), vc_operand(b)));
}
