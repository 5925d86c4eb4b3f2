/* Measuring how far a run has come, for whoever shows that. */
#ifndef VC_VERIFY_WORKERS_METER_H
#define VC_VERIFY_WORKERS_METER_H

#include "verify/workers/options.h"
#include "verify/workers/shared.h"

typedef struct {
  const vc_worker_options *options;
  const vc_collector *collector;
  const vc_shared_sample *samples;
  double next_reading; /* by vc_now */
  double share;        /* at the last reading */
} vc_meter;

/* Calls the options' `progress`, at most ten times a second. `self` is the meter. */
void vc_read_meter(void *self);

#endif
