#include "vmap/loop.h"

#include <inttypes.h>

#include "base/clock.h"
#include "tensor/context.h"
#include "vmap/lanes.h"

static vc_tensors run(const vc_looped *call);

static const vc_parameter *parameter_of(const vc_looped *call, int result) {
  return vc_result_parameter(&call->entry->signature, result);
}

static vc_looped with_operands(const vc_looped *call, vc_tensor *const *operands, vc_loops loops) {
  vc_looped changed = *call;
  changed.args = vc_with_operands(call->c, &call->entry->signature, call->args, operands);
  changed.operands.items = operands;
  changed.loops = loops;
  return changed;
}

static vc_tensors run_lane(const vc_looped *call, int64_t lane) {
  vc_ctx *c = call->c;
  vc_tensor **operands = vc_scratch(c, call->operands.count, sizeof(vc_tensor *));
  if (!operands)
    return (vc_tensors){NULL, 0};
  for (int i = 0; i < call->operands.count; i++)
    operands[i] = vc_take_lane(
        c, (vc_batched){call->operands.items[i], call->loops.axes[0].in_dims[i]}, lane);
  vc_looped inner =
      with_operands(call, operands, (vc_loops){call->loops.axes + 1, call->loops.depth - 1});
  return run(&inner);
}

static vc_tensor *finish_result(const vc_looped *call, int index, vc_tensor *collected) {
  vc_ctx *c = call->c;
  const vc_parameter *result = parameter_of(call, index);
  if (result->written)
    return call->args[result->alias_of].tensor;
  if (!collected) {
    collected = vc_declare_looped_result(call, index);
    vc_allocate(c, collected);
  }
  if (result->alias_of >= 0 && !(call->entry->op.flags & VC_OP_MAY_COPY) && !vc_failed(c))
    vc_innermost(collected)->storage->copied_view_of = call->entry->signature.name;
  return collected;
}

static void iterate(const vc_looped *call, vc_tensor **out) {
  vc_ctx *c = call->c;
  int64_t size = call->loops.axes[0].size;
  for (int64_t lane = 0; lane < size && !vc_failed(c); lane++) {
    vc_scope_begin(c);
    vc_tensors results = run_lane(call, lane);
    for (int i = 0; i < results.count && !vc_failed(c); i++)
      if (!parameter_of(call, i)->written)
        vc_collect_lanes(c, &out[i], size, (vc_batched){results.items[i], VC_UNBATCHED}, lane);
    vc_scope_end(c);
  }
  for (int i = 0; i < call->lane_results.count && !vc_failed(c); i++)
    out[i] = finish_result(call, i, out[i]);
}

/* Under other vmaps alone the loop is taken apart at once, since a rule may cover their lanes. */
static vc_tensors run(const vc_looped *call) {
  vc_ctx *c = call->c;
  int count = call->lane_results.count;
  if (call->loops.depth == 0)
    return vc_apply_entry(c, call->entry, call->args);
  uint64_t serial = 0;
  for (int i = 0; i < call->operands.count; i++)
    serial = call->operands.items[i]->level > serial ? call->operands.items[i]->level : serial;
  vc_level *level = vc_level_for(c, serial);
  vc_tensor **out = vc_tensor_slots(c, count);
  if (vc_failed(c))
    return (vc_tensors){NULL, 0};
  if (vc_is_only_vmap(level))
    iterate(call, out);
  else
    level->transform->handle_looped(level, call, out);
  return (vc_tensors){out, vc_failed(c) ? 0 : count};
}

/* A loop inside another is charged to the outer one. */
static vc_tensors run_and_charge(const vc_looped *call) {
  call->c->times_fallback = false;
  double start = vc_now();
  vc_tensors results = run(call);
  call->entry->fallback_seconds += vc_now() - start;
  call->c->times_fallback = true;
  return results;
}

