/* Holding a batch's results against those of its loop, by the engine's comparison. */
#ifndef VC_BENCH_CHECK_H
#define VC_BENCH_CHECK_H

#include "bench/methods.h"

/* Prepares the plan, and checks the rule, and the fallback if that will be timed. The row's status
 * stays VC_BENCH_TIMED only if they agree with the loop. It leaves no error on the context. */
void vc_check_methods(vc_ctx *c, vc_batch_plan *plan, vc_bench_row *row);

/* Checks the results in the folder that the row is to be `compared` with, and gives the row its
 * status. It fails if they cannot be read or the loop cannot run. */
void vc_check_saved(vc_ctx *c, const vc_batch_plan *plan, vc_bench_row *row);

#endif
