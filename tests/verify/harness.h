/* Running the engine from a test, on the ops of the faults plugin or on any subject. */
#ifndef VC_TESTS_HARNESS_H
#define VC_TESTS_HARNESS_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "dispatch/names.h"
#include "subjects/op/subject.h"
#include "support/command.h"
#include "verify/workers/run.h"

enum { SEED_COUNT = SANITIZED ? 1 : 20 };
enum { MOST_TASKS = 128 };

typedef struct {
  vc_op_host host;
  vc_op_subject ops[MOST_TASKS];
  vc_task tasks[MOST_TASKS];
  int task_count;
  vc_findings findings;
} harness;

/* A test whose *state is a harness with no tasks. */
#define harness_test(test) cmocka_unit_test_setup_teardown(test, open_harness, close_harness)

static inline int open_harness(void **state) {
  harness *h = *state = calloc(1, sizeof(harness));
  vc_ctx *c = h ? vc_ctx_create() : NULL;
  if (!c)
    return -1;
  vc_load_plugin(c, TEST_PLUGIN("faults"));
  /* The same on every machine. */
  vc_set_threads(c, 2);
  vc_op_host_open(&h->host, c);
  return vc_failed(c) ? -1 : 0;
}

static inline int close_harness(void **state) {
  harness *h = *state;
  vc_ctx *c = h->host.c;
  vc_findings_free(&h->findings);
  vc_op_host_close(&h->host);
  vc_ctx_destroy(c);
  free(h);
  return 0;
}

/* A task at the default profile and seed, which the test may edit. */
static inline vc_task *add_subject(harness *h, const vc_subject *subject) {
  assert_true(h->task_count < MOST_TASKS);
  h->tasks[h->task_count] = (vc_task){.subject = subject,
                                      .suite = &vc_suites[VC_SUITE_VMAP_EXHAUSTIVE],
                                      .profile = &vc_profiles[VC_PROFILE_DEFAULT],
                                      .seed = VC_DEFAULT_SEED};
  return &h->tasks[h->task_count++];
}

static inline vc_task *add_op(harness *h, const char *name) {
  vc_op_subject *op = &h->ops[h->task_count];
  vc_task *task = add_subject(h, &op->subject);
  vc_entry *entry = vc_find_entry(h->host.c, name);
  vc_error error;
  assert_non_null(entry);
  if (!vc_op_subject_init(op, &h->host, entry, &error))
    fail_msg("%s", error.message);
  return task;
}

/* Large sizes are costly, and only the faults of a tuned or threaded path need them. */
static inline void add_wrong_op(harness *h, const char *name) {
  add_op(h, name);
  if (!strstr(name, "_path_"))
    h->ops[h->task_count - 1].subject.dimensions_left_out = VC_DIMENSION_BIT(VC_DIMENSION_LARGE);
}

static inline void add_wrong_ops(harness *h) {
#define CAUGHT_AS(name, kind) add_wrong_op(h, "wrong::" #name);
#include "plugins/faults/list.inc"
#undef CAUGHT_AS
}

/* Gives a summary for each task, until the next run. A program that has run without workers may
 * have threads, and cannot fork any afterwards. */
static inline const vc_summary *run_tasks(harness *h, int workers) {
  vc_run run = {
      .tasks = {h->tasks, h->task_count},
      .workers = {
          .in_process = workers == 0, .workers = workers, .timeout = 60, .memory_limit = 2048}};
  vc_error error;
  vc_findings_free(&h->findings);
  if (!vc_run_units(&run, &h->findings, &error))
    fail_msg("%s", error.message);
  return h->findings.summaries;
}

static inline const vc_summary *run_with_seed(harness *h, int workers, int seed) {
  for (int i = 0; i < h->task_count; i++)
    h->tasks[i].seed = (uint64_t)seed;
  return run_tasks(h, workers);
}

/* Large sizes cost many times what all the other dimensions do, so a right subject meets them under
 * one seed in twenty. */
static inline void take_turns_at_large_sizes(vc_subject *subject, int index, int seed) {
  subject->dimensions_left_out =
      (index + seed) % 20 == 0 ? 0 : VC_DIMENSION_BIT(VC_DIMENSION_LARGE);
}

static inline void assert_passed(const vc_summary *summary) {
  if (summary->failure_count > 0)
    fail_msg("false alarm: %s in %s", summary->failures->headline, summary->failures->id);
  assert_true(summary->finished && summary->counts.compared > 0);
}

static inline void assert_caught(const vc_summary *summary, vc_verdict family) {
  const vc_task *task = summary->task;
  if (summary->failure_count == 0)
    fail_msg("%s is missed with seed %d", task->subject->name, (int)task->seed);
  else if (vc_family_of(summary->failures->verdict) != family)
    fail_msg("%s is caught as %s, not %s", summary->failures->id,
             vc_verdict_name(summary->failures->verdict), vc_verdict_name(family));
}

#endif
