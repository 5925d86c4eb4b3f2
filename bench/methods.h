/* The three ways to run a problem on a batch, and what is done with a batch beside timing it. */
#ifndef VC_BENCH_METHODS_H
#define VC_BENCH_METHODS_H

#include <vmapcheck/prepared.h>

#include "bench/problem.h"
#include "verify/report/bench.h"

typedef struct {
  vc_dtype dtype;
  vc_ints shape; /* with the batch axes in front */
  int updated;   /* the input that it is, if the function works in place; otherwise -1 */
} vc_batch_output;

/* What the author of a loop, or of a call to vmap, knows before it runs. */
typedef struct {
  const vc_problem *problem;
  vc_tensor *in[VC_MAX_INPUTS];
  vc_function function;
  int64_t size;
  int in_dims[VC_MAX_LEVELS][VC_MAX_INPUTS];
  vc_batch_output outputs[VC_MAX_OUTPUTS];
  vc_prepared *prepared; /* optional, for VC_BY_RULE */
} vc_batch_plan;

/* Learns the outputs by running the first lane of `in`, which it leaves as it is. The plan lasts to
 * the end of the scope. */
void vc_plan_batch(vc_ctx *c, const vc_problem *problem, int64_t size, vc_tensor *const *in,
                   vc_batch_plan *plan);

/* Sets the plan's `prepared`, which the caller frees, if the problem is to run so. */
void vc_prepare_batch(vc_ctx *c, vc_batch_plan *plan);

/* `out` has room for VC_MAX_OUTPUTS. */
void vc_run_batch(vc_ctx *c, const vc_batch_plan *plan, vc_method method, vc_tensor *const *in,
                  vc_tensor **out);

/* The same inputs, with a copy of each that the function writes to. */
void vc_spare_inputs(vc_ctx *c, const vc_problem *problem, vc_tensor *const *in,
                     vc_tensor **spared);

/* check.c: prepares the plan, and checks the rule, and the fallback if that will be timed. The
 * row's status stays VC_BENCH_TIMED only if they agree with the loop. It leaves no error. */
void vc_check_methods(vc_ctx *c, vc_batch_plan *plan, vc_bench_row *row);
/* Writes the inputs, and the rule's results on them, to the row's `folder` as .npy files. */
void vc_save_batch(vc_ctx *c, const vc_batch_plan *plan, const vc_bench_row *row);
/* Checks another program's results on those inputs, in the folder that the row is to be `compared`
 * with, and gives the row its status. It fails if they cannot be read or the loop cannot run. */
void vc_check_saved(vc_ctx *c, const vc_batch_plan *plan, vc_bench_row *row);

/* limit.c: for a problem whose work is known. It spends about `seconds` on measuring the machine,
 * with the context's threads and instruction set. */
vc_limit vc_find_limit(vc_ctx *c, const vc_batch_plan *plan, double seconds);

#endif
