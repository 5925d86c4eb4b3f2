#include "bench/isolate.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/measure.h"
#include "tensor/context.h"

_Static_assert(sizeof(vc_bench_row) <= PIPE_BUF, "a row crosses the pipe in one piece");

static unsigned time_limit(vc_bench_budget budget) {
  return (unsigned)fmin(ceil(VC_MOST_MEASUREMENTS * budget.seconds + budget.timeout), INT_MAX);
}

static _Noreturn void be_child(vc_ctx *c, const vc_target *target, vc_bench_budget budget,
                               vc_bench_row *row, int answer) {
  dup2(STDERR_FILENO, STDOUT_FILENO);
  signal(SIGALRM, SIG_DFL);
  alarm(time_limit(budget));
  vc_measure_target(c, target, budget.seconds, row);
  fflush(stdout);
  _exit(write(answer, row, sizeof *row) != sizeof *row);
}

static void explain_death(int status, vc_bench_budget budget, vc_bench_row *row) {
  if (!WIFSIGNALED(status))
    vc_bench_note(row, VC_BENCH_WRONG, "it ended the process, with status %d", WEXITSTATUS(status));
  else if (WTERMSIG(status) == SIGALRM)
    vc_bench_note(row, VC_BENCH_ERROR, "it was not done in %u s; see --timeout",
                  time_limit(budget));
  else if (WTERMSIG(status) == SIGKILL)
    vc_bench_note(row, VC_BENCH_ERROR, "it was killed, perhaps for lack of memory");
  else
    vc_bench_note(row, VC_BENCH_WRONG, "it crashed: %s", strsignal(WTERMSIG(status)));
}

static void await_child(pid_t child, int answer, vc_bench_budget budget, vc_bench_row *row) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR)
    continue;
  if (read(answer, row, sizeof *row) != sizeof *row)
    explain_death(status, budget, row);
}

void vc_measure_in_child(vc_ctx *c, const vc_target *target, vc_bench_budget budget,
                         vc_bench_row *row) {
  int ends[2];
  if (pipe(ends) != 0) {
    vc_bench_note(row, VC_BENCH_ERROR, "cannot open a pipe: %s", strerror(errno));
    return;
  }
  fflush(NULL);
  pid_t child = fork();
  if (child == 0)
    be_child(c, target, budget, row, ends[1]);
  if (child < 0)
    vc_bench_note(row, VC_BENCH_ERROR, "cannot start a process: %s", strerror(errno));
  close(ends[1]);
  if (child > 0)
    await_child(child, ends[0], budget, row);
  close(ends[0]);
}

void vc_find_costs_in_child(vc_ctx *c, const vc_target *target, vc_bench_budget budget,
                            vc_bench_row *row) {
  size_t bytes = (size_t)c->registry->count * sizeof *row->costs;
  void *shared = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) {
    vc_bench_note(row, VC_BENCH_ERROR, "cannot share memory with a process: %s", strerror(errno));
    return;
  }
  row->costs = shared;
  vc_measure_in_child(c, target, budget, row);
  row->costs =
      row->status == VC_BENCH_TIMED ? vc_scratch(c, c->registry->count, sizeof *row->costs) : NULL;
  if (row->costs)
    memcpy(row->costs, shared, bytes);
  else if (vc_failed(c))
    vc_bench_note(row, VC_BENCH_ERROR, "%s", vc_take_error(c).message);
  munmap(shared, bytes);
}
