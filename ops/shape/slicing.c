/* Views of some of the elements. */
#include <inttypes.h>

#include "base/array.h"
#include "base/common.h"
#include "ops/idioms.h"
#include "ops/shape/shape.h"
#include "ops/view.h"

/* The op that overwrites a view shares its geometry, and has `src` before the same attributes. */
static int first_attribute(const vc_call *call) {
  return vc_arg(call, 1).kind == VC_VALUE_TENSOR ? 2 : 1;
}

static void select_index(vc_ctx *c, const vc_call *call, vc_array *view) {
  if (!vc_require_rank(call, 0, 1, VC_MAX_RANK))
    return;
  int first = first_attribute(call);
  int axis = vc_axis_arg(call, first, view->rank);
  int64_t index = vc_int_arg(call, first + 1);
  int64_t extent = view->shape[axis];
  if (index < -extent || index >= extent) {
    vc_fail(c, VC_ERROR_ARGUMENT,
            "index %" PRId64 " is out of range for axis %d of extent %" PRId64, index, axis,
            extent);
    return;
  }
  vc_narrow_axis(view, axis, index < 0 ? index + extent : index, 1);
  vc_array_remove_axis(view, axis);
}

static void select_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched self = vc_batched_arg(call, 0);
  int axis = vc_axis_arg(call, 1, vc_lane_rank(self));
  out[0].value = vc_select(c, self.value, vc_physical_axis(self, axis), vc_int_arg(call, 2));
  out[0].position = vc_position_without(self.position, axis);
}

static void select_transpose(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  vc_transpose_view(c, call, &vc_select_scatter_op, cotangents[0]);
}

const vc_op vc_select_op = {
    .schema = "vc::select.int(Tensor(a) self, Axis dim, int index) -> Tensor(a)",
    .infer = vc_infer_view,
    .kernel = vc_view_kernel,
    .data = &(const vc_geometry){select_index},
    .rule = select_rule,
    .jvp = vc_jvp_linear,
    .transpose = select_transpose,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES("[3, 4], 0, 1", "[2, 3, 4], -2, -1", "[3, 4], 1, -4", "[4], 0, 3",
                          "[3, 0], 0, 2", "[3, 4], 0, 3 -> index_out_of_range",
                          "[3, 4], 2, 0 -> axis_out_of_range", "[], 0, 0 -> rank_too_low"),
};

vc_tensor *vc_select(vc_ctx *c, vc_tensor *self, int64_t dim, int64_t index) {
  return vc_apply(c, &vc_select_op, VC_ARGS(vc_operand(self), vc_int(dim), vc_int(index)));
}

/* As in Python, a bound may count from the end, and is clipped to the axis. */
static int64_t bound_arg(const vc_call *call, int index, int64_t extent, int64_t if_none) {
  if (!vc_has_arg(call, index))
    return if_none;
  int64_t bound = vc_int_arg(call, index);
  return bound < 0 ? vc_larger(bound + extent, 0) : vc_smaller(bound, extent);
}

static void slice(vc_ctx *c, const vc_call *call, vc_array *view) {
  int first = first_attribute(call);
  int64_t step = vc_int_arg(call, first + 3);
  if (step <= 0)
    vc_fail(c, VC_ERROR_ARGUMENT, "`step` must be positive");
  if (!vc_require_rank(call, 0, 1, VC_MAX_RANK))
    return;
  int axis = vc_axis_arg(call, first, view->rank);
  int64_t extent = view->shape[axis];
  int64_t start = bound_arg(call, first + 1, extent, 0);
  int64_t end = bound_arg(call, first + 2, extent, extent);
  vc_narrow_axis(view, axis, start, vc_divide_up(vc_larger(end - start, 0), step));
  /* A step that is never taken may be large enough to overflow. */
  if (view->shape[axis] > 1)
    view->strides[axis] *= step;
}

static void slice_transpose(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  vc_transpose_view(c, call, &vc_slice_scatter_op, cotangents[0]);
}

const vc_op vc_slice_op = {
    .schema = "vc::slice.Tensor(Tensor(a) self, Axis dim=0, int? start=None, int? end=None, "
              "int step=1) -> Tensor(a)",
    .infer = vc_infer_view,
    .kernel = vc_view_kernel,
    .data = &(const vc_geometry){slice},
    .rule = vc_rule_along_axis,
    .jvp = vc_jvp_linear,
    .transpose = slice_transpose,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples =
        VC_SAMPLES("[3, 5], 1, 1, 4", "[7, 3], step=3", "[2, 6, 3], -2, -5, -1, 2", "[5], 0, -9, 9",
                   "[3, 4], 0, 2, 1", "[0, 4], 1, end=2", "[3, 4], step=0 -> step_not_positive",
                   "[3, 4], 2 -> axis_out_of_range", "[] -> rank_too_low"),
};

vc_tensor *vc_slice(vc_ctx *c, vc_tensor *self, int64_t dim, int64_t start, int64_t end,
                    int64_t step) {
  return vc_apply(c, &vc_slice_op,
                  VC_ARGS(vc_operand(self), vc_int(dim), vc_int(start), vc_int(end), vc_int(step)));
}

