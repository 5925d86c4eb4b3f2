/* Checking a problem, and then timing it. */
#ifndef VC_BENCH_MEASURE_H
#define VC_BENCH_MEASURE_H

#include "bench/problem.h"
#include "verify/report/bench.h"

/* The three methods, the rule twice more, and the machine's limit. */
enum { VC_MOST_MEASUREMENTS = 6 };

/* Fills in a row that has its batch size, spending about `seconds` on each method. It leaves no
 * error on the context. */
void vc_measure(vc_ctx *c, const vc_problem *problem, double seconds, vc_bench_row *row);

#endif
