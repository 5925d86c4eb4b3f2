/* A child process that runs code which may crash, hang or grow without end. It is in a group of its
 * own, and neither it nor what it starts is left running once it has been stopped. It also ends
 * when its parent does, however that happens. */
#ifndef VC_VERIFY_WORKERS_PROCESS_H
#define VC_VERIFY_WORKERS_PROCESS_H

#include <sys/types.h>

#include "base/common.h"
#include "verify/execute/watch.h"

typedef struct {
  pid_t pid;            /* 0 once it has been stopped */
  vc_death kill_reason; /* its `cause` is empty unless the parent has killed it */
} vc_process;

/* Gives what fork gives. The parent must not have started any threads. */
pid_t vc_start_process(void);

/* In resident bytes, or 0 if that is not known. */
int64_t vc_process_memory(pid_t pid);

/* The time that its threads have run for, or 0 if that is not known. */
double vc_process_seconds(pid_t pid);

/* Whether only a busy machine has kept a step over its limit: it has run for less than that, and
 * yet too much to be waiting for something. */
bool vc_was_held_up(double seconds, double seconds_run, double limit);

/* Notes the kill reason. The process has still to be stopped. */
void vc_kill_process(vc_process *process, vc_verdict verdict, const char *format, ...)
    VC_PRINTF(3, 4);

static inline bool vc_process_was_killed(const vc_process *process) {
  return process->kill_reason.cause[0];
}

bool vc_process_has_ended(const vc_process *process);

/* For one that has been waited for. Gives its kill reason, or else how it ended. */
vc_death vc_note_end(vc_process *process, int wait_status);

/* Kills its whole group, waits for it if it is this process's child, and notes its end. */
vc_death vc_stop_process(vc_process *process);

/* Waits for it to end, for `seconds` at most, and stops it. A signal that asks this process to end,
 * such as Ctrl-C, stops the child first and then has its usual effect. */
vc_death vc_await_process(vc_process *process, double seconds);

#endif
