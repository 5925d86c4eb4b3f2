/* The helpers that rules are written with. */
#include <vmapcheck/ops.h>

#include "base/array.h"
#include "tensor/context.h"
#include "vmap/batch_axis.h"
#include "vmap/lanes.h"

int64_t vc_batch_size(const vc_call *call) {
  const vc_batch_level *level = vc_level_of_rule(call);
  return level ? level->size : 0;
}

vc_batched vc_batched_arg(const vc_call *call, int index) {
  if (!vc_level_of_rule(call) || !vc_tensor_arg(call, index))
    return (vc_batched){NULL, VC_UNBATCHED};
  return vc_unwrap_batched(call->level, call->logical_args[index].tensor);
}

vc_batched vc_batched_item(const vc_call *call, int index, int item) {
  int count = vc_tensors_arg(call, index).count;
  if (vc_level_of_rule(call) && item >= 0 && item < count)
    return vc_unwrap_batched(call->level, call->logical_args[index].tensors.items[item]);
  return (vc_batched){vc_fail(call->c, VC_ERROR_BAD_RULE, "the list has no item %d", item),
                      VC_UNBATCHED};
}

int vc_lane_rank(vc_batched tensor) {
  int rank = vc_rank(tensor.value);
  return vc_is_batched(tensor) && rank > 0 ? rank - 1 : rank;
}

vc_ints vc_lane_shape(vc_ctx *c, vc_batched tensor) {
  return vc_without_batch_axis(c, vc_shape(tensor.value), tensor.position);
}

int vc_physical_axis(vc_batched tensor, int64_t axis) {
  int from_zero = (int)(axis < 0 ? axis + vc_lane_rank(tensor) : axis);
  return from_zero + (vc_is_batched(tensor) && from_zero >= tensor.position);
}

vc_tensor *vc_move_batch(vc_ctx *c, vc_batched tensor, int position) {
  if (!c->rule_call)
    return vc_fail(c, VC_ERROR_BAD_RULE, "only a rule can move a batch axis");
  return tensor.value ? vc_place_batch(c, tensor, position, vc_batch_size(c->rule_call)) : NULL;
}

vc_batched vc_pad_lane_rank(vc_ctx *c, vc_batched tensor, int rank) {
  /* A batch axis in front stays there, which is where most rules want it. */
  int at = tensor.position == 0;
  for (int missing = rank - vc_lane_rank(tensor); missing > 0 && !vc_failed(c); missing--) {
    tensor.value = vc_unsqueeze(c, tensor.value, at);
    tensor.position += tensor.position > 0;
  }
  return tensor;
}

/* `axis` counted from 0, or -1 after an error. */
static int axis_to_fold(vc_ctx *c, int axis, int rank) {
  if (axis < -rank || axis >= rank)
    vc_fail(c, VC_ERROR_ARGUMENT, "lanes of rank %d have no axis %d to hold the batch", rank, axis);
  return vc_failed(c) ? -1 : axis < 0 ? axis + rank : axis;
}

vc_tensor *vc_fold_into(vc_ctx *c, vc_batched tensor, int axis) {
  if (!tensor.value)
    return NULL;
  axis = axis_to_fold(c, axis, vc_lane_rank(tensor));
  vc_tensor *adjacent = vc_move_batch(c, tensor, axis);
  int64_t extent = vc_extent(adjacent, axis) * vc_extent(adjacent, axis + 1);
  vc_ints shape = vc_ints_remove(c, vc_shape(adjacent), axis);
  return vc_reshape(c, adjacent, vc_ints_replace(c, shape, axis, extent));
}

/* The extent along `axis` of the first declared result that is otherwise shaped like `tensor`. */
static int64_t declared_extent(vc_ctx *c, const vc_tensor *tensor, int axis) {
  for (int i = 0; c->rule_call && i < vc_result_count(c->rule_call); i++) {
    vc_ints declared = vc_result_shape(c->rule_call, i);
    if (declared.count == vc_rank(tensor) &&
        vc_ints_equal(vc_ints_replace(c, declared, axis, 0), vc_shape(tensor)))
      return declared.items[axis];
  }
  vc_fail(c, VC_ERROR_ARGUMENT,
          "with no lanes, %s can be unfolded only if it is shaped like a result; use vc_reshape",
          vc_spell_ints(vc_shape(tensor)).text);
  return 0;
}

vc_batched vc_unfold_from(vc_ctx *c, vc_tensor *tensor, int axis, int64_t batch_size) {
  axis = axis_to_fold(c, axis, vc_rank(tensor));
  if (axis < 0)
    return (vc_batched){&c->poison, 0};
  int64_t extent =
      batch_size > 0 ? vc_extent(tensor, axis) / batch_size : declared_extent(c, tensor, axis);
  vc_ints shape = vc_ints_replace(c, vc_shape(tensor), axis, extent);
  return (vc_batched){vc_reshape(c, tensor, vc_ints_insert(c, shape, axis, batch_size)), axis};
}

static vc_tensor *unchanged(vc_ctx *c, vc_tensor *tensor, int argument, const void *user) {
  return tensor;
}

vc_value *vc_copy_args(vc_ctx *c, const vc_call *call) {
  return vc_map_tensors(call, call->args, unchanged, NULL);
}

vc_tensors vc_reapply(vc_ctx *c, const vc_call *call, const vc_value *args) {
  return vc_apply_all(c, vc_call_op(call), args, args ? vc_arg_count(call) : 0);
}
