#include "cli/running.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "report/progress.h"

/* The one thing that a signal handler can safely do is to set such a flag. */
/* NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables) */
static volatile sig_atomic_t interruption;

static void note_interruption(int number) { interruption = number; }

bool vc_was_interrupted(void) { return interruption != 0; }

static bool is_interrupted(void *user) { return vc_was_interrupted(); }

static void catch_interruptions(void) {
  static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
    struct sigaction before;
    /* nohup has asked for SIGHUP to be ignored. */
    if (numbers[i] == SIGHUP && sigaction(SIGHUP, NULL, &before) == 0 &&
        before.sa_handler == SIG_IGN)
      continue;
    sigaction(numbers[i],
              &(struct sigaction){.sa_handler = note_interruption, .sa_flags = SA_RESTART}, NULL);
  }
  /* If it was inherited as ignored, no worker's status could be had. */
  signal(SIGCHLD, SIG_DFL);
}

void vc_honour_interruption(void) {
  if (!interruption)
    return;
  signal(interruption, SIG_DFL);
  raise(interruption);
}

void vc_restart_with_passive_threads(char **argv) {
  char self[PATH_MAX] = "";
  if (!getenv("OMP_WAIT_POLICY") && readlink("/proc/self/exe", self, sizeof self - 1) > 0 &&
      setenv("OMP_WAIT_POLICY", "passive", 0) == 0)
    execv(self, argv);
}

vc_run_settings vc_default_run_settings(void) {
  cpu_set_t cores;
  int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
  return (vc_run_settings){
      .jobs = count, .timeout = VC_DEFAULT_TIMEOUT, .memory_limit = VC_DEFAULT_MEMORY_MIB};
}

const vc_profile *vc_parse_profile(const char *name) {
  const vc_profile *profile = vc_find_profile(name);
  if (!profile)
    vc_cannot_run("unknown profile '%s'; there are quick, default and exhaustive", name);
  return profile;
}

bool vc_run_work(vc_work work, const vc_run_settings *settings, vc_findings *findings) {
  return vc_run_in_workers((vc_job){.work = work}, settings, findings);
}

bool vc_run_in_workers(vc_job part, const vc_run_settings *settings, vc_findings *findings) {
  vc_progress_bar bar = {.terminal = vc_terminal_on(stderr)};
  vc_job job = {.work = part.work,
                .shard = part.shard,
                .recorder = part.recorder,
                .workers = (int)settings->jobs,
                .launch = vc_launch_by_fork,
                .timeout = settings->timeout,
                .memory_limit = settings->memory_limit << 20,
                .is_interrupted = is_interrupted,
                .progress = vc_draw_progress,
                .user = &bar};
  catch_interruptions();
  vc_error error;
  bool ran = vc_run_job(&job, findings, &error);
  vc_erase_progress(&bar);
  return vc_succeeded(ran, &error);
}
