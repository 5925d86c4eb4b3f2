/* Running tasks to their findings, in this process or in workers. A worker takes the crashes, the
 * hangs and the runaway memory of a subject, and the supervisor turns each into a verdict on one
 * case. The findings are the same at any number of workers: claim.h says how work is shared, and
 * execute/watch.h how it outlives a crash. */
#ifndef VC_VERIFY_WORKERS_RUN_H
#define VC_VERIFY_WORKERS_RUN_H

#include "verify/workers/supervisor.h"

typedef struct {
  vc_tasks tasks;
  vc_worker_options workers;
  vc_shard shard;
  vc_recorder recorder; /* optional */
} vc_run;

vc_worker_options vc_with_default_limits(vc_worker_options options);

/* False if the units could not be run. Either way the findings are to be freed. */
bool vc_run_units(const vc_run *run, vc_findings *findings, vc_error *error);

#endif
