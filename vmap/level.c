#include "vmap/level.h"

#include "base/array.h"
#include "tensor/context.h"
#include "vmap/batch_axis.h"
#include "vmap/lanes.h"
#include "vmap/loop.h"

const vc_batch_level *vc_level_of_rule(const vc_call *call) {
  if (!call->level)
    vc_fail(call->c, VC_ERROR_BAD_RULE, "only a rule can ask about the batch");
  return (const vc_batch_level *)call->level;
}

vc_tensor *vc_wrap_batched(vc_ctx *c, const vc_level *level, vc_batched physical) {
  if (!vc_is_batched(physical))
    return physical.value;
  return vc_wrap(c, level->serial, physical.value, physical.position);
}

vc_batched vc_unwrap_batched(const vc_level *level, vc_tensor *tensor) {
  if (tensor && tensor->level == level->serial)
    return (vc_batched){tensor->inner, tensor->position};
  return (vc_batched){tensor, VC_UNBATCHED};
}

static vc_tensor *physical_tensor(vc_ctx *c, vc_tensor *tensor, int argument, const void *level) {
  return vc_unwrap_batched(level, tensor).value;
}

void vc_require_batched_writes(vc_ctx *c, const vc_level *level, const vc_signature *signature,
                               const vc_value *args) {
  for (int i = 0; i < signature->argument_count; i++) {
    vc_tensors tensors = vc_tensors_in(&args[i]);
    for (int k = 0; signature->arguments[i].written && k < tensors.count; k++)
      if (tensors.items[k] && tensors.items[k]->level != level->serial)
        vc_fail(c, VC_ERROR_UNBATCHABLE,
                "it cannot be batched: every lane would write to the same `%s`, which is unbatched",
                signature->arguments[i].name);
  }
}

static void require_batchable(vc_ctx *c, const vc_level *level, const vc_call *call) {
  if (call->data_dependent)
    vc_fail(c, VC_ERROR_UNBATCHABLE,
            "it cannot be batched: the shape of its result depends on the values, and so may "
            "differ from lane to lane");
  vc_require_batched_writes(c, level, &call->entry->signature, call->args);
}

static bool has_declared_type(const vc_batch_level *level, vc_batched result,
                              const vc_array *declared) {
  const vc_array *array = &result.value->array;
  return array->dtype == declared->dtype &&
         vc_is_batch_of(array, vc_array_shape(declared), result.position, level->size);
}

static void check_rule_result(const vc_batch_level *level, const vc_call *call, int index,
                              vc_batched result) {
  vc_ctx *c = call->c;
  if (!vc_require_result(c, result.value, index, "rule"))
    return;
  const vc_array *array = &result.value->array;
  const vc_array *declared = &call->results[index]->array;
  if (result.value->level >= level->base.serial)
    vc_fail(c, VC_ERROR_BAD_RULE, "the rule's result %d is no physical tensor", index);
  else if (vc_is_batched(result) && (result.position < 0 || result.position >= array->rank))
    vc_fail(c, VC_ERROR_BAD_RULE,
            "the rule returned %s as result %d with the batch at position %d, which it lacks",
            vc_spell_type(array).text, index, result.position);
  else if (!c->probe && !has_declared_type(level, result, declared))
    vc_fail(
        c, VC_ERROR_BAD_RULE,
        "the rule returned %s as result %d, %s, but a lane should be %s; run `vmapcheck verify`",
        vc_spell_type(array).text, index, vc_is_batched(result) ? "batched" : "unbatched",
        vc_spell_type(declared).text);
}

static void observe(const vc_call *call, const vc_batched *results) {
  const vc_rule_probe *probe = call->c->probe;
  if (probe && probe->observe && !vc_failed(call->c))
    probe->observe(call, results, probe->user);
}

static void run_rule(const vc_batch_level *level, const vc_call *call, vc_rule_fn *rule,
                     vc_tensor **out) {
  vc_ctx *c = call->c;
  vc_batched *results = vc_take_scratch(c, call->result_count, sizeof *results);
  if (!results || vc_failed(c))
    return;
  for (int i = 0; i < call->result_count; i++)
    results[i] = (vc_batched){NULL, VC_UNBATCHED};
  const vc_call *enclosing = c->rule_call;
  vc_scope *frame = c->scope;
  c->rule_call = call;
  observe(call, NULL);
  rule(c, call, results);
  vc_frame_settle(c, frame, VC_ERROR_BAD_RULE);
  c->rule_call = enclosing;
  for (int i = 0; i < call->result_count; i++)
    check_rule_result(level, call, i, results[i]);
  observe(call, results);
  for (int i = 0; i < call->result_count && !vc_failed(c); i++)
    out[i] = vc_wrap_batched(c, &level->base, results[i]);
}

vc_rule_fn *vc_rule_for(const vc_call *call) {
  const vc_entry *entry = call->entry;
  vc_rule_policy policy = call->c->rules;
  if (policy == VC_RULES_IGNORED)
    return NULL;
  return !entry->op.rule && policy == VC_RULES_AS_WRITTEN ? entry->withheld_rule : entry->op.rule;
}

static void handle(vc_level *level, const vc_call *call, vc_tensor **out) {
  vc_ctx *c = call->c;
  vc_entry *entry = call->entry;
  vc_rule_fn *rule = vc_rule_for(call);
  if (!rule && entry->op.decompose && c->rules != VC_RULES_IGNORED) {
    vc_run_decomposition(call, out);
    return;
  }
  require_batchable(c, level, call);
  vc_call physical = *call;
  physical.level = level;
  physical.logical_args = call->args;
  physical.args = vc_map_tensors(call, call->args, physical_tensor, level);
  entry->rule_uses += rule && rule == entry->op.rule;
  run_rule((const vc_batch_level *)level, &physical, rule ? rule : vc_rule_fallback, out);
  if (vc_failed(c) && !(c->error.kind == VC_ERROR_DATA && vc_name_failing_lane(&physical)))
    vc_blame(call, rule ? "the rule of" : "the fallback of");
}

const vc_transform vc_batching_transform = {handle, vc_batch_level_loop};

bool vc_is_only_vmap(const vc_level *level) {
  while (level && level->transform == &vc_batching_transform)
    level = level->outer;
  return !level;
}
