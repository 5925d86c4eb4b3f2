#include "verify/workers/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/cores.h"

void vc_bind_to_supervisor(pid_t supervisor) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != supervisor)
    _exit(EXIT_FAILURE);
  /* Its group is in the background, and may still have something to print. */
  signal(SIGTTOU, SIG_IGN);
  vc_unbind_from_place();
}

pid_t vc_start_process(void) {
  static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGINT, SIGTERM, SIGHUP, 0};
  pid_t supervisor = getpid();
  fflush(NULL);
  pid_t child = fork();
  /* A group of its own keeps Ctrl-C for the supervisor, and lets that kill all that a rule starts.
   * Both sides set it, so that it holds whichever runs first. */
  if (child >= 0)
    setpgid(child, child);
  if (child != 0)
    return child;
  vc_bind_to_supervisor(supervisor);
  for (const int *number = fatal_signals; *number; number++)
    signal(*number, SIG_DFL);
  return 0;
}

int64_t vc_process_memory(pid_t pid) {
  char text[128];
  snprintf(text, sizeof text, "/proc/%ld/statm", (long)pid);
  int file = open(text, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return 0;
  ssize_t length = read(file, text, sizeof text - 1);
  close(file);
  text[length > 0 ? length : 0] = '\0';
  return strtoll(text + strcspn(text, " "), NULL, 10) * sysconf(_SC_PAGESIZE);
}

void vc_kill_process(vc_process *process, vc_verdict verdict, const char *format, ...) {
  vc_death *reason = &process->kill_reason;
  reason->verdict = verdict;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(reason->cause, sizeof reason->cause, format, arguments);
  va_end(arguments);
  kill(process->pid, SIGKILL);
}

/* It is left a zombie, so that its group can still be killed. */
bool vc_process_has_ended(const vc_process *process) {
  siginfo_t info = {0};
  return waitid(P_PID, (id_t)process->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         info.si_pid != 0;
}

static vc_death cause_of_death(int status) {
  vc_death death = {.verdict = VC_FAIL_CRASH,
                    .from_outside = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL};
  if (WIFSIGNALED(status))
    snprintf(death.cause, sizeof death.cause, "killed by signal %d (%s)%s", WTERMSIG(status),
             strsignal(WTERMSIG(status)),
             death.from_outside ? ", perhaps from outside or for lack of memory" : "");
  else
    snprintf(death.cause, sizeof death.cause, "called exit(%d)", WEXITSTATUS(status));
  return death;
}

vc_death vc_stop_process(vc_process *process) {
  int status = 0;
  kill(-process->pid, SIGKILL);
  kill(process->pid, SIGKILL);
  while (waitpid(process->pid, &status, 0) < 0 && errno == EINTR)
    continue;
  process->pid = 0;
  return vc_process_was_killed(process) ? process->kill_reason : cause_of_death(status);
}

/* Those that tell of a child's end, or ask this process to end and are not ignored, as by nohup. */
static sigset_t awaited_signals(void) {
  static const int numbers[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP};
  sigset_t signals;
  sigemptyset(&signals);
  for (int i = 0; i < VC_LENGTH(numbers); i++) {
    struct sigaction action;
    if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
      sigaddset(&signals, numbers[i]);
  }
  return signals;
}

/* The child may be timing something, so this wakes only ten times a second. */
vc_death vc_await_process(vc_process *process, double seconds) {
  sigset_t awaited = awaited_signals();
  sigset_t before;
  sigprocmask(SIG_BLOCK, &awaited, &before);
  double deadline = vc_now() + seconds;
  while (!vc_process_was_killed(process) && !vc_process_has_ended(process)) {
    int number = sigtimedwait(&awaited, NULL, &(struct timespec){.tv_nsec = 100000000});
    if (number > 0 && number != SIGCHLD) {
      vc_kill_process(process, VC_SKIPPED, "interrupted");
      raise(number); /* It stays pending while it is blocked. */
    } else if (vc_now() > deadline && !vc_process_has_ended(process)) {
      vc_kill_process(process, VC_FAIL_HANG, "not done in %.0f s", seconds);
    }
  }
  vc_death death = vc_stop_process(process);
  sigprocmask(SIG_SETMASK, &before, NULL);
  return death;
}
