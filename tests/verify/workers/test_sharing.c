/* However a sample's cases are shared out, between workers or into groups, the findings are the
 * same. */
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/array.h"
#include "verify/harness.h"
#include "verify/report/findings.h"

/* What the workers tell the test. */
typedef struct {
  _Atomic pid_t first_caller;
  _Atomic bool has_second_caller;
  _Atomic int largest_group;
} observations;

/* An op's subject as a function, with its first sample in f32 alone. */
typedef struct {
  vc_subject subject;
  const vc_subject *op;
  observations *seen;
  bool waits_for_company;
  bool crashes_in_groups, spoils_drafts;
  vc_arena outputs; /* of the latest group */
} wrapper;

static bool describe(void *self, int index, vc_dtype dtype, vc_sample *sample, vc_error *error) {
  const vc_subject *op = ((wrapper *)self)->op;
  return op->describe(op->self, index, dtype, sample, error);
}

/* The first nested call is past the first unit, so another worker may join while this one waits. */
static void call_op(void *self, const vc_subject_call *call, vc_outcome *outcome) {
  wrapper *w = self;
  pid_t first = 0;
  if (call->level_count > 0 &&
      !atomic_compare_exchange_strong(&w->seen->first_caller, &first, getpid()))
    w->seen->has_second_caller |= first != getpid();
  while (w->waits_for_company && call->level_count == 2 && !w->seen->has_second_caller)
    usleep(100);
  w->op->call(w->op->self, call, outcome);
}

static void keep_outcome(vc_arena *memory, vc_outcome *outcome) {
  if (outcome->message)
    outcome->message = vc_arena_string(memory, outcome->message, strlen(outcome->message));
  vc_output *outputs = vc_arena_alloc(memory, (size_t)outcome->output_count * sizeof *outputs);
  for (int i = 0; i < outcome->output_count; i++) {
    const vc_array *given = &outcome->outputs[i].array;
    outputs[i] = outcome->outputs[i];
    int64_t count = vc_array_init(&outputs[i].array, NULL, given->dtype, vc_array_shape(given));
    outputs[i].array.data = vc_arena_alloc(memory, (size_t)count * vc_dtype_size(given->dtype));
    vc_array_copy(&outputs[i].array, given);
  }
  outcome->outputs = outputs;
}

/* It makes a group in parts of three calls. */
static int call_many(void *self, const vc_subject_call *calls, vc_outcome *outcomes, int first,
                     int count) {
  wrapper *w = self;
  if (w->crashes_in_groups)
    abort();
  if (count > w->seen->largest_group)
    w->seen->largest_group = count;
  if (first == 0)
    vc_arena_rewind(&w->outputs, (vc_arena_mark){0});
  int made = (int)vc_smaller(count - first, 3);
  for (int i = first; i < first + made; i++) {
    call_op(w, &calls[i], &outcomes[i]);
    keep_outcome(&w->outputs, &outcomes[i]);
    if (w->spoils_drafts)
      outcomes[i] = (vc_outcome){.error = VC_ERROR_ARGUMENT, .message = "spoiled"};
  }
  return made;
}

