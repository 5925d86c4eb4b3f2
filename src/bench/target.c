#include "bench/target.h"

#include <fnmatch.h>
#include <string.h>

#include "base/nearest.h"
#include "bench/measure.h"
#include "bench/op.h"
#include "dispatch/names.h"
#include "tensor/context.h"

static void add_once(vc_targets *targets, vc_target target) {
  for (int i = 0; i < targets->count; i++)
    if (targets->items[i].workload == target.workload && targets->items[i].op == target.op)
      return;
  targets->items[targets->count++] = target;
}

static bool add_workloads(vc_targets *targets, const char *pattern) {
  bool found = false;
  for (const vc_workload *w = vc_workloads; w < vc_workloads + VC_WORKLOAD_COUNT; w++) {
    if (fnmatch(pattern, w->name, 0) == 0) {
      add_once(targets, (vc_target){w->name, .workload = w});
      found = true;
    }
  }
  return found;
}

static bool add_ops(vc_targets *targets, const vc_registry *registry, const char *pattern) {
  bool found = false;
  for (int i = 0; i < registry->count; i++) {
    vc_entry *entry = registry->entries[i];
    if (vc_entry_matches(entry, pattern)) {
      add_once(targets, (vc_target){entry->signature.name, .op = entry});
      found = true;
    }
  }
  return found;
}

static void fail_unknown(vc_ctx *c, const char *pattern) {
  if (strcmp(pattern, "per_sample_grad") == 0) {
    vc_fail(c, VC_ERROR_ARGUMENT,
            "the workload per_sample_grad needs derivatives, which the runtime does not have");
    return;
  }
  vc_nearest nearest = {.wanted = pattern};
  for (int i = 0; i < VC_WORKLOAD_COUNT; i++)
    vc_nearest_offer(&nearest, vc_workloads[i].name, vc_workloads[i].name);
  vc_offer_op_names(c->registry, &nearest);
  char hint[VC_MESSAGE_SIZE];
  vc_writer writer = VC_WRITER(hint);
  vc_put_nearest(&writer, &nearest);
  vc_fail(c, VC_ERROR_ARGUMENT, "unknown op or workload '%.200s'%s", pattern, hint);
}

vc_targets vc_choose_targets(vc_ctx *c, char *const *patterns, int pattern_count) {
  vc_targets targets = {vc_scratch(c, VC_WORKLOAD_COUNT + c->registry->count, sizeof(vc_target)),
                        0};
  if (!targets.items)
    return targets;
  if (pattern_count == 0)
    add_workloads(&targets, "*");
  for (int i = 0; i < pattern_count; i++)
    if (!add_workloads(&targets, patterns[i]) && !add_ops(&targets, c->registry, patterns[i]))
      fail_unknown(c, patterns[i]);
  return targets;
}

void vc_measure_target(vc_ctx *c, const vc_target *target, double seconds, vc_bench_row *row) {
  if (target->op) {
    vc_measure_op(c, target->op, seconds, row);
    return;
  }
  vc_problem problem;
  vc_workload_problem(target->workload, &problem);
  vc_measure(c, &problem, seconds, row);
}
