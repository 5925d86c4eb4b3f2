/* What `bench` is asked to time: a workload, a call of an op, or a program. */
#ifndef VC_BENCH_TARGET_H
#define VC_BENCH_TARGET_H

#include "bench/workloads.h"
#include "dispatch/registry.h"
#include "trace/program.h"

/* One of `workload`, `op` and `program` is set. */
typedef struct {
  const char *name;
  const vc_workload *workload;
  vc_entry *op;
  vc_program *program;
  const char *sample;      /* the op's arguments; NULL for its first valid sample */
  const int *in_dims;      /* from 0; for an op, NULL batches each tensor at 0 */
  bool batches_only_first; /* of the op's tensors */
  bool is_grown;           /* the op's sample is, to a size at which the work outweighs the calls */
} vc_target;

typedef struct {
  vc_target *items;
  int count;
} vc_targets;

enum { VC_MOST_SHARINGS = 16 };

/* Lists the op's grown sample with each choice of shared tensors, beginning with none, and gives
 * how many that is. Of more than three tensors, only one at a time is shared, or batched. They last
 * to the end of the scope. */
int vc_grown_targets(vc_ctx *c, const vc_target *op, bool f64, vc_target *grown);

/* An empty list, with room for every workload and op and for so many more, that lasts to the end of
 * the scope. */
vc_targets vc_room_for_targets(vc_ctx *c, int more);

/* Adds those that the pattern names and the list lacks. A pattern that fits a workload names no op,
 * and one that fits nothing is an error. `OP(SAMPLE)` is one call of an op. */
void vc_add_targets(vc_ctx *c, vc_targets *targets, const char *pattern);
/* The same, with no workloads. */
void vc_add_op_targets(vc_ctx *c, vc_targets *targets, const char *pattern);

#endif
