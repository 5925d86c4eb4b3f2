/* NumPy's advanced indexing: x[i, :, j]. The indexed axes are merged into one, and the indices into
 * positions along it, which leaves an index_select or a scatter. */
#include "base/array.h"
#include "base/text.h"
#include "ops/arguments.h"
#include "ops/idioms.h"
#include "ops/indexing/indexing.h"

enum { SELF, INDICES, VALUES, ACCUMULATE };

typedef struct {
  /* The axes of `self`, with the indexed ones together: in place if they are adjacent, or else in
   * front. They are the `count` from `first` on. */
  int64_t order[VC_MAX_RANK];
  int first, count;
  int64_t before, merged, after; /* products of the extents before, among and after those */
  vc_ints index_shape;           /* that the indices broadcast to */
  vc_ints shape;                 /* of what they select */
} selection;

static bool is_indexed(vc_tensors indices, int axis) {
  return axis < indices.count && indices.items[axis] != NULL;
}

static void add_index(vc_ctx *c, const vc_tensor *index, int axis, selection *plan) {
  if (vc_dtype_of(index) == VC_BOOL)
    vc_fail(c, VC_ERROR_ARGUMENT,
            "`indices[%d]` is a mask, which would make shapes depend on values: use masked_select "
            "or masked_fill, or pass the columns of nonzero",
            axis);
  else if (!vc_dtype_in(vc_dtype_of(index), VC_INDEX_DTYPES))
    vc_fail(c, VC_ERROR_ARGUMENT, "`indices[%d]` must be i32 or i64", axis);
  plan->index_shape = vc_broadcast_shapes(c, plan->index_shape, vc_shape(index));
  plan->first = plan->count == 0 || axis == plan->first + plan->count ? axis - plan->count : 0;
  plan->count++;
}

static void arrange_axes(vc_ctx *c, vc_ints extents, vc_tensors indices, selection *plan) {
  int indexed = 0;
  int others = 0;
  for (int axis = 0; axis < extents.count; axis++) {
    int64_t extent = extents.items[axis];
    if (is_indexed(indices, axis)) {
      plan->order[plan->first + indexed++] = axis;
      plan->merged *= extent;
    } else if (others < plan->first) {
      plan->shape = vc_ints_insert(c, plan->shape, others, extent);
      plan->order[others++] = axis;
      plan->before *= extent;
    } else {
      plan->shape = vc_ints_insert(c, plan->shape, plan->shape.count, extent);
      plan->order[plan->count + others++] = axis;
      plan->after *= extent;
    }
  }
}

/* Checks the indices. After an error, the result is not to be used. */
static selection plan_selection(vc_ctx *c, const vc_call *call) {
  vc_ints extents = vc_shape(vc_tensor_arg(call, SELF));
  vc_tensors indices = vc_tensors_arg(call, INDICES);
  selection plan = {.before = 1, .merged = 1, .after = 1};
  for (int axis = 0; axis < indices.count; axis++)
    if (is_indexed(indices, axis))
      add_index(c, indices.items[axis], axis, &plan);
  if (plan.count == 0 || indices.count > extents.count) {
    vc_fail(c, VC_ERROR_ARGUMENT,
            "`indices` must hold a tensor, and at most one item for each axis");
    return plan;
  }
  plan.shape = plan.index_shape;
  arrange_axes(c, extents, indices, &plan);
  const char *problem = vc_shape_problem(plan.shape);
  if (problem)
    vc_fail(c, VC_ERROR_ARGUMENT, "the shape that `indices` select %s", problem);
  else if (plan.merged == 0 && vc_shape_count(plan.index_shape) > 0)
    vc_fail(c, VC_ERROR_ARGUMENT, "`indices` name elements of an empty axis");
  return plan;
}

/* `self` with three axes, of which the indices choose along the middle one. */
static vc_tensor *merge_axes(vc_ctx *c, vc_tensor *self, const selection *plan) {
  return vc_reshape(c, vc_permute(c, self, (vc_ints){plan->order, vc_rank(self)}),
                    VC_INTS(plan->before, plan->merged, plan->after));
}

