#include "bench/target.h"

#include <fnmatch.h>
#include <string.h>

#include "base/nearest.h"
#include "dispatch/names.h"
#include "tensor/context.h"

/* Gives true, for "the pattern has found something". */
static bool add_once(vc_targets *targets, vc_target target) {
  for (int i = 0; i < targets->count; i++)
    if (targets->items[i].workload == target.workload && targets->items[i].op == target.op &&
        !targets->items[i].sample)
      return true;
  targets->items[targets->count++] = target;
  return true;
}

static void fail_unknown(vc_ctx *c, const char *pattern) {
  vc_nearest nearest = {.wanted = pattern};
  for (int i = 0; i < VC_WORKLOAD_COUNT; i++)
    vc_nearest_offer(&nearest, vc_workloads[i].name, vc_workloads[i].name);
  vc_offer_op_names(c->registry, &nearest);
  vc_fail(c, VC_ERROR_ARGUMENT, "unknown op or workload '%.200s'%s", pattern,
          vc_spell_nearest(&nearest).text);
}

vc_targets vc_room_for_targets(vc_ctx *c, int more) {
  int64_t room = (int64_t)VC_WORKLOAD_COUNT + c->registry->count + more;
  return (vc_targets){vc_scratch(c, room, sizeof(vc_target)), 0};
}

static void add_call(vc_ctx *c, vc_targets *targets, const char *call) {
  size_t length = strlen(call), name_length = strcspn(call, "(");
  char *name = vc_allocated(c, vc_arena_string(&c->scratch, call, length));
  if (call[length - 1] != ')')
    vc_fail(c, VC_ERROR_ARGUMENT, "the call '%.200s' does not end in ')'", call);
  if (vc_failed(c))
    return;
  name[name_length] = name[length - 1] = '\0';
  targets->items[targets->count++] =
      (vc_target){call, .op = vc_find_entry(c, name), .sample = name + name_length + 1};
}

void vc_add_op_targets(vc_ctx *c, vc_targets *targets, const char *pattern) {
  if (vc_failed(c))
    return;
  if (strchr(pattern, '(')) {
    add_call(c, targets, pattern);
    return;
  }
  bool has_op = false;
  for (int i = 0; i < c->registry->count; i++) {
    vc_entry *entry = c->registry->entries[i];
    if (vc_entry_matches(entry, pattern))
      has_op = add_once(targets, (vc_target){entry->signature.name, .op = entry});
  }
  if (!has_op && !vc_refuse_foreign(c, pattern))
    fail_unknown(c, pattern);
}

void vc_add_targets(vc_ctx *c, vc_targets *targets, const char *pattern) {
  bool has_workload = false;
  for (const vc_workload *w = vc_workloads; w < vc_workloads + VC_WORKLOAD_COUNT; w++)
    if (!vc_failed(c) && fnmatch(pattern, w->name, 0) == 0)
      has_workload = add_once(targets, (vc_target){w->name, .workload = w});
  if (!has_workload)
    vc_add_op_targets(c, targets, pattern);
}
