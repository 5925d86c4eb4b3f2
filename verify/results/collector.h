/* Collecting units' results in any order. A task is summarized, and its units freed, as soon as it
 * has them all, so memory does not grow with the length of a run. */
#ifndef VC_VERIFY_RESULTS_COLLECTOR_H
#define VC_VERIFY_RESULTS_COLLECTOR_H

#include "verify/workers/run.h"

typedef struct {
  const vc_job *job;
  vc_findings *findings;
  vc_unit_result **results; /* by the unit's number in the run */
  int64_t unit_count;       /* in all shards */
  struct vc_account {
    int64_t first_unit;
    int awaited;
    int stalls;
    bool failed;
  } * accounts; /* by task, and one more to mark the end */
  vc_progress progress;
  vc_error *error;
} vc_ledger;

bool vc_ledger_open(vc_ledger *ledger, const vc_job *job, vc_findings *findings, vc_error *error);

/* Takes the result over; NULL stands for a lack of memory. False if the run cannot go on. */
bool vc_ledger_enter(vc_ledger *ledger, vc_unit_result *result);

int vc_ledger_task_of(const vc_ledger *ledger, int64_t unit);
vc_unit vc_ledger_unit(const vc_ledger *ledger, int64_t unit);
/* Whether the task's remaining units can make no difference. */
bool vc_ledger_is_settled(const vc_ledger *ledger, int task);

/* Summarizes what is left, finished or not. */
bool vc_ledger_close(vc_ledger *ledger);

#endif
