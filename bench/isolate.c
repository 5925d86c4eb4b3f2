/* Measuring a row in a child process. */
#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bench/measure.h"
#include "tensor/context.h"
#include "verify/workers/process.h"

/* The three methods, the rule twice more, and the machine's limit. */
enum { MOST_MEASUREMENTS = 6 };

/* In memory that the child shares with its parent. */
typedef struct {
  bool is_complete;
  vc_bench_row row;
  vc_fallback_cost costs[];
} answer;

static void run_child(vc_ctx *c, const vc_target *target, vc_bench_budget budget, answer *shared) {
  vc_bench_row *row = &shared->row;
  vc_process child = {.pid = vc_start_process()};
  if (child.pid == 0) {
    dup2(STDERR_FILENO, STDOUT_FILENO);
    vc_measure(c, target, budget.seconds, row);
    fflush(stdout);
    shared->is_complete = true;
    _exit(0);
  }
  if (child.pid < 0) {
    vc_bench_note(row, VC_BENCH_ERROR, "cannot start a process: %s", strerror(errno));
    return;
  }
  vc_death death =
      vc_await_process(&child, ceil(MOST_MEASUREMENTS * budget.seconds + budget.timeout));
  if (!shared->is_complete && death.verdict == VC_FAIL_CRASH && !death.from_outside)
    vc_bench_note(row, VC_BENCH_WRONG, "it crashed: %s", death.cause);
  else if (!shared->is_complete)
    vc_bench_note(row, VC_BENCH_ERROR, "it was %s%s", death.cause,
                  death.verdict == VC_FAIL_HANG ? "; see --timeout" : "");
}

void vc_measure_in_child(vc_ctx *c, const vc_target *target, vc_bench_budget budget,
                         vc_bench_row *row) {
  vc_fallback_cost *costs = row->costs;
  size_t bytes = sizeof(answer) + (size_t)c->registry->count * sizeof *costs;
  answer *shared = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) {
    vc_bench_note(row, VC_BENCH_ERROR, "cannot share memory with a process: %s", strerror(errno));
    return;
  }
  shared->row = *row;
  shared->row.costs = costs ? shared->costs : NULL;
  run_child(c, target, budget, shared);
  *row = shared->row;
  row->costs = costs ? memcpy(costs, shared->costs, bytes - sizeof(answer)) : NULL;
  munmap(shared, bytes);
}
