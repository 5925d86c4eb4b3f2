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
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/cores.h"

/* A child ends when the supervisor does, and now if that has happened already. It also leaves any
 * one core that OpenMP has bound it to. */
static void bind_to_supervisor(pid_t supervisor) {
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
  bind_to_supervisor(supervisor);
  for (const int *number = fatal_signals; *number; number++)
    signal(*number, SIG_DFL);
  return 0;
}

typedef struct {
  char text[128];
} facts;

/* The start of one of its files in /proc, or nothing if it is gone. */
static facts read_facts(pid_t pid, const char *name) {
  facts found = {""};
  char path[64];
  snprintf(path, sizeof path, "/proc/%ld/%s", (long)pid, name);
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return found;
  ssize_t length = read(file, found.text, sizeof found.text - 1);
  close(file);
  found.text[length > 0 ? length : 0] = '\0';
  return found;
}

int64_t vc_process_memory(pid_t pid) {
  facts sizes = read_facts(pid, "statm");
  return strtoll(sizes.text + strcspn(sizes.text, " "), NULL, 10) * sysconf(_SC_PAGESIZE);
}

double vc_process_seconds(pid_t pid) {
  clockid_t clock;
  struct timespec time;
  if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &time) != 0)
    return 0;
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

bool vc_was_held_up(double seconds, double seconds_run, double limit) {
  enum { MOST_PROCESSES_ON_A_CORE = 30 };
  return seconds_run < limit && seconds_run > seconds / MOST_PROCESSES_ON_A_CORE;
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
  if (waitid(P_PID, (id_t)process->pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0)
    return info.si_pid != 0;
  /* It is another's child. Its state follows its name, which is in parentheses. */
  facts status = read_facts(process->pid, "stat");
  const char *after_name = strrchr(status.text, ')');
  return !after_name || after_name[2] == 'Z';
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

vc_death vc_note_end(vc_process *process, int wait_status) {
  process->pid = 0;
  return vc_process_was_killed(process) ? process->kill_reason : cause_of_death(wait_status);
}

vc_death vc_stop_process(vc_process *process) {
  int status = 0;
  kill(-process->pid, SIGKILL);
  kill(process->pid, SIGKILL);
  while (waitpid(process->pid, &status, 0) < 0 && errno == EINTR)
    continue;
  return vc_note_end(process, status);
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
