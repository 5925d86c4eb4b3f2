/* The loop that stands in for a missing rule, and its switch. */
#include <vmapcheck/vmap.h>

#include "dispatch/names.h"
#include "tensor/context.h"
#include "vmap/lanes.h"

/* A list in scratch memory, latest first. Each scope restores the head that it began with. */
struct vc_fallback_switch {
  const vc_entry *entry; /* NULL for all ops */
  bool enabled;
  const struct vc_fallback_switch *earlier;
};

void vc_set_fallback(vc_ctx *c, const char *op, bool enabled) {
  const vc_entry *entry = op ? vc_find_entry(c, op) : NULL;
  struct vc_fallback_switch *latest = op && !entry ? NULL : vc_scratch(c, 1, sizeof *latest);
  if (!latest)
    return;
  *latest = (struct vc_fallback_switch){entry, enabled, c->fallback};
  c->fallback = latest;
}

static bool is_enabled(const vc_ctx *c, const vc_entry *entry) {
  for (const struct vc_fallback_switch *setting = c->fallback; setting; setting = setting->earlier)
    if (!setting->entry || setting->entry == entry)
      return setting->enabled;
  return true;
}

int64_t vc_fallback_uses(vc_ctx *c, const char *op) {
  if (!op)
    return c->registry->fallback_uses;
  const vc_entry *entry = vc_find_entry(c, op);
  return entry ? entry->fallback_uses : 0;
}

static const vc_parameter *parameter_of(const vc_call *call, int result) {
  return vc_result_parameter(&call->entry->signature, result);
}

static void run_lane(vc_ctx *c, const vc_call *call, int64_t lane, vc_batched *out) {
  vc_tensors results = vc_apply_to_lane(call, lane);
  for (int i = 0; i < results.count && !vc_failed(c); i++)
    if (!parameter_of(call, i)->written)
      vc_collect_lanes(c, &out[i].value, vc_batch_size(call),
                       (vc_batched){results.items[i], VC_UNBATCHED}, lane);
}

static vc_batched finish_result(vc_ctx *c, const vc_call *call, int index, vc_tensor *collected) {
  const vc_parameter *result = parameter_of(call, index);
  if (result->written)
    return vc_batched_arg(call, result->alias_of);
  if (!collected)
    collected = vc_empty(c, vc_result_dtype(call, index),
                         vc_ints_insert(c, vc_result_shape(call, index), 0, 0));
  if (result->alias_of >= 0 && !(call->entry->op.flags & VC_OP_MAY_COPY) && !vc_failed(c))
    vc_innermost(collected)->storage->copied_view_of = call->entry->signature.name;
  return (vc_batched){collected, 0};
}

void vc_rule_fallback(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_entry *entry = call->entry;
  if (!is_enabled(c, entry)) {
    vc_fail(c, VC_ERROR_NO_RULE, "it has no batching rule%s, and the fallback is off",
            entry->op.rule ? " for these in-dims" : "");
    return;
  }
  entry->fallback_uses++;
  c->registry->fallback_uses++;
  for (int i = 0; i < call->result_count; i++)
    out[i].value = NULL;
  for (int64_t lane = 0; lane < vc_batch_size(call) && !vc_failed(c); lane++) {
    vc_scope_begin(c);
    run_lane(c, call, lane, out);
    vc_scope_end(c);
  }
  for (int i = 0; i < call->result_count && !vc_failed(c); i++)
    out[i] = finish_result(c, call, i, out[i].value);
}
