/* The .npy files by which another program runs the same batch as a row, and has its results
 * checked. */
#ifndef VC_BENCH_SAVE_H
#define VC_BENCH_SAVE_H

#include "bench/methods.h"

/* Writes the inputs, and the rule's results on them, to the row's `folder`. */
void vc_save_batch(vc_ctx *c, const vc_batch_plan *plan, const vc_bench_row *row);

/* Reads a result of the same name from the folder that the row is to be `compared` with. */
vc_tensor *vc_load_result(vc_ctx *c, const vc_bench_row *row, int index);

#endif
