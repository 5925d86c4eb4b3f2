/* matmul, and the ops that are cases of it. */
#include <inttypes.h>
#include <string.h>

#include "base/array.h"
#include "base/common.h"
#include "ops/linalg/linalg.h"
#include "ops/linalg/multiply.h"
#include "ops/linalg/plain.h"

/* A lane with this many columns fills the widest vector by itself. */
enum { WIDE_LANE = 16 };
/* With this many elements in a product, its operands are used often enough to repay a copy. */
enum { LARGE_PRODUCT = 256 };

static void matmul_infer(vc_ctx *c, vc_call *call) {
  if (!vc_require_dtype(call, 0, VC_NUMBERS) || !vc_require_dtype_of_first(call, 1) ||
      !vc_require_rank(call, 0, 1, VC_MAX_RANK) || !vc_require_rank(call, 1, 1, VC_MAX_RANK))
    return;
  const vc_tensor *a = vc_tensor_arg(call, 0);
  const vc_tensor *b = vc_tensor_arg(call, 1);
  int64_t depth = vc_extent(b, vc_rank(b) == 1 ? -1 : -2);
  if (vc_extent(a, -1) != depth) {
    vc_fail(c, VC_ERROR_ARGUMENT,
            "the axes to sum over differ: %" PRId64 " in self, and %" PRId64 " in %s",
            vc_extent(a, -1), depth, vc_arg_name(call, 1));
    return;
  }
  int64_t trailing[2];
  int count = 0;
  if (vc_rank(a) > 1)
    trailing[count++] = vc_extent(a, -2);
  if (vc_rank(b) > 1)
    trailing[count++] = vc_extent(b, -1);
  vc_ints leading = vc_broadcast_shapes(c, vc_leading_shape(a, 2), vc_leading_shape(b, 2));
  vc_declare_in_two_parts(call, leading, (vc_ints){trailing, count});
}

static void dot_infer(vc_ctx *c, vc_call *call) {
  if (vc_require_rank(call, 0, 1, 1) && vc_require_rank(call, 1, 1, 1))
    matmul_infer(c, call);
}

static vc_matrix_batch products_of(const vc_call *call, const vc_array *result) {
  vc_array a = *vc_array_arg(call, 0);
  vc_array b = *vc_array_arg(call, 1);
  vc_array out = *result;
  if (b.rank == 1) {
    vc_array_insert_axis(&b, 1, 1, 1);
    vc_array_insert_axis(&out, out.rank, 1, 1);
  }
  if (a.rank == 1) {
    vc_array_insert_axis(&a, 0, 1, 1);
    vc_array_insert_axis(&out, out.rank - 1, 1, 1);
  }
  return vc_matrix_batch_of(&a, &b, &out);
}

static void matmul_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  const vc_array *result = vc_array_of(c, out[0]);
  int64_t count = vc_array_count(result);
  if (count == 0)
    return;
  vc_matrix_batch batch = products_of(call, result);
  if (batch.run.depth == 0)
    memset(result->data, 0, (size_t)count * vc_dtype_size(result->dtype));
  else
    vc_multiply_batch(c, &batch);
}

static void multiply_plainly(const vc_matrix_run *run, int thread, void *user) {
  for (int64_t i = 0; i < run->count; i++) {
    vc_matrix_run item = vc_matrix_run_item(run, i);
    vc_plain_multiply(&item);
  }
}

static void matmul_reference(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  if (vc_count(out[0]) == 0)
    return;
  vc_matrix_batch batch = products_of(call, vc_array_of(c, out[0]));
  vc_for_each_run(&batch, 1, 1, multiply_plainly, NULL);
}

/* The lanes are the rows of one matrix. */
static vc_batched vectors_times_shared(vc_ctx *c, vc_batched vectors, vc_tensor *shared) {
  return (vc_batched){vc_matmul(c, vc_move_batch(c, vectors, 0), shared),
                      vc_leading_shape(shared, 2).count};
}

/* The lanes lie side by side in one matrix. That may take a copy, which pays only where a lane is
 * too narrow for the kernels and many rows will use it. */
static bool pays_to_join_columns(const vc_tensor *shared, vc_batched matrices) {
  int64_t columns = vc_extent(matrices.value, vc_physical_axis(matrices, -1));
  return columns < WIDE_LANE && vc_extent(shared, -2) >= WIDE_LANE;
}

