#include "verify/workers/worker.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "verify/execute/heap.h"
#include "verify/workers/message.h"
#include "verify/workers/process.h"
#include "verify/workers/shared.h"
#include "verify/workers/unit.h"

typedef struct {
  const vc_tasks *tasks;
  int64_t sample_count;
  vc_shared_state *shared;
  vc_slot *slot;
  vc_worker *worker;
  int64_t first_memory;
  /* The latest sample's task, and the number of that task's first sample. */
  int task;
  int64_t first_of_task;
} server;

static vc_unit first_unit_of(server *s, int64_t sample) {
  while (sample < s->first_of_task)
    s->first_of_task -= vc_count_samples(&s->tasks->items[--s->task]);
  while (sample >= s->first_of_task + vc_count_samples(&s->tasks->items[s->task]))
    s->first_of_task += vc_count_samples(&s->tasks->items[s->task++]);
  return vc_sample_at(&s->tasks->items[s->task], (int)(sample - s->first_of_task));
}

static bool claim(server *s, int64_t sample, int first, int end) {
  vc_claim *claimed = &s->slot->claim;
  vc_forget_deaths(s->worker, sample);
  s->slot->watch.attempt = 0;
  claimed->first = first;
  claimed->end = end;
  claimed->began = vc_now();
  claimed->sample = sample;
  return true;
}

static bool claim_new_sample(server *s) {
  s->slot->claim.sample = VC_DRAWING;
  for (int64_t sample; (sample = s->shared->next_sample++) < s->sample_count;)
    if (vc_shard_has(s->shared->shard, sample))
      return claim(s, sample, 0, 0);
  s->slot->claim.sample = -1;
  return false;
}

static bool claim_next_unit(server *s, int64_t sample) {
  _Atomic int *next_unit = &s->shared->samples[sample].state.next_unit;
  for (int next = *next_unit; next < VC_UNITS_IN_SAMPLE;)
    if (atomic_compare_exchange_weak(next_unit, &next, next + 1))
      return claim(s, sample, next, next + 1);
  return false;
}

/* Waits for room on a sample that another worker has begun. False once none has units left. */
static bool join_another_worker(server *s) {
  for (bool may_yet = true; may_yet; usleep(may_yet ? 200 : 0)) {
    may_yet = false;
    for (int i = 0; i < s->shared->slot_count; i++) {
      int64_t sample = s->shared->slots[i].claim.sample;
      may_yet = may_yet || sample == VC_DRAWING;
      if (sample < 0)
        continue;
      vc_sample_state *state = &s->shared->samples[sample].state;
      may_yet = may_yet || state->next_unit <= 2;
      if (state->vacancies > 0 && state->vacancies-- > 0 && claim_next_unit(s, sample))
        return true;
    }
  }
  return false;
}

/* A sample that has begun is finished, since it may come before those that settled its task. */
static vc_sample_result *run_claim(server *s) {
  vc_claim *claimed = &s->slot->claim;
  vc_shared_sample *sample = &s->shared->samples[claimed->sample];
  if (s->shared->is_retry)
    return vc_retry_claim(s->worker, first_unit_of(s, claimed->sample), claimed, &sample->state,
                          s->shared->retried);
  if (!sample->is_needless || claimed->end > 0 || s->slot->watch.death_count > 0)
    return vc_run_claim(s->worker, first_unit_of(s, claimed->sample), claimed, &sample->state);
  vc_claim_rest(claimed, &sample->state);
  return vc_new_sample_result(claimed->sample, 0, 0, 0);
}

static int64_t growth_of(const server *s) {
  return vc_process_memory(getpid()) - s->first_memory - s->slot->watch.engine_bytes;
}

/* A framework's caches may keep something of every sample. Memory that is free does not count. */
static bool has_grown(const server *s) {
  int64_t most = s->shared->most_growth;
  if (!most || s->shared->next_sample >= s->sample_count || growth_of(s) <= most)
    return false;
  vc_give_back_freed_memory();
  return growth_of(s) > most;
}

static bool claim_after(server *s, int64_t sample) {
  if (claim_next_unit(s, sample))
    return true;
  s->slot->has_grown = has_grown(s);
  return !s->slot->has_grown && (claim_new_sample(s) || join_another_worker(s));
}

/* A claim that is in the slot from the start is that of a worker who died. */
static bool serve(server *s, int pipe) {
  vc_claim *claimed = &s->slot->claim;
  for (bool has_claim = claimed->sample >= 0 || claim_new_sample(s) || join_another_worker(s);
       has_claim;) {
    int64_t sample = claimed->sample;
    vc_sample_result *result = run_claim(s);
    s->slot->ran_short = !result;
    fflush(stdout); /* It may be killed as soon as the result is in. */
    bool is_sent = result && vc_send_result(pipe, result);
    vc_free_sample_result(result);
    if (!is_sent)
      return false;
    claimed->sample = -1;
    has_claim = claim_after(s, sample);
  }
  return true;
}

static bool *ran_short; /* in the slot of this process, while it serves */

int vc_serve(const vc_tasks *tasks, vc_worker_ticket ticket) {
  /* A crash is a verdict here, and a rule's printing must stay out of the report. */
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  dup2(STDERR_FILENO, STDOUT_FILENO);
  vc_keep_freed_memory();
  server s = {.tasks = tasks, .first_memory = vc_process_memory(getpid())};
  for (int i = 0; i < tasks->count; i++)
    s.sample_count += vc_count_samples(&tasks->items[i]);
  s.shared = mmap(NULL, vc_shared_state_bytes(s.sample_count), PROT_READ | PROT_WRITE, MAP_SHARED,
                  ticket.shared, 0);
  if (s.shared == MAP_FAILED)
    return EXIT_FAILURE;
  s.slot = &s.shared->slots[ticket.slot];
  ran_short = &s.slot->ran_short;
  s.worker = vc_new_worker(&s.slot->watch);
  s.slot->ran_short = !s.worker;
  bool is_served = s.worker && serve(&s, ticket.results);
  vc_free_worker(s.worker);
  if (s.slot->watch.engine_bytes > 64 << 20)
    vc_give_back_freed_memory();
  munmap(s.shared, vc_shared_state_bytes(s.sample_count));
  return is_served ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Jansson carries on past some failed allocations, and an end without a reason would be taken for
 * a crash of the rule's. */
static void *allocate_or_end(size_t bytes) {
  void *block = malloc(bytes);
  if (block)
    return block;
  *ran_short = true;
  _exit(EXIT_FAILURE);
}

pid_t vc_launch_by_fork(const vc_tasks *tasks, vc_worker_ticket ticket, void *user) {
  pid_t child = vc_start_process();
  if (child != 0)
    return child;
  json_set_alloc_funcs(allocate_or_end, free);
  _exit(vc_serve(tasks, ticket));
}
