/* Timing one op, on its first valid sample with every tensor, or only the first, batched at 0. */
#ifndef VC_BENCH_OP_H
#define VC_BENCH_OP_H

#include "dispatch/registry.h"
#include "verify/report/bench.h"

/* As vc_measure. */
void vc_measure_op(vc_ctx *c, vc_entry *entry, bool only_first, double seconds, vc_bench_row *row);

#endif
