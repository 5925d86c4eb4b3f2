/* Running a batch of products: choosing a kernel, and sharing the work between threads. */
#ifndef VC_OPS_LINALG_MULTIPLY_H
#define VC_OPS_LINALG_MULTIPLY_H

#include <vmapcheck/context.h>

#include "ops/linalg/batch.h"

/* How many threads to give `count` products of the shape in `run`. */
int vc_threads_for_products(const vc_ctx *c, const vc_matrix_run *run, int64_t count);

/* Sets each out to a @ b. The depth is not 0. The batch is rearranged on the way. */
void vc_multiply_batch(const vc_ctx *c, vc_matrix_batch *batch);

#endif
