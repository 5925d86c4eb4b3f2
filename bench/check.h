/* Holding the rule and the fallback against the loop, before any of them is timed. */
#ifndef VC_BENCH_CHECK_H
#define VC_BENCH_CHECK_H

#include "bench/problem.h"
#include "verify/report/bench.h"

/* True if they agree at the row's batch size; a fallback that will not be timed is left out.
 * Otherwise it gives the row its verdict. Either way it leaves no error on the context. */
bool vc_check_problem(vc_ctx *c, const vc_problem *problem, vc_bench_row *row);

#endif
