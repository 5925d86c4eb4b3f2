#include "vmap/lanes.h"

#include <inttypes.h>

#include <vmapcheck/ops.h>

#include "base/array.h"
#include "tensor/context.h"

/* The fallback is made of these ops, so they cannot take it. Returns the policy to restore. */
static vc_rule_policy use_rules(vc_ctx *c) {
  vc_rule_policy policy = c->rules;
  c->rules = VC_RULES_AS_WRITTEN;
  return policy;
}

vc_tensor *vc_take_lane(vc_ctx *c, vc_batched tensor, int64_t lane) {
  if (!vc_is_batched(tensor))
    return tensor.value;
  vc_rule_policy policy = use_rules(c);
  vc_tensor *taken = vc_select(c, tensor.value, tensor.position, lane);
  c->rules = policy;
  return taken;
}

typedef struct {
  const vc_call *call;
  int64_t lane;
} lane_choice;

/* Writes go to a copy. */
static vc_tensor *spare_lane(vc_ctx *c, vc_tensor *logical, int argument, const void *user) {
  const lane_choice *choice = user;
  vc_tensor *lane = vc_take_lane(c, vc_unwrap_batched(choice->call->level, logical), choice->lane);
  return choice->call->entry->signature.arguments[argument].written ? vc_clone(c, lane) : lane;
}

static int levels_from(const vc_level *level) {
  int count = 0;
  for (; level; level = level->outer)
    count += level->transform == &vc_batching_transform;
  return count;
}

bool vc_name_failing_lane(const vc_call *call) {
  vc_ctx *c = call->c;
  const vc_batch_level *level = vc_level_of_rule(call);
  bool named_op = c->error_names_op;
  vc_error original = vc_take_error(c);
  int64_t lane = 0;
  for (; lane < level->size; lane++) {
    vc_scope_begin(c);
    vc_reapply(c, call,
               vc_map_tensors(call, call->logical_args, spare_lane, &(lane_choice){call, lane}));
    vc_scope_end(c);
    if (vc_failed(c))
      break;
  }
  if (c->error.kind != VC_ERROR_DATA) {
    c->error = original;
    c->error_names_op = named_op;
    return false;
  }
  vc_extend_error(c, ", in lane %" PRId64, level->first_lane + lane);
  if (levels_from(c->level) > 1)
    vc_extend_error(c, " of vmap level %d", levels_from(&level->base));
  return true;
}

vc_tensor *vc_take_lanes(vc_ctx *c, vc_batched tensor, int64_t begin, int64_t end) {
  vc_rule_policy policy = use_rules(c);
  vc_tensor *lanes = vc_slice(c, tensor.value, tensor.position, begin, end, 1);
  c->rules = policy;
  return lanes;
}

/* No level has to see what is done to a plain tensor, so its view needs no op. */
static vc_tensor *place_plainly(vc_ctx *c, vc_batched tensor, int position, int64_t size) {
  vc_tensor *view = vc_alias(c, tensor.value);
  if (vc_failed(c))
    return view;
  if (vc_is_batched(tensor))
    vc_array_move_axis(&view->array, tensor.position, position);
  else
    vc_array_insert_axis(&view->array, position, size, 0);
  return view;
}

static bool can_place_plainly(vc_batched tensor, int position, int64_t size) {
  const vc_array *array = &tensor.value->array;
  if (!tensor.value->storage || position < 0)
    return false;
  if (vc_is_batched(tensor))
    return position < array->rank && tensor.position >= 0 && tensor.position < array->rank;
  int64_t count;
  return position <= array->rank && array->rank < VC_MAX_RANK &&
         !__builtin_mul_overflow(vc_array_count(array), size, &count) && count > 0 &&
         count <= VC_MAX_ELEMENTS;
}

vc_tensor *vc_place_batch(vc_ctx *c, vc_batched tensor, int position, int64_t size) {
  if (tensor.position == position)
    return tensor.value;
  if (!c->stage && can_place_plainly(tensor, position, size))
    return place_plainly(c, tensor, position, size);
  vc_rule_policy policy = use_rules(c);
  vc_tensor *placed;
  if (vc_is_batched(tensor)) {
    placed = vc_movedim(c, tensor.value, tensor.position, position);
  } else {
    placed = vc_unsqueeze(c, tensor.value, position);
    int axis = position < 0 ? position + vc_rank(placed) : position;
    placed = vc_expand(c, placed, vc_ints_replace(c, vc_shape(placed), axis, size));
  }
  c->rules = policy;
  return placed;
}

/* Room for `size` lanes like those of `part`, batched at the same outer levels. */
static vc_tensor *room_for(vc_ctx *c, vc_batched part, int64_t size) {
  vc_ints shape = vc_ints_replace(c, vc_shape(part.value), part.position, size);
  if (part.value->level == 0)
    return vc_empty(c, vc_dtype_of(part.value), shape);
  return vc_clone(c, vc_expand(c, vc_take_lanes(c, part, 0, 1), shape));
}

void vc_collect_lanes(vc_ctx *c, vc_tensor **whole, int64_t size, vc_batched part, int64_t begin) {
  vc_rule_policy policy = use_rules(c);
  if (!*whole) {
    vc_batched lanes = vc_is_batched(part) ? part : (vc_batched){vc_unsqueeze(c, part.value, 0), 0};
    *whole = vc_keep(c, room_for(c, lanes, size));
  }
  vc_tensor *place = vc_is_batched(part)
                         ? vc_take_lanes(c, (vc_batched){*whole, part.position}, begin,
                                         begin + vc_extent(part.value, part.position))
                         : vc_select(c, *whole, 0, begin);
  vc_copy_(c, place, part.value);
  c->rules = policy;
}
