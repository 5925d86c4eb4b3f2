/* What can be timed: a function of one lane, and how its inputs are batched. */
#ifndef VC_BENCH_PROBLEM_H
#define VC_BENCH_PROBLEM_H

#include "verify/case/subject.h"
#include <vmapcheck/vmap.h>

enum { VC_MAX_OUTPUTS = 256 };

/* It sets as many of VC_MAX_OUTPUTS outputs as it has, and leaves the rest alone. */
typedef void vc_lane_fn(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user);

typedef struct {
  vc_input lane;
  int in_dim; /* from 0, or VC_UNBATCHED */
  int level;  /* the vmap that batches it, from the outermost */
} vc_problem_input;

/* The least that one lane has to do. */
typedef struct {
  double flops;
  double unread; /* the share of the first input that lies in cache lines which it may not need */
} vc_lane_work;

typedef struct {
  vc_lane_fn *run;
  vc_lane_fn *run_to_compare; /* the same, with results that are not unique made so */
  void *user;
  const vc_lane_work *work; /* NULL if it is not known */
  int level_count;          /* each level has the same batch size */
  bool is_prepared;         /* the rules run as a prepared function */
  int input_count;
  vc_problem_input inputs[VC_MAX_INPUTS];
} vc_problem;

/* Row-major tensors for `batch` lanes, the same at every call. Floats without a domain are standard
 * normal. */
void vc_make_problem_inputs(vc_ctx *c, const vc_problem *problem, int64_t batch, vc_tensor **in);

#endif