static void diagonal(vc_ctx *c, const vc_call *call, vc_array *view) {
  int first = first_attribute(call);
  int rows = vc_axis_arg(call, first + 1, view->rank);
  int columns = vc_axis_arg(call, first + 2, view->rank);
  if (rows == columns || vc_failed(c)) {
    vc_fail(c, VC_ERROR_ARGUMENT, "`dim1` and `dim2` must be different axes");
    return;
  }
  int64_t offset = vc_int_arg(call, first);
  int64_t first_row = -vc_larger(vc_smaller(offset, 0), -view->shape[rows]);
  int64_t first_column = vc_smaller(vc_larger(offset, 0), view->shape[columns]);
  int64_t length = vc_smaller(view->shape[rows] - first_row, view->shape[columns] - first_column);
  vc_narrow_axis(view, rows, first_row, length);
  vc_narrow_axis(view, columns, first_column, length);
  int64_t stride = length > 1 ? view->strides[rows] + view->strides[columns] : 0;
  vc_array_remove_axis(view, rows);
  vc_array_remove_axis(view, vc_position_without(columns, rows));
  vc_array_insert_axis(view, view->rank, length, stride);
}

static void diagonal_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched self = vc_batched_arg(call, 0);
  int rows = vc_physical_axis(self, vc_int_arg(call, 2));
  int columns = vc_physical_axis(self, vc_int_arg(call, 3));
  out[0].value = vc_diagonal(c, self.value, vc_int_arg(call, 1), rows, columns);
  out[0].position = self.position - (rows < self.position) - (columns < self.position);
}

static void diagonal_transpose(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  vc_transpose_view(c, call, &vc_diagonal_scatter_op, cotangents[0]);
}

const vc_op vc_diagonal_op = {
    .schema = "vc::diagonal(Tensor(a) self, int offset=0, Axis dim1=0, Axis dim2=1) -> Tensor(a)",
    .infer = vc_infer_view,
    .kernel = vc_view_kernel,
    .data = &(const vc_geometry){diagonal},
    .rule = diagonal_rule,
    .jvp = vc_jvp_linear,
    .transpose = diagonal_transpose,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES("[3, 4]", "[3, 4], 2", "[2, 3, 4], -1, -1, 0", "[2, 3, 4], 1, 1, 2",
                          "[3, 4], -5", "[0, 3]", "[3, 4], 0, 1, -1 -> repeated_axis",
                          "[3] -> axis_out_of_range"),
};

vc_tensor *vc_diagonal(vc_ctx *c, vc_tensor *self, int64_t offset, int64_t dim1, int64_t dim2) {
  return vc_apply(c, &vc_diagonal_op,
                  VC_ARGS(vc_operand(self), vc_int(offset), vc_int(dim1), vc_int(dim2)));
}

/* An expanded axis takes no memory however long it is, but each of its pieces would. */
enum { MOST_PIECES = 1 << 16 };

static void infer_split(vc_ctx *c, vc_call *call) {
  const vc_tensor *self = vc_tensor_arg(call, 0);
  if (!vc_require_rank(call, 0, 1, VC_MAX_RANK))
    return;
  int axis = vc_axis_arg(call, 2, vc_rank(self));
  int64_t size = vc_int_arg(call, 1);
  int64_t left = vc_extent(self, axis);
  if (size < 0 || (size == 0 && left > 0))
    vc_fail(c, VC_ERROR_ARGUMENT, "`split_size` must be positive, or 0 for an empty axis");
  else if (left > 0 && vc_divide_up(left, size) > MOST_PIECES)
    vc_fail(c, VC_ERROR_ARGUMENT, "`split_size` makes more than %d pieces", MOST_PIECES);
  vc_array piece;
  vc_array_init(&piece, NULL, vc_dtype_of(self), vc_shape(self));
  /* An empty axis gives one empty piece. */
  for (bool more = true; more && !vc_failed(c); more = left > 0) {
    piece.shape[axis] = vc_smaller(size, left);
    left -= piece.shape[axis];
    vc_declare_result(call, piece.dtype, vc_array_shape(&piece));
  }
}

static void split_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  const vc_array *self = vc_array_arg(call, 0);
  int axis = vc_axis_arg(call, 2, self->rank);
  for (int i = 0; i < vc_result_count(call); i++) {
    vc_array piece = *self;
    vc_narrow_axis(&piece, axis, i * vc_int_arg(call, 1), vc_result_shape(call, i).items[axis]);
    out[i] = vc_view_of(c, vc_tensor_arg(call, 0), &piece);
  }
}

static void split_transpose(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  int count = vc_result_count(call);
  vc_tensor **pieces = (vc_tensor **)vc_scratch(c, count, sizeof *pieces);
  for (int i = 0; pieces && i < count; i++)
    pieces[i] = cotangents[i]
                    ? cotangents[i]
                    : vc_zeros_view(c, vc_result_dtype(call, i), vc_result_shape(call, i));
  vc_pass_back(call, 0, vc_cat(c, (vc_tensors){pieces, count}, vc_int_arg(call, 2)));
}

const vc_op vc_split_op = {
    .schema = "vc::split.Tensor(Tensor(a) self, int split_size, Axis dim=0) -> Tensor(a)[]",
    .infer = infer_split,
    .kernel = split_kernel,
    .rule = vc_rule_along_axis,
    .jvp = vc_jvp_linear,
    .transpose = split_transpose,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES("[6, 4], 3", "[3, 7], 3, 1", "[2, 5, 3], 4, -2", "[3], 5", "[0, 3], 0",
                          "[3, 4], 0 -> size_not_positive", "[3, 4], 2, 2 -> axis_out_of_range",
                          "[], 1 -> rank_too_low"),
};

vc_tensors vc_split(vc_ctx *c, vc_tensor *self, int64_t split_size, int64_t dim) {
  return vc_apply_all(c, &vc_split_op, VC_ARGS(vc_operand(self), vc_int(split_size), vc_int(dim)));
}
