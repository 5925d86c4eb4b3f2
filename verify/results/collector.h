/* Collecting units' results in any order. A task is summarized, and its units freed, as soon as it
 * has them all, so memory does not grow with the length of a run. */
#ifndef VC_VERIFY_RESULTS_COLLECTOR_H
#define VC_VERIFY_RESULTS_COLLECTOR_H

#include "verify/workers/run.h"

typedef struct {
  const vc_run *run;
  vc_findings *findings;
  vc_sample_result **results; /* by the unit's number in the run */
  int64_t unit_count;         /* in all shards */
  struct vc_account {
    int64_t first_unit;
    int awaited;
    int stalls;
    bool failed;
  } * accounts; /* by task, and one more to mark the end */
  vc_progress progress;
  vc_error *error;
} vc_collector;

bool vc_collector_open(vc_collector *collector, const vc_run *run, vc_findings *findings,
                       vc_error *error);

/* Takes the result over; NULL stands for a lack of memory. False if the run cannot go on. */
bool vc_collector_enter(vc_collector *collector, vc_sample_result *result);

int vc_collector_task_of(const vc_collector *collector, int64_t unit);
vc_unit vc_collector_unit(const vc_collector *collector, int64_t unit);
/* Whether the task's remaining units can make no difference. */
bool vc_collector_is_settled(const vc_collector *collector, int task);

/* Summarizes what is left, finished or not. */
bool vc_collector_close(vc_collector *collector);

#endif
