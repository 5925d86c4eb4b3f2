/* Running units in worker processes. The supervisor never runs a subject's code. */
#ifndef VC_VERIFY_WORKERS_SUPERVISOR_H
#define VC_VERIFY_WORKERS_SUPERVISOR_H

#include "verify/workers/options.h"

/* Enters every result in the collector, unless interrupted. Every worker is killed by the end. The
 * options must have their defaults filled in. */
bool vc_supervise(const vc_worker_options *options, vc_collector *collector);

#endif
