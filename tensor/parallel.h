/* Sharing a loop between threads. */
#ifndef VC_TENSOR_PARALLEL_H
#define VC_TENSOR_PARALLEL_H

#include <vmapcheck/context.h>

/* How many threads to give `work`, where `threshold` is the least that pays for two. */
int vc_threads_for(const vc_ctx *c, int64_t work, int64_t threshold);

/* Does the items from `begin` up to `end`. It must not touch the context: obtain scratch memory
 * beforehand, a part for each `thread`, and report errors afterwards. */
typedef void vc_range_fn(int64_t begin, int64_t end, int thread, void *user);

/* Splits `count` items into at most `threads` ranges, each beginning at a multiple of `grain`. */
void vc_parallel_for(int threads, int64_t count, int64_t grain, vc_range_fn *range, void *user);

#endif
