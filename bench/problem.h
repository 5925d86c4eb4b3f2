/* What can be timed: a function of one lane, and how its inputs are batched. */
#ifndef VC_BENCH_PROBLEM_H
#define VC_BENCH_PROBLEM_H

#include <vmapcheck/vmap.h>

#include "base/text.h"
#include "bench/target.h"
#include "subjects/op/subject.h"

enum { VC_MAX_OUTPUTS = 256 };

/* It points into itself, so it stays where it was opened. It is to be closed even if opening has
 * failed. */
typedef struct {
  vc_lane_fn *run;
  vc_lane_fn *run_to_compare; /* the same, with results that are not unique made so */
  void *user;
  const vc_lane_work *work; /* NULL if it is not known */
  int level_count;          /* each level has the same batch size */
  bool is_prepared;         /* the rules run as a prepared function */
  /* For each input: its in-dim, from 0 or VC_UNBATCHED, and the level that batches it. */
  int in_dims[VC_MAX_INPUTS];
  int levels[VC_MAX_INPUTS];

  /* The function as the engine sees it. The host is never opened, since that would bring guards and
   * a probe into the times. */
  vc_sample sample;
  vc_op_subject subject;
  vc_op_host host;
} vc_problem;

void vc_open_workload(vc_ctx *c, const vc_workload *workload, bool f64, vc_problem *problem);

/* `in_dims` are counted from 0. It fails if the program has too many parameters or results. */
void vc_open_program(vc_ctx *c, const vc_program *program, const int *in_dims, vc_problem *problem);

/* Gives NULL, or why there is nothing to time. It runs nothing of the op's. */
const char *vc_open_op(vc_ctx *c, const vc_target *target, bool f64, vc_problem *problem);

/* growth.c: lengthens the extents of an op's sample, as far as the plain call takes them. */
void vc_grow_problem(vc_ctx *c, vc_problem *problem);

/* The types of its inputs, with B for each batch axis. */
void vc_put_batch_types(vc_writer *writer, const vc_problem *problem);

void vc_close_problem(vc_problem *problem);

/* Row-major tensors for `batch` lanes, the same at every call. Floats without a domain are standard
 * normal. */
void vc_make_problem_inputs(vc_ctx *c, const vc_problem *problem, int64_t batch, vc_tensor **in);

#endif
