/* Collecting units' results in any order. A task is summarized, and its units freed, as soon as it
 * has them all, so memory does not grow with the length of a run. */
#ifndef VC_VERIFY_RESULTS_COLLECTOR_H
#define VC_VERIFY_RESULTS_COLLECTOR_H

#include "verify/results/findings.h"
#include "verify/results/shard.h"

typedef struct {
  int64_t units_done;
  int64_t units;
  int64_t cases;
  int64_t failed;
  const vc_task *task; /* of the latest unit */
} vc_progress;

/* Is shown each unit's result once, as it arrives. False, with an error, ends the run. */
typedef struct {
  bool (*record)(void *self, vc_unit unit, const vc_sample_result *result, vc_error *error);
  void *self;
} vc_recorder;

typedef struct {
  vc_tasks tasks;
  vc_shard shard;
  vc_recorder recorder; /* optional, and set after it is opened */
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

bool vc_collector_open(vc_collector *collector, vc_tasks tasks, vc_shard shard,
                       vc_findings *findings, vc_error *error);

/* Takes the result over; NULL stands for a lack of memory. False if the run cannot go on. */
bool vc_collector_enter(vc_collector *collector, vc_sample_result *result);

int vc_collector_task_of(const vc_collector *collector, int64_t unit);
vc_unit vc_collector_unit(const vc_collector *collector, int64_t unit);
/* Whether the task's remaining units can make no difference. */
bool vc_collector_is_settled(const vc_collector *collector, int task);

/* Summarizes what is left, finished or not. */
bool vc_collector_close(vc_collector *collector);

#endif
