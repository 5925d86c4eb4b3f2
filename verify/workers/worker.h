/* A worker process: it claims units, and sends their results down a pipe. */
#ifndef VC_VERIFY_WORKERS_WORKER_H
#define VC_VERIFY_WORKERS_WORKER_H

#include <sys/types.h>

#include "verify/case/task.h"

/* What a worker is handed. The descriptors are its own to close. */
typedef struct {
  int shared;  /* a file that it maps, shared with the supervisor */
  int results; /* a pipe */
  int slot;    /* which of the slots there is its own */
} vc_worker_ticket;

/* Starts a process that calls vc_serve with the same tasks. Gives -1 and sets errno on failure.
 * It may also give 0, and is then asked again later. */
typedef pid_t vc_launcher(const vc_tasks *tasks, vc_worker_ticket ticket, void *user);

/* By fork alone, so the supervisor must not have started any threads. */
vc_launcher vc_launch_by_fork;

/* A worker's whole life. Gives its exit status. */
int vc_serve(const vc_tasks *tasks, vc_worker_ticket ticket);

#endif
