/* The least time in which this machine could run a problem. */
#ifndef VC_BENCH_LIMIT_H
#define VC_BENCH_LIMIT_H

#include "bench/methods.h"

/* For a problem whose work is known. It spends about `seconds` on measuring the machine, with the
 * context's threads and instruction set. */
vc_limit vc_find_limit(vc_ctx *c, const vc_batch_plan *plan, double seconds);

#endif