vc_tensors vc_loop_over_level(const vc_batch_level *level, const vc_looped *logical) {
  vc_ctx *c = logical->c;
  int count = logical->operands.count;
  vc_tensor **operands = vc_scratch(c, count, sizeof(vc_tensor *));
  int *in_dims = vc_scratch(c, count, sizeof *in_dims);
  vc_loop_axis *axes = vc_scratch(c, logical->loops.depth + 1, sizeof *axes);
  if (vc_failed(c))
    return (vc_tensors){NULL, 0};
  for (int i = 0; i < count; i++) {
    vc_batched physical = vc_unwrap_batched(&level->base, logical->operands.items[i]);
    operands[i] = physical.value;
    in_dims[i] = physical.position;
  }
  axes[0] = (vc_loop_axis){level->size, in_dims};
  for (int i = 0; i < logical->loops.depth; i++)
    axes[i + 1] = logical->loops.axes[i];
  vc_looped physical = with_operands(logical, operands, (vc_loops){axes, logical->loops.depth + 1});
  if (vc_failed(c))
    return (vc_tensors){NULL, 0};
  return c->times_fallback ? run_and_charge(&physical) : run(&physical);
}

void vc_batch_level_loop(vc_level *level, const vc_looped *call, vc_tensor **out) {
  vc_ctx *c = call->c;
  vc_require_batched_writes(c, level, &call->entry->signature, call->args);
  if (vc_failed(c) || !vc_use_fallback(c, call->entry)) {
    vc_blame_loop(call);
    return;
  }
  vc_tensors results = vc_loop_over_level((const vc_batch_level *)level, call);
  for (int i = 0; i < results.count; i++) {
    const vc_parameter *result = parameter_of(call, i);
    out[i] = result->written ? call->args[result->alias_of].tensor
                             : vc_wrap_batched(c, level, (vc_batched){results.items[i], 0});
  }
}

static void take_loop_axis(vc_ctx *c, const vc_loop_axis *axis, int operand, vc_ints *shape) {
  int dim = axis->in_dims[operand];
  if (dim == VC_UNBATCHED)
    return;
  if (dim >= 0 && dim < shape->count && shape->items[dim] == axis->size)
    *shape = vc_ints_remove(c, *shape, dim);
  else
    vc_fail(c, VC_ERROR_ARGUMENT,
            "a loop of size %" PRId64 " needs that extent at axis %d of operand %d, which is %s",
            axis->size, dim, operand, vc_spell_ints(*shape).text);
}

static void require_separate_writes(const vc_looped *call, const vc_loop_axis *axis) {
  const vc_signature *signature = &call->entry->signature;
  const int *dim = axis->in_dims;
  for (int i = 0; i < signature->argument_count; i++) {
    vc_tensors tensors = vc_tensors_in(&call->args[i]);
    for (int k = 0; k < tensors.count; k++)
      if (tensors.items[k] && *dim++ == VC_UNBATCHED && signature->arguments[i].written)
        vc_fail(call->c, VC_ERROR_ARGUMENT, "every lane of the loop would write to the same `%s`",
                signature->arguments[i].name);
  }
}

static vc_tensors infer_lane(const vc_looped *call) {
  vc_ctx *c = call->c;
  const vc_loop_axis *axes = call->loops.axes;
  for (int k = 0; k < call->loops.depth; k++) {
    if (axes[k].size < 0)
      vc_fail(c, VC_ERROR_ARGUMENT, "a loop's size cannot be negative");
    require_separate_writes(call, &axes[k]);
  }
  vc_tensor **lanes = vc_tensor_slots(c, call->operands.count);
  for (int i = 0; i < call->operands.count && !vc_failed(c); i++) {
    vc_ints shape = vc_shape(call->operands.items[i]);
    vc_require_live(c, call->operands.items[i], "an operand");
    for (int k = 0; k < call->loops.depth; k++)
      take_loop_axis(c, &axes[k], i, &shape);
    lanes[i] = vc_declare(c, vc_dtype_of(call->operands.items[i]), shape);
  }
  const vc_signature *signature = &call->entry->signature;
  return vc_infer_results(c, call->entry, vc_with_operands(c, signature, call->args, lanes));
}

vc_tensors vc_apply_looped(vc_ctx *c, vc_entry *entry, const vc_value *args, vc_loops loops) {
  if (loops.depth == 0)
    return vc_apply_entry(c, entry, args);
  vc_looped call = {c, entry, args, vc_operands_of(c, &entry->signature, args), loops, {NULL, 0}};
  call.lane_results = infer_lane(&call);
  if (!c->shapes_only)
    return run(&call);
  vc_tensor **out = vc_tensor_slots(c, call.lane_results.count);
  for (int i = 0; i < call.lane_results.count && !vc_failed(c); i++)
    out[i] = vc_declare_looped_result(&call, i);
  return (vc_tensors){out, vc_failed(c) ? 0 : call.lane_results.count};
}
