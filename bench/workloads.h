/* The standard workloads. */
#ifndef VC_BENCH_WORKLOADS_H
#define VC_BENCH_WORKLOADS_H

#include <vmapcheck/vmap.h>

#include "base/domain.h"

enum {
  VC_WORKLOAD_COUNT = 21,
  VC_WORKLOAD_INPUTS = 4,
  VC_WORKLOAD_OUTPUTS = 2,
  VC_WORKLOAD_RANK = 4
};

/* It sets as many outputs as it has, and leaves the rest alone. */
typedef void vc_lane_fn(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user);

/* The least that one lane has to do. */
typedef struct {
  double flops;
  double unread; /* the share of the first input that lies in cache lines which it may not need */
} vc_lane_work;

/* A float tensor, or an i64 one if it holds indices. */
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

#endif
