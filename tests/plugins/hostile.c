/* Rules that try to take the process that runs them down. Each op negates its argument. */
#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <vmapcheck/vmapcheck.h>

/* Bounds for when the engine fails to step in. */
enum { MOST_SECONDS = 60, MOST_MEBIBYTES = 1024 };

static void negate(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_neg(c, vc_tensor_arg(call, 0));
}

static void crashes(vc_ctx *c, const vc_call *call) { raise(SIGSEGV); }

static void crashes_on_one_lane(vc_ctx *c, const vc_call *call) {
  if (vc_batch_size(call) == 1)
    raise(SIGSEGV);
}

static void aborts(vc_ctx *c, const vc_call *call) { abort(); }

/* At exit(), LeakSanitizer would blame what libomp abandons in a fork, and change the status. */
static void exits(vc_ctx *c, const vc_call *call) { _exit(0); }

static void hangs(vc_ctx *c, const vc_call *call) { sleep(MOST_SECONDS); }

static void allocates(vc_ctx *c, const vc_call *call) {
  for (int i = 0; i < MOST_MEBIBYTES; i++) {
    void *block = vc_scratch(c, 1, 1 << 20);
    if (block)
      memset(block, 1, 1 << 20);
    usleep(500);
  }
}

/* Once in each worker. */
static void forks(vc_ctx *c, const vc_call *call) {
  static pid_t child;
  if (child)
    return;
  child = fork();
  if (child == 0) {
    sleep(MOST_SECONDS);
    _exit(0);
  }
  fprintf(stderr, "worker %d has child %d.\n", (int)getpid(), (int)child);
}

static void forks_and_hangs(vc_ctx *c, const vc_call *call) {
  forks(c, call);
  hangs(c, call);
}

static void *volatile lost;

static void leaks_from_behind(vc_ctx *c, const vc_call *call) {
  if (vc_batched_arg(call, 0).position == 2)
    lost = malloc(1000);
}

/* The abort is in the plan's second round, and the hang in its first. */
static void hangs_on_long_batches(vc_ctx *c, const vc_call *call) {
  if (vc_batch_size(call) > 1000)
    hangs(c, call);
  if (vc_batch_size(call) == 4 && vc_batched_arg(call, 0).position == 2)
    abort();
}

static void prints(vc_ctx *c, const vc_call *call) { printf("chatter\n"); }

static void counts_threads(vc_ctx *c, const vc_call *call) {
  vc_exp(c, vc_tensor_arg(call, 0));
  DIR *threads = opendir("/proc/self/task");
  int count = 0;
  for (const struct dirent *entry; threads && (entry = readdir(threads));)
    count += entry->d_name[0] != '.';
  if (threads)
    closedir(threads);
  if (count > 1)
    fprintf(stderr, "several threads\n");
}

typedef struct {
  void (*run)(vc_ctx *c, const vc_call *call);
} mischief;

static void rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  ((const mischief *)vc_op_data(call))->run(c, call);
  out[0] = vc_batched_arg(call, 0);
  out[0].value = vc_neg(c, out[0].value);
}

#define HOSTILE(name)                                                                              \
  (&(const vc_op){.schema = "hostile::" #name "(Tensor self) -> Tensor",                           \
                  .decompose = negate,                                                             \
                  .rule = rule,                                                                    \
                  .samples = VC_SAMPLES("[3]", "[2, 3]"),                                          \
                  .data = &(const mischief){name}})

VC_PLUGIN(.ops = VC_OPS(HOSTILE(prints), HOSTILE(crashes), HOSTILE(crashes_on_one_lane),
                        HOSTILE(aborts), HOSTILE(exits), HOSTILE(hangs), HOSTILE(allocates),
                        HOSTILE(forks), HOSTILE(forks_and_hangs), HOSTILE(counts_threads),
                        HOSTILE(leaks_from_behind), HOSTILE(hangs_on_long_batches)));
