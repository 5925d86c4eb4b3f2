/* A worker process: it takes units from the board and sends their results down a pipe. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "verify/execute/heap.h"
#include "verify/workers/message.h"
#include "verify/workers/process.h"
#include "verify/workers/run.h"
#include "verify/workers/shared.h"
#include "verify/workers/unit.h"

/* A unit still in hand is that of a worker who died in this seat. */
static int64_t take_unit(vc_shared_state *shared, vc_watch *watch) {
  if (watch->unit < 0) {
    watch->death_count = 0;
    watch->unit = shared->next_unit++;
  }
  watch->attempt = 0;
  return watch->unit;
}

static bool serve_units(const vc_tasks *tasks, vc_shared_state *shared, vc_worker_ticket ticket,
                        vc_checker *checker) {
  vc_watch *watch = &shared->seats[ticket.seat];
  int task = 0;
  int64_t first_of_task = 0;
  for (;; watch->unit = -1) {
    int64_t number = take_unit(shared, watch);
    while (task < tasks->count && number >= first_of_task + vc_count_samples(&tasks->items[task]))
      first_of_task += vc_count_samples(&tasks->items[task++]);
    if (task == tasks->count)
      return true;
    if (!vc_shard_has(shared->shard, number))
      continue;
    vc_unit unit = vc_sample_at(&tasks->items[task], (int)(number - first_of_task));
    /* A unit that has begun is finished, since it may come before those that settled the task. */
    vc_sample_result *result = shared->settled[task] && watch->death_count == 0
                                   ? vc_new_sample_result(number, 0, 0, 0)
                                   : vc_run_unit(checker, unit, number, watch);
    watch->ran_short = !result;
    bool sent = result && vc_send_result(ticket.results, result);
    vc_free_sample_result(result);
    if (!sent)
      return false;
  }
}

int vc_serve(const vc_tasks *tasks, vc_worker_ticket ticket) {
  /* A crash is a verdict here, and a rule's printing must stay out of the report. */
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  dup2(STDERR_FILENO, STDOUT_FILENO);
  size_t bytes = vc_shared_state_bytes(tasks->count);
  vc_shared_state *shared = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, ticket.shared, 0);
  if (shared == MAP_FAILED)
    return EXIT_FAILURE;
  vc_checker *checker = calloc(1, sizeof *checker);
  shared->seats[ticket.seat].ran_short = !checker;
  bool served = checker && serve_units(tasks, shared, ticket, checker);
  if (checker)
    vc_checker_free(checker);
  free(checker);
  fflush(stdout);
  return served ? EXIT_SUCCESS : EXIT_FAILURE;
}

pid_t vc_launch_by_fork(const vc_tasks *tasks, vc_worker_ticket ticket, void *user) {
  pid_t child = vc_start_process();
  if (child != 0)
    return child;
  vc_keep_freed_memory();
  _exit(vc_serve(tasks, ticket));
}
