#include "verify/workers/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/common.h"
#include "base/error.h"
#include "verify/workers/message.h"
#include "verify/workers/meter.h"
#include "verify/workers/process.h"
#include "verify/workers/shared.h"

/* The supervisor looks at its workers this often, and in between wakes only for a death: being
 * woken for each result would take a core from them. */
enum { GLANCE_MS = 2, PIPE_BYTES = 1 << 20 };

typedef struct {
  vc_process process;
  bool is_wanted; /* its slot waits for the launcher */
  int pipe;
  char *inbox;
  size_t inbox_bytes;
  size_t inbox_capacity;
  /* Where it was last seen, and since when. */
  int64_t sample;
  int64_t attempt;
  int64_t crossings;
  double since;
  double cpu_since;
} worker;

typedef struct {
  vc_collector *collector;
  const vc_worker_options *options;
  int shared_file;
  vc_shared_state *shared;
  worker workers[VC_MOST_WORKERS];
  int slot_count;
  int64_t own_memory;
} supervisor;

static bool fail_on_errno(const supervisor *s, const char *action) {
  return vc_error_set(s->collector->error, VC_ERROR_RESOURCE, "cannot %s: %s", action,
                      strerror(errno));
}

static bool start(supervisor *s, int slot) {
  vc_watch *watch = &s->shared->slots[slot].watch;
  watch->crossings = watch->engine_bytes = watch->tensor_bytes = 0;
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return fail_on_errno(s, "make a pipe for a worker");
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  fcntl(ends[0], F_SETPIPE_SZ, PIPE_BYTES);
  pid_t pid = s->options->launch(
      &s->collector->tasks, (vc_worker_ticket){s->shared_file, ends[1], slot}, s->options->user);
  bool goes_on = pid >= 0 || fail_on_errno(s, "start a worker");
  close(ends[1]);
  worker *w = &s->workers[slot];
  if (pid <= 0) {
    close(ends[0]);
    w->is_wanted = true;
    return goes_on;
  }
  *w = (worker){.process = {.pid = pid},
                .pipe = ends[0],
                .inbox = w->inbox,
                .inbox_capacity = w->inbox_capacity,
                .since = vc_now()};
  return true;
}

static vc_death stop(const supervisor *s, worker *w) {
  close(w->pipe);
  if (!s->options->reap)
    return vc_stop_process(&w->process);
  vc_phrase words = {""};
  int status = s->options->reap(w->process.pid, &words, s->options->user);
  vc_death death = vc_note_end(&w->process, status);
  if (words.text[0] && death.verdict == VC_FAIL_CRASH)
    snprintf(death.cause, sizeof death.cause, "%.*s", (int)sizeof death.cause - 1, words.text);
  return death;
}

static bool enter_result(supervisor *s, vc_sample_result *result) {
  vc_collector *collector = s->collector;
  int task = result ? vc_collector_task_of(collector, result->sample) : 0;
  bool was_settled = vc_collector_is_settled(collector, task);
  if (!vc_collector_enter(collector, result))
    return false;
  if (!was_settled && vc_collector_is_settled(collector, task))
    for (int64_t i = collector->accounts[task].first_sample;
         i < collector->accounts[task + 1].first_sample; i++)
      s->shared->samples[i].is_needless = true;
  return true;
}

static bool take_results(supervisor *s, worker *w) {
  size_t used = 0;
  for (;;) {
    vc_sample_result *result = NULL;
    int64_t taken = vc_receive_result(w->inbox + used, w->inbox_bytes - used, &result);
    if (taken == 0)
      break;
    if (taken < 0 ||
        (result && (result->sample < 0 || result->sample >= s->collector->sample_count))) {
      vc_free_sample_result(result);
      return vc_error_set(s->collector->error, VC_ERROR_RESOURCE, "a worker sent a damaged result");
    }
    if (!enter_result(s, result))
      return false;
    used += (size_t)taken;
  }
  w->inbox_bytes -= used;
  memmove(w->inbox, w->inbox + used, w->inbox_bytes);
  return true;
}

static bool collect_results(supervisor *s, worker *w) {
  for (;;) {
    if (w->inbox_bytes == w->inbox_capacity) {
      size_t capacity = w->inbox_capacity ? 2 * w->inbox_capacity : 1 << 16;
      char *inbox = realloc(w->inbox, capacity);
      if (!inbox)
        return vc_error_out_of_memory(s->collector->error);
      w->inbox = inbox;
      w->inbox_capacity = capacity;
    }
    ssize_t length = read(w->pipe, w->inbox + w->inbox_bytes, w->inbox_capacity - w->inbox_bytes);
    if (length <= 0)
      return true;
    w->inbox_bytes += (size_t)length;
    if (!take_results(s, w))
      return false;
  }
}

static vc_sample_state *state_of(const supervisor *s, const vc_claim *claim) {
  return &s->shared->samples[claim->sample].state;
}

