/* What `bench` is asked to time: a workload, or an op on its first valid sample. */
#ifndef VC_BENCH_TARGET_H
#define VC_BENCH_TARGET_H

#include "bench/workloads.h"
#include "dispatch/registry.h"
#include "report/bench.h"

/* One of `workload` and `op` is set. */
typedef struct {
  const char *name;
  const vc_workload *workload;
  vc_entry *op;
} vc_target;

typedef struct {
  vc_target *items;
  int count;
} vc_targets;

/* What the patterns name, in their order and each once, or every workload if there are none. A
 * pattern that fits a workload names no op, and one that fits nothing is an error. The list lasts
 * to the end of the scope. */
vc_targets vc_choose_targets(vc_ctx *c, char *const *patterns, int pattern_count);

/* As vc_measure. */
void vc_measure_target(vc_ctx *c, const vc_target *target, double seconds, vc_bench_row *row);

#endif
