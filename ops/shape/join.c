/* Joining a list of tensors along an axis that they have, or along a new one. */
#include "base/array.h"
#include "base/text.h"
#include "ops/assembly.h"
#include "ops/shape/shape.h"
#include "ops/view.h"

vc_dtype vc_joined_dtype(vc_ctx *c, vc_tensors tensors) {
  if (tensors.count == 0)
    vc_fail(c, VC_ERROR_ARGUMENT, "`tensors` is empty");
  vc_dtype dtype = VC_BOOL;
  for (int i = 0; i < tensors.count; i++)
    dtype = vc_promote(dtype, vc_dtype_of(tensors.items[i]));
  return dtype;
}

/* Fails unless two items have one shape, but for the extent of `free_axis`, which may be -1. */
static bool require_alike(vc_ctx *c, vc_tensors tensors, int item, int model, int free_axis) {
  vc_ints shape = vc_shape(tensors.items[item]);
  vc_ints wanted = vc_shape(tensors.items[model]);
  bool alike = shape.count == wanted.count;
  for (int axis = 0; alike && axis < shape.count; axis++)
    alike = axis == free_axis || shape.items[axis] == wanted.items[axis];
  if (!alike)
    vc_fail(c, VC_ERROR_ARGUMENT,
            "`tensors[%d]` of shape %s does not fit `tensors[%d]` of shape %s", item,
            vc_spell_ints(shape).text, model, vc_spell_ints(wanted).text);
  return alike;
}

/* The first batch position in the list. The other items follow it, as views. */
static int common_position(const vc_call *call) {
  int position = VC_UNBATCHED;
  for (int i = 0; position == VC_UNBATCHED && i < vc_tensors_arg(call, 0).count; i++)
    position = vc_batched_item(call, 0, i).position;
  return position;
}

/* vc_jvp_linear would take an item of integers for an index, and keep its values. */
static void join_jvp(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensors tensors = vc_tensors_arg(call, 0);
  vc_tensor **tangents = (vc_tensor **)vc_scratch(c, tensors.count, sizeof *tangents);
  for (int i = 0; tangents && i < tensors.count; i++)
    tangents[i] = vc_zeros_if_null(c, vc_tangent_item(call, 0, i), tensors.items[i]);
  out[0] =
      vc_apply(c, vc_call_op(call),
               VC_ARGS(vc_operand_list((vc_tensors){tangents, tensors.count}), vc_arg(call, 1)));
}

/* PyTorch lets cat take the shape [0] beside tensors of any shape. */
static bool is_placeholder(vc_ints shape) { return shape.count == 1 && shape.items[0] == 0; }

static void infer_cat(vc_ctx *c, vc_call *call) {
  vc_tensors tensors = vc_tensors_arg(call, 0);
  vc_dtype dtype = vc_joined_dtype(c, tensors);
  if (vc_failed(c))
    return;
  int model = 0;
  while (model + 1 < tensors.count && is_placeholder(vc_shape(tensors.items[model])))
    model++;
  vc_ints shape = vc_shape(tensors.items[model]);
  if (shape.count == 0) {
    vc_fail(c, VC_ERROR_ARGUMENT, "`tensors[%d]` has rank 0, so no axis to join along", model);
    return;
  }
  int axis = vc_axis_arg(call, 1, shape.count);
  int64_t total = 0;
  /* Past the limit, declaring the result fails. Stopping there keeps the sum from overflowing. */
  for (int i = model; i < tensors.count && total <= VC_MAX_ELEMENTS; i++)
    if (!is_placeholder(vc_shape(tensors.items[i])) && require_alike(c, tensors, i, model, axis))
      total += vc_extent(tensors.items[i], axis);
  vc_declare_result(call, dtype, vc_ints_replace(c, shape, axis, total));
}

static void cat_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensors tensors = vc_tensors_arg(call, 0);
  const vc_array *whole = vc_array_of(c, out[0]);
  int axis = vc_axis_arg(call, 1, whole->rank);
  vc_piece *pieces = vc_scratch(c, tensors.count, sizeof *pieces);
  int count = 0;
  for (int64_t i = 0, start = 0; pieces && i < tensors.count; i++) {
    if (vc_count(tensors.items[i]) == 0)
      continue;
    vc_piece *piece = &pieces[count++];
    *piece = (vc_piece){*whole, *vc_array_of(c, tensors.items[i])};
    vc_narrow_axis(&piece->to, axis, start, piece->from.shape[axis]);
    start += piece->from.shape[axis];
  }
  vc_assemble(c, whole, pieces, count);
}

static void cat_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  int count = vc_tensors_arg(call, 0).count;
  vc_tensor **items = (vc_tensor **)vc_scratch(c, count, sizeof *items);
  if (!items)
    return;
  vc_ints shape = vc_result_shape(call, 0);
  int axis = vc_axis_arg(call, 1, shape.count);
  int position = common_position(call);
  for (int i = 0; i < count; i++) {
    vc_batched item = vc_batched_item(call, 0, i);
    /* With a batch axis, a placeholder would no longer pass for one. */
    if (vc_lane_rank(item) != shape.count)
      item = (vc_batched){vc_empty(c, vc_dtype_of(item.value), vc_ints_replace(c, shape, axis, 0)),
                          VC_UNBATCHED};
    items[i] = vc_move_batch(c, item, position);
  }
  out[0].value = vc_cat(c, (vc_tensors){items, count}, vc_new_physical_axis(position, axis));
  out[0].position = position;
}