/* For a sample whose workers die where no case can be blamed, as after damage to the heap. */
static bool abandon_sample(supervisor *s, vc_claim *claim, const vc_death *death) {
  vc_claim_rest(claim, state_of(s, claim));
  vc_sample_result *result = vc_new_sample_result(claim->sample, 1, 0, 0);
  if (result) {
    result->first_unit = claim->first;
    vc_failure *failure = vc_failures_of(result);
    *failure = (vc_failure){.verdict = death->verdict, .count = 1};
    snprintf(failure->headline, sizeof failure->headline, "%s",
             vc_verdict_headline(death->verdict));
    snprintf(failure->finding, sizeof failure->finding,
             "a worker was lost outside any case, as when infer or a jvp rule is first tried on a "
             "sample's types: %s",
             death->cause);
    result->counts = (vc_counts){.failed = 1, .samples = claim->first == 0, .samples_given_up = 1};
    result->counts.seconds = vc_now() - claim->began;
    result->stalled = vc_is_stall(death->verdict);
  }
  claim->sample = -1;
  return enter_result(s, result);
}

static bool note_death(supervisor *s, vc_slot *slot, vc_death death) {
  vc_watch *watch = &slot->watch;
  death.attempt = watch->attempt;
  bool blameless = death.attempt == 0 || watch->death_count == VC_MOST_DEATHS;
  for (int i = 0; i < watch->death_count; i++)
    blameless = blameless || watch->deaths[i].attempt == death.attempt;
  if (blameless && death.verdict == VC_SKIPPED)
    death.verdict = VC_FAIL_HANG;
  if (blameless)
    return abandon_sample(s, &slot->claim, &death);
  watch->deaths[watch->death_count++] = death;
  watch->attempt = 0;
  return true;
}

static bool is_superseded(const supervisor *s, const vc_claim *claim) {
  int64_t sample = claim->sample;
  return sample >= 0 && vc_is_superseded(claim, &s->shared->samples[sample].state);
}

/* Only a worker that has run out of new samples can have its claim superseded. */
static bool replace(supervisor *s, int index) {
  worker *w = &s->workers[index];
  vc_slot *slot = &s->shared->slots[index];
  if (!collect_results(s, w))
    return false;
  vc_death death = stop(s, w);
  if (vc_is_interrupted(s->options))
    return true;
  if (slot->ran_short)
    return vc_error_out_of_memory(s->collector->error);
  if (slot->has_grown) {
    slot->has_grown = false;
    return start(s, index);
  }
  if (slot->claim.sample == VC_DRAWING || is_superseded(s, &slot->claim))
    slot->claim.sample = -1;
  if (slot->claim.sample >= 0)
    return note_death(s, slot, death) && start(s, index);
  return s->shared->next_sample >= s->collector->sample_count ||
         vc_error_set(s->collector->error, VC_ERROR_RESOURCE, "an idle worker was lost: %s",
                      death.cause);
}

/* Under vmap a rule may first have to load or compile what no plain call needed. */
static double time_limit(const supervisor *s, const worker *w, const vc_watch *watch) {
  enum { VMAP_FACTOR = 4 };
  bool is_plain = w->crossings % 2 && watch->is_plain;
  return s->options->timeout * (s->options->is_estimate && !is_plain ? VMAP_FACTOR : 1);
}

/* Between calls the engine gets time for its tensors. A limit is still needed: a subject's other
 * functions run then, and a damaged heap can hang anything. */
static double extra_seconds(const supervisor *s, const worker *w, const vc_watch *watch) {
  enum { ENGINE_BYTES_A_SECOND = 4 << 20 };
  if (w->attempt == 0)
    return s->options->startup;
  if (w->crossings % 2)
    return watch->extra_seconds;
  return s->options->startup + (double)watch->engine_bytes / ENGINE_BYTES_A_SECOND;
}

static bool is_overdue(const supervisor *s, const worker *w, double seconds, double allowed) {
  return seconds > allowed &&
         !(s->options->is_estimate &&
           vc_was_held_up(seconds, vc_process_seconds(w->process.pid) - w->cpu_since, allowed));
}

/* The worker announces memory before it takes it, so the announcement is read last. */
static int64_t subjects_memory(const supervisor *s, const worker *w, const vc_watch *watch) {
  int64_t growth = vc_process_memory(w->process.pid) - s->own_memory;
  return growth - watch->engine_bytes - watch->tensor_bytes;
}

/* Kills a worker that has been on one step for too long, or has grown too large. */
static void watch_over(const supervisor *s, worker *w, const vc_slot *slot, double now) {
  const vc_worker_options *options = s->options;
  const vc_watch *watch = &slot->watch;
  int64_t sample = slot->claim.sample;
  if (vc_process_was_killed(&w->process))
    return;
  if (sample != w->sample || watch->attempt != w->attempt || watch->crossings != w->crossings ||
      sample < 0) {
    w->sample = sample;
    w->attempt = watch->attempt;
    w->crossings = watch->crossings;
    w->since = now;
    w->cpu_since = options->is_estimate ? vc_process_seconds(w->process.pid) : 0;
  }
  double limit = time_limit(s, w, watch);
  if (subjects_memory(s, w, watch) > options->memory_limit << 20) {
    vc_kill_process(&w->process, VC_FAIL_MEMORY, "stopped at the memory limit of %" PRId64 " MiB",
                    options->memory_limit);
  } else if (is_overdue(s, w, now - w->since, limit + extra_seconds(s, w, watch)) &&
             watch->crossings == w->crossings) {
    bool is_only_slow = w->crossings % 2 && watch->long_seconds > limit;
    vc_kill_process(&w->process, is_only_slow ? VC_SKIPPED : VC_FAIL_HANG,
                    "stopped at the time limit of %g s", limit);
  }
}

