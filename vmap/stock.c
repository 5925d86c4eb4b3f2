/* The stock rules. Each arranges the tensors, shifts the axes, and calls the op once. */
#include <vmapcheck/ops.h>

#include "tensor/context.h"
#include "vmap/level.h"

/* How a rule wants its tensors. */
typedef struct {
  const vc_level *level;
  int rank;        /* the greatest among the lanes */
  int position;    /* for the batch axis */
  bool is_uniform; /* all have that rank, and are batched there */
} arrangement;

/* It keeps the position of the first batched tensor of full rank, so that one is not moved. */
static arrangement survey(const vc_call *call) {
  arrangement plan = {.level = call->level, .is_uniform = true};
  int keeper_rank = -1;
  for (int i = 0; vc_level_of_rule(call) && i < vc_arg_count(call); i++) {
    vc_tensors tensors = vc_tensors_in(&call->logical_args[i]);
    for (int k = 0; k < tensors.count; k++) {
      vc_batched tensor = vc_unwrap_batched(call->level, tensors.items[k]);
      int rank = vc_rank(tensors.items[k]);
      plan.is_uniform =
          plan.is_uniform && vc_is_batched(tensor) &&
          (keeper_rank < 0 || (rank == plan.rank && tensor.position == plan.position));
      plan.rank = rank > plan.rank ? rank : plan.rank;
      if (vc_is_batched(tensor) && rank > keeper_rank) {
        keeper_rank = rank;
        plan.position = tensor.position;
      }
    }
  }
  if (keeper_rank < plan.rank)
    plan.position = 0;
  return plan;
}

static vc_value *arrange(const vc_call *call, vc_tensor_map *place, const arrangement *plan) {
  return vc_map_tensors(call, call->logical_args, place, plan);
}

static void call_once(vc_ctx *c, const vc_call *call, const vc_value *args, int position,
                      vc_batched *out) {
  vc_tensors results = vc_reapply(c, call, args);
  if (results.count != call->result_count)
    vc_fail(c, VC_ERROR_BAD_RULE, "a stock rule got %d results, not %d", results.count,
            call->result_count);
  for (int i = 0; i < call->result_count; i++)
    out[i] = (vc_batched){vc_failed(c) ? &c->poison : results.items[i], position};
}

/* Lines the tensor's axes up with the others' for broadcasting. */
static vc_tensor *align(vc_ctx *c, vc_tensor *logical, int argument, const void *user) {
  const arrangement *plan = user;
  vc_batched tensor = vc_unwrap_batched(plan->level, logical);
  if (vc_is_batched(tensor))
    return vc_move_batch(c, vc_pad_lane_rank(c, tensor, plan->rank), plan->position);
  int position = plan->position - (plan->rank - vc_rank(logical));
  return position > 0 ? vc_unsqueeze(c, logical, position) : logical;
}

/* Gives the tensor a batch axis, whether or not it had one. */
static vc_tensor *batch(vc_ctx *c, vc_tensor *logical, int argument, const void *user) {
  const arrangement *plan = user;
  return vc_move_batch(c, vc_unwrap_batched(plan->level, logical), plan->position);
}

/* The same, with each lane made a vector. */
static vc_tensor *flatten(vc_ctx *c, vc_tensor *logical, int argument, const void *user) {
  vc_tensor *batched = batch(c, logical, argument, user);
  return vc_reshape(c, batched, VC_INTS(vc_extent(batched, 0), vc_count(logical)));
}

void vc_rule_pointwise(vc_ctx *c, const vc_call *call, vc_batched *out) {
  arrangement plan = survey(call);
  call_once(c, call, plan.is_uniform ? call->args : arrange(call, align, &plan), plan.position,
            out);
}

static bool is_axis(const vc_call *call, int index) {
  return call->entry->signature.arguments[index].type == VC_PARAMETER_AXIS;
}

static bool is_list(const vc_call *call, int index) {
  return call->entry->signature.arguments[index].is_list;
}

/* Replaces each axis that the arguments name by shift(axis). */
typedef int64_t axis_shift(int64_t axis, const arrangement *plan);

static void shift_axes(const vc_call *call, vc_value *args, axis_shift *shift,
                       const arrangement *plan) {
  for (int i = 0; args && i < vc_arg_count(call); i++) {
    if (is_axis(call, i) && args[i].kind == VC_VALUE_INT) {
      args[i].integer = shift(args[i].integer, plan);
    } else if (is_axis(call, i) && args[i].kind == VC_VALUE_INTS) {
      vc_ints axes = args[i].ints;
      int64_t *shifted = vc_scratch(call->c, axes.count, sizeof *shifted);
      for (int k = 0; shifted && k < axes.count; k++)
        shifted[k] = shift(axes.items[k], plan);
      args[i].ints.items = shifted;
    }
  }
}

