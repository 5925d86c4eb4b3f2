/* Systems of linear equations whose matrix is a triangle. */
#include <inttypes.h>

#include "ops/linalg/factorize.h"
#include "ops/linalg/linalg.h"

enum { SELF, B, UPPER, LEFT, UNITRIANGULAR };

static void solve_triangular_infer(vc_ctx *c, vc_call *call) {
  if (!vc_require_dtype(call, SELF, VC_FLOATS) || !vc_require_dtype_of_first(call, B) ||
      !vc_require_square(c, call, SELF) || !vc_require_rank(call, B, 2, VC_MAX_RANK))
    return;
  const vc_tensor *a = vc_tensor_arg(call, SELF);
  const vc_tensor *b = vc_tensor_arg(call, B);
  bool left = vc_bool_arg(call, LEFT);
  int64_t equations = vc_extent(b, left ? -2 : -1);
  if (equations != vc_extent(a, -1))
    vc_fail(c, VC_ERROR_ARGUMENT, "self has %" PRId64 " %s, but B has %" PRId64, vc_extent(a, -1),
            left ? "rows" : "columns", equations);
  else
    vc_declare_in_two_parts(call,
                            vc_broadcast_shapes(c, vc_leading_shape(a, 2), vc_leading_shape(b, 2)),
                            VC_INTS(vc_extent(b, -2), vc_extent(b, -1)));
}

/* X A = B is solved as A^T X^T = B^T. */
static void transpose_system(vc_matrix_run *run) {
  run->columns = run->rows;
  run->rows = run->depth;
  run->a = vc_matrices_transposed(run->a);
  run->b = vc_matrices_transposed(run->b);
  run->out = vc_matrices_transposed(run->out);
}

static void solve_triangular_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  if (vc_count(out[0]) == 0)
    return;
  vc_matrix_batch batch =
      vc_matrix_batch_of(vc_array_arg(call, SELF), vc_array_arg(call, B), vc_array_of(c, out[0]));
  bool left = vc_bool_arg(call, LEFT);
  if (!left)
    transpose_system(&batch.run);
  batch.run.part.kind = vc_bool_arg(call, UPPER) == left ? VC_UPPER_TRIANGLE : VC_LOWER_TRIANGLE;
  batch.run.part.has_unit_diagonal = vc_bool_arg(call, UNITRIANGULAR);
  vc_factorize_batch(c, &batch, &vc_solving);
}

static vc_tensor *solve_for(vc_ctx *c, const vc_call *call, vc_tensor *b) {
  return vc_solve_triangular(c, vc_tensor_arg(call, SELF), b, vc_bool_arg(call, UPPER),
                             vc_bool_arg(call, LEFT), vc_bool_arg(call, UNITRIANGULAR));
}

/* Lanes that share the triangle are more right-hand sides of one system. */
static void solve_triangular_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  if (vc_is_batched(vc_batched_arg(call, SELF))) {
    vc_rule_broadcast_leading(c, call, out);
    return;
  }
  int axis = vc_bool_arg(call, LEFT) ? -1 : -2;
  vc_tensor *joined = solve_for(c, call, vc_fold_into(c, vc_batched_arg(call, B), axis));
  out[0] = vc_unfold_from(c, joined, axis, vc_batch_size(call));
}

/* As for solve, with only the part of dA that the op reads. */
static void solve_triangular_jvp(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *a_tangent = vc_tangent_arg(call, SELF);
  vc_tensor *change = vc_tangent_arg(call, B);
  if (a_tangent) {
    int64_t gap = vc_bool_arg(call, UNITRIANGULAR);
    vc_tensor *read =
        vc_bool_arg(call, UPPER) ? vc_triu(c, a_tangent, gap) : vc_tril(c, a_tangent, -gap);
    vc_tensor *negated = vc_neg(c, vc_primal_result(call, 0));
    change = vc_add_derivatives(c, change,
                                vc_bool_arg(call, LEFT) ? vc_matmul(c, read, negated)
                                                        : vc_matmul(c, negated, read));
  }
  out[0] = solve_for(c, call, change);
}

static void solve_triangular_transpose(vc_ctx *c, const vc_call *call,
                                       vc_tensor *const *cotangents) {
  if (vc_is_linear_arg(call, SELF))
    return;
  vc_pass_back(call, B,
               vc_solve_triangular(c, vc_transposed(c, vc_tensor_arg(call, SELF)), cotangents[0],
                                   !vc_bool_arg(call, UPPER), vc_bool_arg(call, LEFT),
                                   vc_bool_arg(call, UNITRIANGULAR)));
}

const vc_op vc_solve_triangular_op = {
    .schema = "vc::solve_triangular(Tensor self, Tensor B, *, bool upper, bool left=True, "
              "bool unitriangular=False) -> Tensor",
    .infer = solve_triangular_infer,
    .kernel = solve_triangular_kernel,
    .rule = solve_triangular_rule,
    .jvp = solve_triangular_jvp,
    .transpose = solve_triangular_transpose,
    .samples = VC_SAMPLES("[4, 4] invertible lower, [4, 2], upper=False",
                          "[2, 3, 3] positive_definite, [3, 4], upper=True",
                          "[3, 3] invertible upper, [4, 2, 3], upper=True, left=False",
                          "[2, 3, 3] range(-1, 1), [4, 1, 3, 1], upper=False, unitriangular=True",
                          "[0, 0], [0, 2], upper=True", "[3, 4], [3, 2], upper=True -> not_square",
                          "[3, 3], [3, 2], upper=True, left=False -> column_mismatch",
                          "[3, 3], [3], upper=True -> rank_too_low",
                          "[2, 3, 3], [4, 3, 1], upper=True -> not_broadcastable",
                          "f32: [3, 3], f64[3, 2], upper=True -> mixed_dtypes"),
};

vc_tensor *vc_solve_triangular(vc_ctx *c, vc_tensor *self, vc_tensor *b, bool upper, bool left,
                               bool unitriangular) {
  return vc_apply(c, &vc_solve_triangular_op,
                  VC_ARGS(vc_operand(self), vc_operand(b), vc_bool(upper), vc_bool(left),
                          vc_bool(unitriangular)));
}
