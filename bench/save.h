/* Writing what a row was timed on, so that another program can run the same. */
#ifndef VC_BENCH_SAVE_H
#define VC_BENCH_SAVE_H

#include "bench/methods.h"

/* Writes the inputs, and the rule's results on them, to the folder that the row asks for. */
void vc_save_batch(vc_ctx *c, const vc_problem *problem, const vc_batch_plan *plan,
                   vc_tensor *const *in, const vc_bench_row *row);

#endif
