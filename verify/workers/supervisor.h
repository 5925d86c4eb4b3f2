/* Running a run in worker processes. The supervisor never runs a subject's code. */
#ifndef VC_VERIFY_WORKERS_SUPERVISOR_H
#define VC_VERIFY_WORKERS_SUPERVISOR_H

#include "verify/results/collector.h"

/* Enters every unit's result in the collector, unless interrupted. No worker outlives the call. */
bool vc_supervise(vc_collector *collector);

#endif
