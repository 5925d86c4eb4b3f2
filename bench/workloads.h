/* The standard workloads. */
#ifndef VC_BENCH_WORKLOADS_H
#define VC_BENCH_WORKLOADS_H

#include "bench/problem.h"

enum { VC_WORKLOAD_COUNT = 21, VC_WORKLOAD_INPUTS = 4, VC_WORKLOAD_RANK = 4 };

/* An f32 tensor, or an i64 one if it holds indices. */
typedef struct {
  int64_t lane_shape[VC_WORKLOAD_RANK]; /* up to the first 0 */
  int in_dim;
  int level;
  vc_domain domain;
} vc_workload_input;

typedef struct {
  const char *name;
  vc_lane_fn *run;
  int64_t batch;                                /* the standard size */
  vc_workload_input inputs[VC_WORKLOAD_INPUTS]; /* up to the first without a shape */
  vc_lane_work work;
} vc_workload;

extern const vc_workload vc_workloads[VC_WORKLOAD_COUNT];

void vc_workload_problem(const vc_workload *workload, vc_problem *problem);

#endif