static int64_t past_batch(int64_t axis, const arrangement *plan) {
  axis += axis < 0 ? plan->rank : 0;
  return axis + (axis >= plan->position);
}

static int64_t past_leading_batch(int64_t axis, const arrangement *plan) {
  return axis + (axis >= 0);
}

void vc_rule_leading_axis(vc_ctx *c, const vc_call *call, vc_batched *out) {
  arrangement plan = {.level = call->level};
  vc_value *args = vc_level_of_rule(call) ? arrange(call, batch, &plan) : NULL;
  shift_axes(call, args, past_leading_batch, &plan);
  call_once(c, call, args, 0, out);
}

void vc_rule_broadcast_leading(vc_ctx *c, const vc_call *call, vc_batched *out) {
  arrangement plan = survey(call);
  plan.position = 0;
  vc_value *args = arrange(call, align, &plan);
  shift_axes(call, args, past_leading_batch, &plan);
  call_once(c, call, args, 0, out);
}

/* A single axis that is None means the flattened lane. Rank 0 has no axis to name either. */
static bool works_on_flat_lanes(const vc_call *call, int rank) {
  bool has_axis = false;
  bool flat = rank == 0;
  for (int i = 0; i < vc_arg_count(call); i++) {
    has_axis = has_axis || is_axis(call, i);
    flat = flat || (is_axis(call, i) && !is_list(call, i) && !vc_has_arg(call, i));
  }
  if (!has_axis)
    vc_fail(call->c, VC_ERROR_BAD_RULE, "this stock rule needs an argument of type Axis");
  return flat;
}

/* Spells out the axes that None, or a reduction's empty list, stands for. */
static void name_all_axes(const vc_call *call, vc_value *args, int rank, bool reduces) {
  static const int64_t all[VC_MAX_RANK] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  for (int i = 0; args && i < vc_arg_count(call); i++) {
    bool is_empty = args[i].kind == VC_VALUE_INTS && args[i].ints.count == 0;
    if (is_axis(call, i) && (args[i].kind == VC_VALUE_NONE || (reduces && is_empty)))
      args[i] = is_list(call, i) ? vc_int_list((vc_ints){all, rank}) : vc_int(0);
  }
}

static int count_axes_before(const vc_call *call, const vc_value *args, int position) {
  int count = 0;
  for (int i = 0; i < vc_arg_count(call); i++) {
    if (!is_axis(call, i))
      continue;
    vc_ints axes = is_list(call, i) ? args[i].ints : (vc_ints){&args[i].integer, 1};
    for (int k = 0; k < axes.count; k++)
      count += axes.items[k] < position;
  }
  return count;
}

static void rule_over_axes(vc_ctx *c, const vc_call *call, bool reduces, vc_batched *out) {
  arrangement plan = survey(call);
  bool flat = works_on_flat_lanes(call, plan.rank);
  if (flat)
    plan = (arrangement){.level = call->level, .rank = 1};
  vc_value *args = arrange(call, flat ? flatten : batch, &plan);
  name_all_axes(call, args, plan.rank, reduces);
  shift_axes(call, args, past_batch, &plan);
  call_once(c, call, args, plan.position, out);
  for (int i = 0; i < call->result_count && !vc_failed(c); i++) {
    vc_ints lane = vc_result_shape(call, i);
    if (flat)
      out[i].value = vc_reshape(c, out[i].value, vc_ints_insert(c, lane, 0, vc_batch_size(call)));
    else if (reduces && lane.count < plan.rank)
      out[i].position -= count_axes_before(call, args, plan.position);
  }
}

void vc_rule_along_axis(vc_ctx *c, const vc_call *call, vc_batched *out) {
  rule_over_axes(c, call, false, out);
}

void vc_rule_reduction(vc_ctx *c, const vc_call *call, vc_batched *out) {
  rule_over_axes(c, call, true, out);
}

static bool only_first_is_batched(const vc_call *call) {
  for (int i = 1; i < vc_arg_count(call); i++) {
    vc_tensors tensors = vc_tensors_in(&call->logical_args[i]);
    for (int k = 0; k < tensors.count; k++)
      if (vc_is_batched(vc_unwrap_batched(call->level, tensors.items[k])))
        return false;
  }
  return true;
}

void vc_rule_fold_batch(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched first = vc_batched_arg(call, 0);
  vc_value *args = vc_copy_args(c, call);
  if (!args)
    return;
  if (!only_first_is_batched(call)) {
    vc_rule_fallback(c, call, out);
    return;
  }
  args[0].tensor = vc_fold_into(c, first, 0);
  call_once(c, call, args, 0, out);
  for (int i = 0; i < call->result_count; i++) {
    vc_ints shape = vc_ints_insert(c, vc_result_shape(call, i), 0, vc_batch_size(call));
    out[i].value = vc_reshape(c, out[i].value, shape);
  }
}
