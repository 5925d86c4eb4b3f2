/* Running a run in worker processes. The supervisor never runs a subject's code. */
#ifndef VC_VERIFY_WORKERS_SUPERVISOR_H
#define VC_VERIFY_WORKERS_SUPERVISOR_H

#include "verify/workers/run.h"

/* Enters every result in the collector, unless interrupted. No worker outlives the call. */
bool vc_supervise(const vc_run *run, vc_collector *collector);

#endif
