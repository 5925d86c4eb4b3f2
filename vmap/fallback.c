/* The rule of an op that has none, and its switch. */
#include <vmapcheck/vmap.h>

#include "dispatch/names.h"
#include "tensor/context.h"
#include "vmap/loop.h"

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

bool vc_use_fallback(vc_ctx *c, vc_entry *entry) {
  if (!is_enabled(c, entry)) {
    c->lacking_rule = entry->signature.name;
    vc_fail(c, VC_ERROR_NO_RULE, "it has no batching rule%s, and the fallback is off",
            entry->op.rule ? " for these in-dims" : "");
    return false;
  }
  entry->fallback_uses++;
  c->registry->fallback_uses++;
  return true;
}

void vc_rule_fallback(vc_ctx *c, const vc_call *call, vc_batched *out) {
  const vc_batch_level *level = vc_level_of_rule(call);
  if (!level || !vc_use_fallback(c, call->entry))
    return;
  vc_looped logical = vc_in_no_loops(call, call->logical_args);
  vc_tensors results = vc_loop_over_level(level, &logical);
  for (int i = 0; i < results.count; i++) {
    const vc_parameter *result = vc_result_parameter(&call->entry->signature, i);
    out[i] = result->written ? vc_batched_arg(call, result->alias_of)
                             : (vc_batched){results.items[i], 0};
  }
}
