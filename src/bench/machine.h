/* What the times were taken on. */
#ifndef VC_BENCH_MACHINE_H
#define VC_BENCH_MACHINE_H

#include <vmapcheck/context.h>

#include "report/bench.h"

vc_machine vc_describe_machine(const vc_ctx *c);

#endif