static void cat_transpose(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  vc_tensors tensors = vc_tensors_arg(call, 0);
  int axis = vc_axis_arg(call, 1, vc_rank(cotangents[0]));
  int64_t start = 0;
  for (int i = 0; i < tensors.count; i++) {
    int64_t length =
        is_placeholder(vc_shape(tensors.items[i])) ? 0 : vc_extent(tensors.items[i], axis);
    bool is_needed = length > 0 && vc_is_linear_item(call, 0, i);
    vc_pass_back_item(
        call, 0, i, is_needed ? vc_slice(c, cotangents[0], axis, start, start + length, 1) : NULL);
    start += length;
  }
}

const vc_op vc_cat_op = {
    .schema = "vc::cat(Tensor[] tensors, Axis dim=0) -> Tensor",
    .infer = infer_cat,
    .kernel = cat_kernel,
    .rule = cat_rule,
    .jvp = join_jvp,
    .transpose = cat_transpose,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES("([2, 3], [4, 3])", "([2, 3], [2, 1], [2, 4]), -1", "([2, 3, 4],), 1",
                          "(i32[3], [2])", "([3, 0], [3, 2]), 1", "([0], [2, 3]), 1",
                          "([2, 3], [4, 5]) -> shapes_differ", "([2, 3], [3]) -> shapes_differ",
                          "([], []) -> rank_too_low", "([2], [3]), 1 -> axis_out_of_range"),
};

vc_tensor *vc_cat(vc_ctx *c, vc_tensors tensors, int64_t dim) {
  return vc_apply(c, &vc_cat_op, VC_ARGS(vc_operand_list(tensors), vc_int(dim)));
}

static void infer_stack(vc_ctx *c, vc_call *call) {
  vc_tensors tensors = vc_tensors_arg(call, 0);
  vc_dtype dtype = vc_joined_dtype(c, tensors);
  for (int i = 1; i < tensors.count; i++)
    require_alike(c, tensors, i, 0, -1);
  if (vc_failed(c))
    return;
  vc_ints shape = vc_shape(tensors.items[0]);
  int axis = vc_axis_arg(call, 1, shape.count + 1);
  vc_declare_result(call, dtype, vc_ints_insert(c, shape, axis, tensors.count));
}

static void stack_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensors tensors = vc_tensors_arg(call, 0);
  const vc_array *whole = vc_array_of(c, out[0]);
  int axis = vc_axis_arg(call, 1, whole->rank);
  vc_piece *pieces = vc_scratch(c, tensors.count, sizeof *pieces);
  for (int i = 0; pieces && i < tensors.count; i++) {
    pieces[i] = (vc_piece){*whole, *vc_array_of(c, tensors.items[i])};
    vc_narrow_axis(&pieces[i].to, axis, i, 1);
    vc_array_remove_axis(&pieces[i].to, axis);
  }
  vc_assemble(c, whole, pieces, tensors.count);
}

static void decompose_stack(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensors tensors = vc_tensors_arg(call, 0);
  vc_tensor **items = (vc_tensor **)vc_scratch(c, tensors.count, sizeof *items);
  for (int i = 0; items && i < tensors.count; i++)
    items[i] = vc_unsqueeze(c, tensors.items[i], vc_int_arg(call, 1));
  out[0] = vc_cat(c, (vc_tensors){items, tensors.count}, vc_int_arg(call, 1));
}

static void stack_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  int count = vc_tensors_arg(call, 0).count;
  vc_tensor **items = (vc_tensor **)vc_scratch(c, count, sizeof *items);
  if (!items)
    return;
  int axis = vc_axis_arg(call, 1, vc_result_shape(call, 0).count);
  int position = common_position(call);
  for (int i = 0; i < count; i++)
    items[i] = vc_move_batch(c, vc_batched_item(call, 0, i), position);
  out[0].value = vc_stack(c, (vc_tensors){items, count}, vc_new_physical_axis(position, axis));
  out[0].position = vc_position_with(position, axis);
}

static void stack_transpose(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  for (int i = 0; i < vc_tensors_arg(call, 0).count; i++)
    if (vc_is_linear_item(call, 0, i))
      vc_pass_back_item(call, 0, i, vc_select(c, cotangents[0], vc_int_arg(call, 1), i));
}

const vc_op vc_stack_op = {
    .schema = "vc::stack(Tensor[] tensors, Axis dim=0) -> Tensor",
    .infer = infer_stack,
    .kernel = stack_kernel,
    .decompose = decompose_stack,
    .rule = stack_rule,
    .jvp = join_jvp,
    .transpose = stack_transpose,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES("([3, 4], [3, 4])", "([4], [4], [4]), -1", "([3, 4],), 1",
                          "(i32[3], [3]), 1", "([], [])", "([0, 3], [0, 3]), -2",
                          "([3], [4]) -> shapes_differ", "([3], [3]), 2 -> axis_out_of_range"),
};

vc_tensor *vc_stack(vc_ctx *c, vc_tensors tensors, int64_t dim) {
  return vc_apply(c, &vc_stack_op, VC_ARGS(vc_operand_list(tensors), vc_int(dim)));
}
