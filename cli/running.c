#include "cli/running.h"

#include <omp.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/cores.h"
#include "verify/report/progress.h"

static bool is_interrupted(void *user) { return vc_was_interrupted(); }

static void catch_interruptions(void *user) { vc_catch_interruptions(); }

/* NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables) */
static cpu_set_t given_cores;

static void note_given_cores(void) { sched_getaffinity(0, sizeof given_cores, &given_cores); }

/* This runs before OpenMP loads, which may move the thread even to cores that it was not given. */
__attribute__((used, section(".preinit_array"))) static void (*const first_of_all)(void) =
    note_given_cores;

void vc_restart_for_workers(char **argv) {
  bool was_bound = vc_unbind_from_place();
  if (was_bound)
    sched_setaffinity(0, sizeof given_cores, &given_cores);
  bool made_passive = !getenv("OMP_WAIT_POLICY") && setenv("OMP_WAIT_POLICY", "passive", 0) == 0;
  char self[PATH_MAX] = "";
  if ((was_bound || made_passive) && readlink("/proc/self/exe", self, sizeof self - 1) > 0)
    execv(self, argv);
}

void vc_fit_threads_to_cores(void) {
  if (!getenv("OMP_NUM_THREADS"))
    omp_set_num_threads(vc_usable_cores());
}

/* There is one standard error to draw on. */
/* NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables) */
static vc_progress_bar bar;

static void erase_progress(void *user) {
  vc_erase_progress(&bar);
  bar.drawn_at = 0;
}

static void warn(const char *message, void *user) { fprintf(stderr, "vmapcheck: %s\n", message); }

vc_worker_options vc_command_workers(void) {
  bar.terminal = vc_terminal_on(stderr);
  return (vc_worker_options){.timeout = VC_DEFAULT_TIMEOUT,
                             .starting = catch_interruptions,
                             .finished = erase_progress,
                             .is_interrupted = is_interrupted,
                             .progress = vc_draw_progress,
                             .warn = warn,
                             .user = &bar};
}

static void close_runner(void *runner) { vc_runner_close(runner); }

vc_runner *vc_open_runner(const vc_runner_options *options) {
  vc_runner *runner = vc_lasting_object(sizeof *runner, close_runner);
  vc_error error;
  vc_require(vc_runner_open(runner, options, &error), &error);
  return runner;
}

vc_findings vc_run_tasks(vc_tasks tasks, const vc_worker_options *workers) {
  vc_findings findings;
  vc_error error;
  vc_require(vc_run_units(&(vc_run){.tasks = tasks, .workers = *workers}, &findings, &error),
             &error);
  return findings;
}

void vc_require_work(bool success, const vc_error *error) {
  if (!success && vc_was_interrupted())
    vc_end(VC_EXIT_CANNOT_RUN);
  vc_require(success, error);
}