/* One that is another's child may stay for a later run, and then only closes its pipe. */
static bool let_go(supervisor *s, int index) {
  worker *w = &s->workers[index];
  const vc_slot *slot = &s->shared->slots[index];
  if (slot->has_grown || slot->ran_short || s->shared->next_sample < s->collector->sample_count)
    return replace(s, index);
  bool is_collected = collect_results(s, w);
  close(w->pipe);
  w->process.pid = 0;
  return is_collected;
}

static bool glance(supervisor *s) {
  struct pollfd pipes[VC_MOST_WORKERS];
  for (int slot = 0; slot < s->slot_count; slot++)
    pipes[slot] = (struct pollfd){.fd = s->workers[slot].process.pid ? s->workers[slot].pipe : -1};
  poll(pipes, (nfds_t)s->slot_count, GLANCE_MS);
  double now = vc_now();
  for (int slot = 0; slot < s->slot_count; slot++) {
    worker *w = &s->workers[slot];
    if (w->is_wanted && !start(s, slot))
      return false;
    if (!w->process.pid)
      continue;
    if (s->options->reap && pipes[slot].revents && s->shared->slots[slot].claim.sample < 0) {
      if (!let_go(s, slot))
        return false;
    } else if (vc_process_has_ended(&w->process)) {
      if (!replace(s, slot))
        return false;
    } else if (collect_results(s, w)) {
      watch_over(s, w, &s->shared->slots[slot], now);
    } else {
      return false;
    }
  }
  return true;
}

static bool has_workers(const supervisor *s) {
  for (int slot = 0; slot < s->slot_count; slot++)
    if (s->workers[slot].process.pid || s->workers[slot].is_wanted)
      return true;
  return false;
}

/* Once all results are in, no worker is waited for: it may still be starting, or be on a claim that
 * is superseded. */
static bool run_workers(supervisor *s) {
  const vc_progress *progress = &s->collector->progress;
  for (int slot = 0; slot < s->slot_count; slot++)
    s->shared->slots[slot].claim.sample = -1;
  for (int slot = 0; slot < s->slot_count; slot++)
    if (!start(s, slot))
      return false;
  vc_meter meter = {s->options, s->collector, s->shared->samples, 0, 0};
  while (progress->samples_done < progress->samples && has_workers(s)) {
    if (vc_is_interrupted(s->options))
      return true;
    if (!glance(s))
      return false;
    vc_read_meter(&meter);
  }
  return progress->samples_done == progress->samples ||
         vc_error_set(s->collector->error, VC_ERROR_RESOURCE, "a worker's results were lost");
}

static bool with_shared_state(supervisor *s) {
  size_t bytes = vc_shared_state_bytes(s->collector->sample_count);
  if (ftruncate(s->shared_file, (off_t)bytes) != 0)
    return fail_on_errno(s, "share memory with workers");
  s->shared = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, s->shared_file, 0);
  if (s->shared == MAP_FAILED)
    return fail_on_errno(s, "share memory with workers");
  s->shared->shard = s->collector->shard;
  s->shared->most_growth = s->options->most_growth << 20;
  s->shared->slot_count = s->slot_count;
  s->shared->is_retry = s->options->retried;
  if (s->options->retried)
    snprintf(s->shared->retried, sizeof s->shared->retried, "%s", s->options->retried);
  bool ran = run_workers(s);
  for (int slot = 0; slot < s->slot_count; slot++) {
    worker *w = &s->workers[slot];
    if (w->process.pid)
      close(w->pipe);
    if (w->process.pid && !s->options->reap)
      vc_stop_process(&w->process);
    free(w->inbox);
  }
  munmap(s->shared, bytes);
  return ran;
}

bool vc_supervise(const vc_worker_options *options, vc_collector *collector) {
  supervisor s = {.collector = collector,
                  .options = options,
                  .shared_file = memfd_create("vmapcheck", MFD_CLOEXEC),
                  .slot_count =
                      (int)vc_smaller(vc_smaller(options->workers, VC_MOST_WORKERS),
                                      VC_MOST_WORKERS_ON_SAMPLE * collector->progress.samples),
                  .own_memory = vc_process_memory(getpid())};
  if (s.shared_file < 0)
    return fail_on_errno(&s, "share memory with workers");
  bool ran = with_shared_state(&s);
  close(s.shared_file);
  return ran;
}