static observations *share_observations(void) {
  void *shared =
      mmap(NULL, sizeof(observations), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  assert_ptr_not_equal(shared, MAP_FAILED);
  return shared;
}

static void wrap(vc_task *task, wrapper *w, observations *seen) {
  *w = (wrapper){.subject = *task->subject, .op = task->subject, .seen = seen};
  w->subject.self = w;
  w->subject.describe = describe;
  w->subject.call = call_op;
  w->subject.sample_count = 1;
  w->subject.is_function = true;
  w->subject.dtypes = VC_DTYPE_BIT(vc_sample_at(task, 0).dtype);
  /* By how much a heap grows depends on what the process has done before. */
  w->subject.dimensions_left_out |=
      VC_DIMENSION_BIT(VC_DIMENSION_LEAKS) | VC_DIMENSION_BIT(VC_DIMENSION_LARGE);
  task->subject = &w->subject;
}

static json_t *findings_with(harness *h, int workers) {
  run_tasks(h, workers);
  json_t *findings = vc_findings_json(&h->findings);
  json_object_del(findings, "seconds");
  return findings;
}

static void assert_same_findings(json_t *expected, json_t *actual) {
  char *texts[] = {json_dumps(expected, 0), json_dumps(actual, 0)};
  assert_string_equal(texts[0], texts[1]);
  free(texts[0]);
  free(texts[1]);
  json_decref(expected);
  json_decref(actual);
}

static void one_sample_spreads_over_workers(void **state) {
  static const char *const names[] = {"right::forgets_unequal_ranks", "wrong::squeezes_everything"};
  harness *h = *state;
  for (int i = 0; i < VC_LENGTH(names); i++) {
    wrapper w;
    observations *seen = share_observations();
    h->task_count = 0;
    wrap(add_op(h, names[i]), &w, seen);
    json_t *alone = findings_with(h, 1);
    assert_int_equal(h->findings.counts.failed > 0, i == 1);
    *seen = (observations){0};
    w.waits_for_company = true;
    assert_same_findings(alone, findings_with(h, 2));
    assert_true(seen->has_second_caller);
    munmap(seen, sizeof *seen);
  }
}

/* Gives how many there are. The subjects that `wrappers` wrap stay in the harness. */
static int wrap_wrong_ops(harness *h, wrapper *wrappers, observations *seen) {
  add_wrong_ops(h);
  for (int i = 0; i < h->task_count; i++)
    wrap(&h->tasks[i], &wrappers[i], seen);
  return h->task_count;
}

static void each_wrong_rule_is_reported_alike_by_one_worker_and_by_four(void **state) {
  harness *h = *state;
  static wrapper wrappers[MOST_TASKS];
  observations *seen = share_observations();
  int count = wrap_wrong_ops(h, wrappers, seen);
  h->task_count = 1;
  for (int i = 0; i < count; i++) {
    h->tasks[0].subject = &wrappers[i].subject;
    json_t *alone = findings_with(h, 1);
    assert_same_findings(alone, findings_with(h, 4));
  }
  munmap(seen, sizeof *seen);
}

static void groups_of_calls_give_the_findings_of_single_ones(void **state) {
  harness *h = *state;
  static wrapper wrappers[MOST_TASKS];
  observations *seen = share_observations();
  int count = wrap_wrong_ops(h, wrappers, seen);
  json_t *singly = findings_with(h, 2);
  assert_true(json_array_size(json_object_get(singly, "failures")) > (size_t)count / 2);
  for (int i = 0; i < count; i++)
    wrappers[i].subject.call_many = call_many;
  assert_same_findings(singly, findings_with(h, 2));
  assert_int_equal(seen->largest_group, VC_MOST_CALLS);
  munmap(seen, sizeof *seen);
}

static void a_group_that_ends_its_worker_is_called_again_singly(void **state) {
  harness *h = *state;
  wrapper w;
  observations *seen = share_observations();
  vc_task *task = add_op(h, "right::forgets_unequal_ranks");
  task->profile = &vc_profiles[VC_PROFILE_QUICK];
  wrap(task, &w, seen);
  json_t *singly = findings_with(h, 1);
  w.subject.call_many = call_many;
  w.crashes_in_groups = true;
  assert_same_findings(singly, findings_with(h, 2));
  munmap(seen, sizeof *seen);
}

static void a_draft_that_fails_is_no_failure(void **state) {
  harness *h = *state;
  wrapper w;
  observations *seen = share_observations();
  vc_task *task = add_op(h, "right::forgets_unequal_ranks");
  task->profile = &vc_profiles[VC_PROFILE_QUICK];
  wrap(task, &w, seen);
  json_t *singly = findings_with(h, 1);
  w.subject.call_many = call_many;
  w.spoils_drafts = true;
  assert_same_findings(singly, findings_with(h, 2));
  assert_true(seen->largest_group > 0);
  munmap(seen, sizeof *seen);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      harness_test(one_sample_spreads_over_workers),
      harness_test(each_wrong_rule_is_reported_alike_by_one_worker_and_by_four),
      harness_test(groups_of_calls_give_the_findings_of_single_ones),
      harness_test(a_group_that_ends_its_worker_is_called_again_singly),
      harness_test(a_draft_that_fails_is_no_failure),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