static vc_batched shared_times_matrices(vc_ctx *c, const vc_call *call) {
  vc_batched matrices = vc_batched_arg(call, 1);
  vc_tensor *joined = vc_fold_into(c, matrices, vc_lane_rank(matrices) - 1);
  vc_tensor *product = vc_matmul(c, vc_tensor_arg(call, 0), joined);
  return vc_unfold_from(c, product, vc_rank(product) - 1, vc_batch_size(call));
}

/* Where the batch axis is last, the elements of a matrix are far apart, which only the kernel for
 * small products takes well. */
static vc_tensor *matrices_in_front(vc_ctx *c, vc_batched matrices, int rank, bool is_large) {
  vc_tensor *view = vc_batch_in_front(c, matrices, rank);
  return is_large && matrices.position == vc_lane_rank(matrices) ? vc_clone(c, view) : view;
}

/* The batch is one more leading axis. The kernel merges it with the rows where `b` is shared. */
static vc_batched lane_by_lane(vc_ctx *c, vc_batched a, vc_batched b) {
  bool a_is_vector = vc_lane_rank(a) == 1;
  bool b_is_vector = vc_lane_rank(b) == 1;
  if (a_is_vector)
    a = vc_vector_as_matrix(c, a, -2);
  if (b_is_vector)
    b = vc_vector_as_matrix(c, b, -1);
  int rank = (int)vc_larger(vc_lane_rank(a), vc_lane_rank(b));
  int64_t rows = vc_extent(a.value, vc_physical_axis(a, -2));
  int64_t columns = vc_extent(b.value, vc_physical_axis(b, -1));
  bool is_large = rows > 1 && columns > 1 && rows * columns >= LARGE_PRODUCT;
  vc_tensor *product = vc_matmul(c, matrices_in_front(c, a, rank, is_large),
                                 matrices_in_front(c, b, rank, is_large));
  if (a_is_vector)
    product = vc_squeeze(c, product, -2);
  if (b_is_vector)
    product = vc_squeeze(c, product, -1);
  return (vc_batched){product, 0};
}

static void matmul_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched a = vc_batched_arg(call, 0);
  vc_batched b = vc_batched_arg(call, 1);
  if (!vc_is_batched(b) && vc_lane_rank(a) == 1)
    out[0] = vectors_times_shared(c, a, b.value);
  else if (!vc_is_batched(a) && vc_lane_rank(b) == 1)
    out[0] = vectors_times_shared(c, b, vc_transposed(c, a.value));
  else if (!vc_is_batched(a) && pays_to_join_columns(a.value, b))
    out[0] = shared_times_matrices(c, call);
  else
    out[0] = lane_by_lane(c, a, b);
}

/* Merges a leading axis, counted from the end, into the rows. */
static vc_tensor *fold_into_rows(vc_ctx *c, vc_tensor *matrices, int axis) {
  vc_tensor *adjacent = axis == -3 ? matrices : vc_movedim(c, matrices, axis, -3);
  int position = vc_rank(adjacent) - 3;
  int64_t rows = vc_extent(adjacent, -3) * vc_extent(adjacent, -2);
  vc_ints shape = vc_ints_remove(c, vc_shape(adjacent), position);
  return vc_reshape(c, adjacent, vc_ints_replace(c, shape, position, rows));
}

/* x^T @ y, in the shape of `operand`. The axes that it was broadcast along become more rows, so
 * that one product sums over them too. */
static vc_tensor *sum_over_rows(vc_ctx *c, vc_tensor *x, vc_tensor *y, const vc_tensor *operand) {
  int rank = (int)vc_larger(vc_rank(x), vc_rank(y));
  for (int axis = -3, folded = 0; axis >= -rank; axis--) {
    if (vc_extent(operand, axis) != 1 || vc_extent(x, axis + folded) == 1)
      continue;
    x = fold_into_rows(c, x, axis + folded);
    y = fold_into_rows(c, y, axis + folded);
    folded++;
  }
  vc_tensor *product = vc_matmul(c, vc_transposed(c, x), y);
  return vc_ints_equal(vc_shape(product), vc_shape(operand))
             ? product
             : vc_reshape(c, product, vc_shape(operand));
}

