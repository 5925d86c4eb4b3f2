/* Measuring in a child process. A rule that crashes or hangs then costs one row, and no row
 * inherits the buffers or threads of another. */
#ifndef VC_BENCH_ISOLATE_H
#define VC_BENCH_ISOLATE_H

#include "bench/target.h"

typedef struct {
  double seconds; /* for each method */
  double timeout; /* how much longer than that a row may take */
} vc_bench_budget;

/* As vc_measure_target. What the child prints goes to standard error. The caller must not have
 * started threads, which would not survive the fork. */
void vc_measure_in_child(vc_ctx *c, const vc_target *target, vc_bench_budget budget,
                         vc_bench_row *row);

/* The same, and gives the row its `costs`, which last to the end of the scope. They are NULL
 * unless it was timed. */
void vc_find_costs_in_child(vc_ctx *c, const vc_target *target, vc_bench_budget budget,
                            vc_bench_row *row);

#endif
