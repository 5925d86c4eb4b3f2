/* Triangular and diagonal matrices. */
#include "base/array.h"
#include "base/common.h"
#include "ops/idioms.h"
#include "ops/shape/shape.h"

static void infer_triangle(vc_ctx *c, vc_call *call) {
  vc_require_rank(call, 0, 2, VC_MAX_RANK);
  vc_infer_like_first(c, call);
}

/* tril and triu differ in the side of the diagonal that they clear. They choose zeros there, since
 * a product with a mask would let NaN through. */
static vc_tensor *clear_side(vc_ctx *c, const vc_call *call, bool above) {
  vc_tensor *self = vc_tensor_arg(call, 0);
  int64_t rows = vc_extent(self, -2);
  int64_t columns = vc_extent(self, -1);
  /* Any diagonal outside the matrix acts like the nearest such, which cannot overflow. */
  int64_t offset = vc_larger(vc_smaller(vc_int_arg(call, 1), columns), -rows);
  vc_tensor *diagonal =
      vc_unsqueeze(c, vc_add_scalar(c, vc_arange(c, rows, VC_I64), vc_int(offset)), 1);
  vc_tensor *column = vc_arange(c, columns, VC_I64);
  vc_tensor *is_cleared = above ? vc_lt(c, diagonal, column) : vc_lt(c, column, diagonal);
  return vc_where(c, is_cleared, vc_full(c, VC_NO_INTS, vc_int(0), vc_dtype_of(self)), self);
}

static const char *const triangle_samples[] = {
    "[3, 4]",     "[5, 3], -1", "[2, 3, 4], 1",        "[3, 4], 9",
    "[3, 4], -9", "[0, 3]",     "[3] -> rank_too_low", NULL};

static void decompose_tril(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = clear_side(c, call, true);
}

const vc_op vc_tril_op = {
    .schema = "vc::tril(Tensor self, int diagonal=0) -> Tensor",
    .infer = infer_triangle,
    .decompose = decompose_tril,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples = triangle_samples,
};

vc_tensor *vc_tril(vc_ctx *c, vc_tensor *self, int64_t diagonal) {
  return vc_apply(c, &vc_tril_op, VC_ARGS(vc_operand(self), vc_int(diagonal)));
}

static void decompose_triu(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = clear_side(c, call, false);
}

const vc_op vc_triu_op = {
    .schema = "vc::triu(Tensor self, int diagonal=0) -> Tensor",
    .infer = infer_triangle,
    .decompose = decompose_triu,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples = triangle_samples,
};

vc_tensor *vc_triu(vc_ctx *c, vc_tensor *self, int64_t diagonal) {
  return vc_apply(c, &vc_triu_op, VC_ARGS(vc_operand(self), vc_int(diagonal)));
}

static void infer_diag_embed(vc_ctx *c, vc_call *call) {
  const vc_tensor *self = vc_tensor_arg(call, 0);
  int64_t offset = vc_int_arg(call, 1);
  vc_require_rank(call, 0, 1, VC_MAX_RANK - 1);
  int rows = vc_axis_arg(call, 2, vc_rank(self) + 1);
  int columns = vc_axis_arg(call, 3, vc_rank(self) + 1);
  if (rows == columns)
    vc_fail(c, VC_ERROR_ARGUMENT, "`dim1` and `dim2` must be different axes");
  if (offset < -VC_MAX_ELEMENTS || offset > VC_MAX_ELEMENTS)
    vc_fail(c, VC_ERROR_ARGUMENT, "`offset` is too large");
  if (vc_failed(c))
    return;
  int64_t side = vc_extent(self, -1) + vc_larger(offset, -offset);
  int64_t shape[VC_MAX_RANK];
  for (int axis = 0, next = 0; axis <= vc_rank(self); axis++)
    shape[axis] = axis == rows || axis == columns ? side : vc_extent(self, next++);
  vc_declare_result(call, vc_dtype_of(self), (vc_ints){shape, vc_rank(self) + 1});
}

static void decompose_diag_embed(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *zeros = vc_zeros_view(c, vc_result_dtype(call, 0), vc_result_shape(call, 0));
  out[0] = vc_diagonal_scatter(c, zeros, vc_tensor_arg(call, 0), vc_int_arg(call, 1),
                               vc_int_arg(call, 2), vc_int_arg(call, 3));
}

const vc_op vc_diag_embed_op = {
    .schema = "vc::diag_embed(Tensor self, int offset=0, Axis dim1=-2, Axis dim2=-1) -> Tensor",
    .infer = infer_diag_embed,
    .decompose = decompose_diag_embed,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES("[2, 3]", "[3], 1", "[2, 3], -1, 2, 0", "[4, 2, 3], 0, 1, -2", "[0], 2",
                          "[0, 3]", "[3], 0, 1, -1 -> repeated_axis",
                          "[3], 0, 0, 2 -> axis_out_of_range", "[] -> rank_too_low"),
};

vc_tensor *vc_diag_embed(vc_ctx *c, vc_tensor *self, int64_t offset, int64_t dim1, int64_t dim2) {
  return vc_apply(c, &vc_diag_embed_op,
                  VC_ARGS(vc_operand(self), vc_int(offset), vc_int(dim1), vc_int(dim2)));
}

static void infer_block_diag(vc_ctx *c, vc_call *call) {
  vc_tensors blocks = vc_tensors_arg(call, 0);
  vc_dtype dtype = vc_joined_dtype(c, blocks);
  int64_t rows = 0;
  int64_t columns = 0;
  /* Past the limit, declaring the result fails. Stopping there keeps the sums from overflowing. */
  for (int i = 0; i < blocks.count && vc_larger(rows, columns) <= VC_MAX_ELEMENTS; i++) {
    if (vc_rank(blocks.items[i]) > 2)
      vc_fail(c, VC_ERROR_ARGUMENT, "`tensors[%d]` must have rank 2 or less", i);
    rows += vc_extent(blocks.items[i], -2);
    columns += vc_extent(blocks.items[i], -1);
  }
  vc_declare_result(call, dtype, VC_INTS(rows, columns));
}

static void decompose_block_diag(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensors blocks = vc_tensors_arg(call, 0);
  vc_tensor **bands = (vc_tensor **)vc_scratch(c, blocks.count, sizeof *bands);
  int64_t left = 0;
  int64_t right = vc_result_shape(call, 0).items[1];
  for (int i = 0; bands && i < blocks.count; i++) {
    int64_t columns = vc_extent(blocks.items[i], -1);
    vc_tensor *matrix =
        vc_reshape(c, blocks.items[i], VC_INTS(vc_extent(blocks.items[i], -2), columns));
    right -= columns;
    bands[i] = vc_pad(c, matrix, VC_INTS(left, right), "constant", 0);
    left += columns;
  }
  out[0] = vc_cat(c, (vc_tensors){bands, blocks.count}, 0);
}

const vc_op vc_block_diag_op = {
    .schema = "vc::block_diag(Tensor[] tensors) -> Tensor",
    .infer = infer_block_diag,
    .decompose = decompose_block_diag,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES("([2, 3], [4, 1])", "f32, i8: (i32[3], [], [2, 2])", "([0, 3], [2, 0])",
                          "([2, 3, 4],) -> rank_too_high"),
};

vc_tensor *vc_block_diag(vc_ctx *c, vc_tensors tensors) {
  return vc_apply(c, &vc_block_diag_op, VC_ARGS(vc_operand_list(tensors)));
}
