/* Running the engine from the command line: in workers, with progress, until interrupted. */
#ifndef VC_CLI_RUNNING_H
#define VC_CLI_RUNNING_H

#include "cli/command.h"
#include "verify/runner/runner.h"
#include "verify/workers/shared.h"

/* They draw a progress bar, print warnings, and stop at a signal. */
vc_worker_options vc_command_workers(void);

/* clang-format off */
#define VC_RUN_OPTIONS(settings)                                                                   \
  {"jobs", "N", "worker processes (default: one for each core)",                                   \
   .integer = &(settings)->workers, .least = 1, .most = VC_MOST_WORKERS},                             \
  {"timeout", "SECONDS", "the time limit on one call (default 10)",                                \
   .real = &(settings)->timeout},                                                                  \
  {"memory-limit", "MIB", "the limit on a rule's own memory (default 1024)",                         \
   .integer = &(settings)->memory_limit, .least = 16, .most = VC_MOST_MEMORY_MIB}
/* clang-format on */

/* Workers and their threads outnumber the cores, so a thread that spins while it waits holds up the
 * one that it waits for; and if OpenMP binds threads, it binds every worker's to the same cores. It
 * reads its settings only as it loads, so this starts the program again: unbound, and with passive
 * waiting unless the user has set a policy. */
void vc_restart_for_workers(char **argv);

/* OpenMP's default number of threads heeds no CPU quota. */
void vc_fit_threads_to_cores(void);

/* It lasts. */
vc_runner *vc_open_runner(const vc_runner_options *options);

vc_findings vc_run_tasks(vc_tasks tasks, const vc_worker_options *workers);

/* As vc_require, but says nothing if a signal is why the work has stopped. */
void vc_require_work(bool success, const vc_error *error);

#endif
