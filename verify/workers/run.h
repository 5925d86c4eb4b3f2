/* Running tasks to their findings, in this process or in workers. A worker takes the crashes, the
 * hangs and the runaway memory of a subject, and the supervisor turns each into a verdict on one
 * case. The findings are the same at any number of workers: claim.h says how work is shared, and
 * execute/watch.h how it outlives a crash. */
#ifndef VC_VERIFY_WORKERS_RUN_H
#define VC_VERIFY_WORKERS_RUN_H

#include <sys/types.h>

#include "verify/results/collector.h"

/* What a worker is handed. The descriptors are its own to close. */
typedef struct {
  int shared;  /* a file that it maps, shared with the supervisor */
  int results; /* a pipe */
  int seat;    /* which of the slots there is its own */
} vc_worker_ticket;

/* Starts a process that calls vc_serve with the same tasks. Gives -1 and sets errno on failure. */
typedef pid_t vc_launcher(const vc_tasks *tasks, vc_worker_ticket ticket, void *user);

/* By fork alone, so the supervisor must not have started any threads. */
vc_launcher vc_launch_by_fork;

/* A worker's whole life. Gives its exit status. */
int vc_serve(const vc_tasks *tasks, vc_worker_ticket ticket);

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

static inline void vc_show_progress(const vc_run *run, const vc_collector *collector) {
  if (run->progress && collector->progress.task)
    run->progress(&collector->progress, run->user);
}

/* False if the units could not be run. Either way the findings are to be freed. */
bool vc_run_units(const vc_run *run, vc_findings *findings, vc_error *error);

#endif