static vc_tensor *restore_axes(vc_ctx *c, vc_tensor *merged, vc_ints extents,
                               const selection *plan) {
  int64_t arranged[VC_MAX_RANK];
  int64_t inverse[VC_MAX_RANK];
  bool moved = false;
  for (int i = 0; i < extents.count; i++) {
    arranged[i] = extents.items[plan->order[i]];
    inverse[plan->order[i]] = i;
    moved = moved || plan->order[i] != i;
  }
  vc_tensor *result = vc_reshape(c, merged, (vc_ints){arranged, extents.count});
  return moved ? vc_clone(c, vc_permute(c, result, (vc_ints){inverse, extents.count})) : result;
}

/* A vector of positions along the merged axis. One of several indices that is out of range might
 * still give a position in range, so each is checked first, by looking it up in its own axis. */
static vc_tensor *merge_indices(vc_ctx *c, const vc_call *call, const selection *plan) {
  vc_tensor *positions = NULL;
  for (int i = 0; i < plan->count; i++) {
    int64_t axis = plan->order[plan->first + i];
    int64_t extent = vc_extent(vc_tensor_arg(call, SELF), axis);
    vc_tensor *index = vc_counted_from_zero(c, vc_tensors_arg(call, INDICES).items[axis], extent);
    if (plan->count > 1)
      index =
          vc_reshape(c, vc_index_select(c, vc_arange(c, extent, VC_I64), 0, vc_flattened(c, index)),
                     vc_shape(index));
    positions = positions ? vc_add_scaled(c, index, positions, vc_int(extent)) : index;
  }
  return vc_flattened(c, positions);
}

static void infer_index(vc_ctx *c, vc_call *call) {
  vc_declare_result(call, vc_dtype_of(vc_tensor_arg(call, SELF)), plan_selection(c, call).shape);
}

static void decompose_index(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *self = vc_tensor_arg(call, SELF);
  selection plan = plan_selection(c, call);
  if (vc_failed(c))
    return;
  /* As in PyTorch, indices that select nothing are not checked. */
  vc_tensor *positions =
      vc_shape_count(plan.shape) > 0 ? merge_indices(c, call, &plan) : vc_arange(c, 0, VC_I64);
  out[0] = vc_reshape(c, vc_index_select(c, merge_axes(c, self, &plan), 1, positions), plan.shape);
}

const vc_op vc_index_op = {
    .schema = "vc::index.Tensor(Tensor self, Tensor?[] indices) -> Tensor",
    .infer = infer_index,
    .decompose = decompose_index,
    .dtypes = VC_FLOATS | VC_DTYPE_BIT(VC_BOOL),
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES(
        "[3, 4], (i64[5] index(3),)",
        "f64: [2, 3, 4], (None, i64[5, 1] index(3), i32[6] range(-4, 3))",
        "f64: [2, 3, 4], (i64[5] range(-2, 1), None, i64[] index(4))",
        "f32: [3, 4], (None, i64[0] index(4))", "f32: [], (i64[] index(1),) -> too_many_indices",
        "f32: [3, 4], (i64[2] index(3), i64[5] index(4)) -> shapes_differ",
        "f32: [3, 4], (i64[] range(0, 0), i64[] range(4, 6)) -> index_out_of_range"),
};

vc_tensor *vc_index(vc_ctx *c, vc_tensor *self, vc_tensors indices) {
  return vc_apply(c, &vc_index_op, VC_ARGS(vc_operand(self), vc_operand_list(indices)));
}

static void infer_index_put(vc_ctx *c, vc_call *call) {
  vc_ints shape = plan_selection(c, call).shape;
  vc_ints given = vc_shape(vc_tensor_arg(call, VALUES));
  if (vc_require_dtype_of_first(call, VALUES) &&
      !vc_ints_equal(vc_broadcast_shapes(c, given, shape), shape))
    vc_fail(c, VC_ERROR_ARGUMENT, "`values` must broadcast to the shape %s that `indices` select",
            vc_spell_ints(shape).text);
  vc_infer_like_first(c, call);
}

