/* Collecting results in any order. Those of a sample's units are joined as soon as they cover them
 * all, and a task is summarized, and its results freed, as soon as it has all its samples. So
 * memory does not grow with the length of a run. */
#ifndef VC_VERIFY_RESULTS_COLLECTOR_H
#define VC_VERIFY_RESULTS_COLLECTOR_H

#include "verify/results/findings.h"
#include "verify/results/shard.h"

typedef struct {
  int64_t samples_done;
  int64_t samples;
  int64_t cases;
  int64_t failed;
  const vc_task *task; /* of the latest sample */
} vc_progress;

/* Is shown each sample's result once, as it arrives. False, with an error, ends the run. */
typedef struct {
  bool (*record)(void *self, vc_unit unit, const vc_sample_result *result, vc_error *error);
  void *self;
} vc_recorder;

typedef struct {
  vc_tasks tasks;
  vc_shard shard;
  vc_recorder recorder; /* optional, and set after it is opened */
  /* Likewise. A task that fails is then summarized only on closing, and its failing samples are
   * recorded then, so that they can be retried first. */
  bool holds_back_failures;
  vc_findings *findings;
  vc_sample_result **results; /* by the sample's number in the run */
  vc_sample_result **parts;   /* likewise: lists of the results of only some units */
  int64_t sample_count;       /* in all shards */
  struct vc_account {
    int64_t first_sample;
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

int vc_collector_task_of(const vc_collector *collector, int64_t sample);
vc_unit vc_collector_sample(const vc_collector *collector, int64_t sample);
/* Whether the task's remaining samples can make no difference. */
bool vc_collector_is_settled(const vc_collector *collector, int task);

/* Whether it keeps the results of a task until it is closed. */
bool vc_collector_holds_back(const vc_collector *collector, int task);

/* Summarizes what is left, finished or not. */
bool vc_collector_close(vc_collector *collector);

#endif
