/* Running tasks to their summaries. */
#ifndef VC_VERIFY_WORKERS_RUN_H
#define VC_VERIFY_WORKERS_RUN_H

#include <sys/types.h>

#include "verify/results/shard.h"
#include "verify/results/summary.h"

typedef struct {
  const vc_task *items;
  int count;
} vc_tasks;

/* What a worker is handed. The descriptors are its own to close. */
typedef struct {
  int shared;  /* a file that it maps, shared with the supervisor */
  int results; /* a pipe */
  int seat;    /* its place on the board */
} vc_worker_ticket;

/* Starts a process that calls vc_serve with the same work. Gives -1 and sets errno on failure. */
typedef pid_t vc_launcher(const vc_tasks *tasks, vc_worker_ticket ticket, void *user);

/* By fork alone, so the supervisor must not have started any threads. */
vc_launcher vc_launch_by_fork;

/* A worker's whole life. Gives its exit status. */
int vc_serve(const vc_tasks *tasks, vc_worker_ticket ticket);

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

enum { VC_DEFAULT_TIMEOUT = 10, VC_DEFAULT_MEMORY_MIB = 1024 };

typedef struct {
  vc_tasks tasks;
  vc_shard shard;
  vc_recorder recorder; /* optional */
  int workers;          /* 0 runs everything in this process, where a crash is fatal */
  vc_launcher *launch;
  double timeout;       /* for one call of a subject, in seconds */
  int64_t memory_limit; /* on a worker's growth beyond a case's tensors, in bytes */
  double startup;       /* the seconds that a worker may take over that, before its first case */
  bool (*is_interrupted)(void *user);                        /* optional */
  void (*progress)(const vc_progress *progress, void *user); /* optional */
  void *user;
} vc_run;

static inline bool vc_is_interrupted(const vc_run *run) {
  return run->is_interrupted && run->is_interrupted(run->user);
}

typedef struct {
  vc_summary *summaries; /* one for each task */
  int summary_count;
  vc_counts counts;
  bool interrupted;
  double seconds;
  /* Both are 0 for a whole run. Otherwise this is shard `shard`, from 1, and a task that has units
   * in other shards is not `finished`: what only all of them can show must not be judged. */
  int shard;
  int shard_count;
} vc_findings;

/* False if the run could not be run. Either way the findings are to be freed. */
bool vc_run_units(const vc_run *run, vc_findings *findings, vc_error *error);
void vc_findings_free(vc_findings *findings);

/* Those of any task, but for any that could not be tried at all. */
unsigned vc_planned_dimensions(const vc_findings *findings);

/* The criteria, and the counts of all tasks together. */
vc_narrowing vc_whole_selection(const vc_findings *findings);

/* The tasks of one subject must be next to each other. */
int vc_subject_count(const vc_findings *findings);

#endif