static void decompose_index_put(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *self = vc_tensor_arg(call, SELF);
  selection plan = plan_selection(c, call);
  if (vc_failed(c) || vc_shape_count(plan.shape) == 0) {
    out[0] = vc_clone(c, self);
    return;
  }
  vc_tensor *positions = merge_indices(c, call, &plan);
  vc_ints shape = VC_INTS(plan.before, vc_count(positions), plan.after);
  vc_tensor *index = vc_expand(c, vc_unsqueeze(c, positions, 1), shape);
  vc_tensor *values = vc_reshape(c, vc_expand(c, vc_tensor_arg(call, VALUES), plan.shape), shape);
  vc_tensor *merged = merge_axes(c, self, &plan);
  merged = vc_bool_arg(call, ACCUMULATE) ? vc_scatter_add(c, merged, 1, index, values)
                                         : vc_scatter(c, merged, 1, index, values);
  out[0] = restore_axes(c, merged, vc_shape(self), &plan);
}

const vc_op vc_index_put_op = {
    .schema = "vc::index_put(Tensor self, Tensor?[] indices, Tensor values, bool accumulate=False) "
              "-> Tensor",
    .infer = infer_index_put,
    .decompose = decompose_index_put,
    .dtypes = VC_FLOATS | VC_DTYPE_BIT(VC_I32),
    .samples = VC_SAMPLES("[5, 4], (i64[3] index(5) distinct,), [3, 4]",
                          "f64: [2, 3, 4], (i64[5] range(-2, 1), None, i64[] index(4)), [3], True",
                          "f64: [2, 3], (None, i64[] range(-3, -1)), []",
                          "f32: [3], (i64[0] index(3),), [1]",
                          "f32: [3], (i64[2] index(3),), [1, 2] -> shapes_differ",
                          "f32: [3], (i64[2] index(3),), f64[2] -> dtypes_differ",
                          "f32: [3], (i64[2] range(-6, -4),), [] -> index_out_of_range"),
};

vc_tensor *vc_index_put(vc_ctx *c, vc_tensor *self, vc_tensors indices, vc_tensor *values,
                        bool accumulate) {
  return vc_apply(
      c, &vc_index_put_op,
      VC_ARGS(vc_operand(self), vc_operand_list(indices), vc_operand(values), vc_bool(accumulate)));
}

/* Through a copy, a bad index leaves `self` as it was, and `values` may overlap it. */
static void decompose_index_put_in_place(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  decompose_index_put(c, call, out);
  out[0] = vc_copy_(c, vc_tensor_arg(call, SELF), out[0]);
}

const vc_op vc_index_put_in_place_op = {
    .schema = "vc::index_put_(Tensor(a!) self, Tensor?[] indices, Tensor values, bool "
              "accumulate=False) -> Tensor(a!)",
    .infer = infer_index_put,
    .decompose = decompose_index_put_in_place,
    .dtypes = VC_DTYPE_BIT(VC_F32) | VC_DTYPE_BIT(VC_I64),
    .samples = VC_SAMPLES(
        "[5, 4], (i64[3] index(5) distinct,), [4]", "[2, 3], (None, i64[4] range(-3, 2)), [], True",
        "[3], (i64[0] index(3),), [0]", "[3], (i64[2] range(3, 5),), [2] -> index_out_of_range"),
};

vc_tensor *vc_index_put_(vc_ctx *c, vc_tensor *self, vc_tensors indices, vc_tensor *values,
                         bool accumulate) {
  return vc_apply(
      c, &vc_index_put_in_place_op,
      VC_ARGS(vc_operand(self), vc_operand_list(indices), vc_operand(values), vc_bool(accumulate)));
}