static void matmul_transpose(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  vc_tensor *a = vc_tensor_arg(call, 0);
  vc_tensor *b = vc_tensor_arg(call, 1);
  vc_tensor *cotangent = cotangents[0];
  bool a_is_vector = vc_rank(a) == 1;
  bool b_is_vector = vc_rank(b) == 1;
  if (b_is_vector)
    cotangent = vc_unsqueeze(c, cotangent, -1);
  if (a_is_vector)
    cotangent = vc_unsqueeze(c, cotangent, -2);
  if (!vc_is_linear_arg(call, 0)) {
    vc_tensor *rows = a_is_vector ? vc_unsqueeze(c, a, 0) : a;
    vc_pass_back(call, 1, sum_over_rows(c, rows, cotangent, b));
  } else if (!vc_is_linear_arg(call, 1)) {
    vc_tensor *columns = b_is_vector ? vc_unsqueeze(c, b, 0) : vc_transposed(c, b);
    vc_pass_back(call, 0, sum_over_rows(c, vc_transposed(c, cotangent), columns, a));
  }
}

static void linear_decompose(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_require_rank(call, 1, 1, 2);
  out[0] = vc_matmul(c, vc_tensor_arg(call, 0), vc_transposed(c, vc_tensor_arg(call, 1)));
  if (vc_has_arg(call, 2) && vc_require_dtype_of_first(call, 2) &&
      vc_require_broadcast_to(c, call, 2, out[0], "the product"))
    out[0] = vc_add(c, out[0], vc_tensor_arg(call, 2));
}

const vc_op vc_matmul_op = {
    .schema = "vc::matmul(Tensor self, Tensor other) -> Tensor",
    .infer = matmul_infer,
    .kernel = matmul_kernel,
    .reference = matmul_reference,
    .rule = matmul_rule,
    .jvp = vc_jvp_multilinear,
    .transpose = matmul_transpose,
    .dtypes = VC_NUMBERS,
    .samples = VC_SAMPLES("[3, 4], [4, 5]", "[4], [4]", "[2, 3, 4], [4]", "[4], [2, 4, 5]",
                          "[2, 1, 3, 4], [6, 4, 5]", "f32, i64: [17, 3], [4, 3, 2]",
                          "[3, 0], [0, 2]", "[0, 3], [3, 2]", "[3, 4], [5, 2] -> inner_mismatch",
                          "[2, 3, 4], [5, 4, 6] -> not_broadcastable", "[], [3] -> rank_too_low",
                          "f32: [3, 4], f64[4, 5] -> mixed_dtypes"),
};

const vc_op vc_dot_op = {
    .schema = "vc::dot(Tensor self, Tensor tensor) -> Tensor",
    .infer = dot_infer,
    .kernel = matmul_kernel,
    .reference = matmul_reference,
    .rule = matmul_rule,
    .jvp = vc_jvp_multilinear,
    .transpose = matmul_transpose,
    .dtypes = VC_NUMBERS,
    .samples = VC_SAMPLES("[16], [16]", "[5], [5]", "[1], [1]", "[0], [0]",
                          "[3], [4] -> inner_mismatch", "[2, 3], [3] -> rank_too_high",
                          "[], [] -> rank_too_low", "f32: [3], i64[3] -> mixed_dtypes"),
};

const vc_op vc_linear_op = {
    .schema = "vc::linear(Tensor input, Tensor weight, Tensor? bias=None) -> Tensor",
    .decompose = linear_decompose,
    .dtypes = VC_FLOATS | VC_DTYPE_BIT(VC_I64),
    .samples =
        VC_SAMPLES("[3, 4], [5, 4], [5]", "[4], [5, 4]", "[2, 3, 4], [5, 4], []", "[3, 4], [4]",
                   "[0, 4], [5, 4], [5]", "[3, 4], [4, 5] -> inner_mismatch",
                   "[3, 4], [2, 5, 4] -> rank_too_high", "[4], [5, 4], [3, 5] -> bias_too_large",
                   "f32: [3, 4], [5, 4], f64[5] -> mixed_dtypes"),
};

vc_tensor *vc_matmul(vc_ctx *c, vc_tensor *self, vc_tensor *other) {
  return vc_apply(c, &vc_matmul_op, VC_ARGS(vc_operand(self), vc_operand(other)));
}

vc_tensor *vc_dot(vc_ctx *c, vc_tensor *self, vc_tensor *other) {
  return vc_apply(c, &vc_dot_op, VC_ARGS(vc_operand(self), vc_operand(other)));
}

vc_tensor *vc_linear(vc_ctx *c, vc_tensor *input, vc_tensor *weight, vc_tensor *bias) {
  return vc_apply(c, &vc_linear_op,
                  VC_ARGS(vc_operand(input), vc_operand(weight), vc_operand(bias)));
}
