/* What the times were taken on. */
#ifndef VC_BENCH_MACHINE_H
#define VC_BENCH_MACHINE_H

#include <vmapcheck/context.h>

#include "verify/report/bench.h"

vc_spelling vc_cpu_model(void);

/* This loads OpenBLAS. */
vc_machine vc_describe_machine(const vc_ctx *c);

/* Binds each of the context's threads to a core of its own, if there are enough. A new thread can
 * start on its parent's core, and until the scheduler moves it each threaded call takes a time
 * slice. */
void vc_spread_threads(const vc_ctx *c);

#endif
