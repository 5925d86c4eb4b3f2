#include "subjects/mutant/subject.h"

#include "subjects/mutant/guesses.h"
#include "subjects/mutant/list.h"
#include "support/testing.h"
#include "tensor/context.h"
#include "verify/workers/run.h"

static vc_task task_for(const vc_subject *subject, bool first_failure_only) {
  return (vc_task){.subject = subject,
                   .suite = &vc_suites[VC_SUITE_VMAP_EXHAUSTIVE],
                   .profile = &vc_profiles[VC_PROFILE_DEFAULT],
                   .seed = VC_DEFAULT_SEED,
                   .first_failure_only = first_failure_only};
}

static vc_findings run_tasks(const vc_task *tasks, int count) {
  vc_run run = {.tasks = {tasks, count},
                .workers = {.workers = 2, .timeout = 60, .memory_limit = 4096}};
  vc_findings findings;
  vc_error error;
  assert_true(vc_run_units(&run, &findings, &error));
  return findings;
}

static void the_wrapping_alone_changes_no_verdict(void **state) {
  /* Between them: data errors, writes, views, lists both ways, and two results. */
  static const char *const names[] = {"index_select", "copy_", "split.Tensor", "stack", "max.dim"};
  static const vc_fault identity = {.name = "identity"};
  vc_ctx *c = *state;
  vc_op_host host;
  vc_op_host_open(&host, c);
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    vc_op_subject op;
    vc_error error;
    assert_true(
        vc_op_subject_init(&op, &host, vc_entry_of(c->registry, vc_find_op(c, names[i])), &error));
    op.subject.dtypes = VC_DTYPE_BIT(VC_F32);
    vc_mutant mutant;
    vc_mutant_init(&mutant, &op, &identity, 0);
    op.subject.dimensions_left_out = mutant.base.subject.dimensions_left_out;
    const vc_task tasks[] = {task_for(&mutant.base.subject, false), task_for(&op.subject, false)};
    vc_findings findings = run_tasks(tasks, 2);
    const vc_counts *wrapped = &findings.summaries[0].counts;
    assert_int_equal(wrapped->failed, 0);
    assert_true(wrapped->by_dimension[VC_DIMENSION_NESTING] > 0);
    assert_memory_equal(wrapped, &findings.summaries[1].counts, offsetof(vc_counts, seconds));
    vc_findings_free(&findings);
  }
  vc_op_host_close(&host);
}

/* With sanitizers one mutant in four is run, and the ops take turns at which. */
enum { STEP = SANITIZED ? 4 : 1 };

static bool is_killed_by_a_guess(const vc_op_subject *op, vc_mutant *mutant) {
  vc_workspace space = {0};
  vc_use_guesses(mutant, vc_guess_samples(op, &space));
  vc_task task = task_for(&mutant->base.subject, true);
  task.survey = true;
  vc_findings findings = run_tasks(&task, 1);
  bool is_killed = findings.counts.failed > 0;
  vc_findings_free(&findings);
  vc_arena_free(&space.arena);
  return is_killed;
}

/* Gives the number of the op's mutants that survive, and adds those whose fate belies the list. */
static int check_mutants_of(const vc_op_subject *op, int first, const vc_equivalents *list,
                            int *wrong) {
  int count = vc_make_mutants(op, NULL);
  vc_mutant *mutants = test_calloc((size_t)count + 1, sizeof *mutants);
  vc_task *tasks = test_calloc((size_t)count + 1, sizeof *tasks);
  vc_make_mutants(op, mutants);
  int task_count = 0;
  for (int i = first; i < count; i += STEP)
    tasks[task_count++] = task_for(&mutants[i].base.subject, true);
  vc_findings findings = run_tasks(tasks, task_count);
  int survivors = 0;
  for (int i = first; i < count; i += STEP) {
    bool is_listed = vc_find_equivalent(list, op->subject.name, mutants[i].name);
    bool survives = findings.summaries[i / STEP].counts.failed == 0;
    survivors += survives;
    if (is_listed == (survives && (vc_resets_the_unsampled(&mutants[i]) ||
                                   is_killed_by_a_guess(op, &mutants[i]))))
      continue;
    print_error("%s %s %s\n", op->subject.name, mutants[i].name,
                is_listed ? "is listed as equivalent, but need not be" : "survived");
    ++*wrong;
  }
  vc_findings_free(&findings);
  test_free(tasks);
  test_free(mutants);
  return survivors;
}

/* Unlike the command, this does not verify the real rules first: another test does. */
static void only_the_listed_mutants_of_built_in_rules_survive(void **state) {
  vc_ctx *c = *state;
  vc_equivalents list;
  vc_error error;
  assert_true(vc_read_equivalents(&list, VC_SOURCE_DIR "/tests/equivalent_mutants.txt", &error));
  vc_op_host host;
  vc_op_host_open(&host, c);
  int survivors = 0;
  int wrong = 0;
  for (int i = 0; i < c->registry->count; i++) {
    vc_op_subject op;
    assert_true(vc_op_subject_init(&op, &host, c->registry->entries[i], &error));
    if (op.entry->op.rule)
      survivors += check_mutants_of(&op, i % STEP, &list, &wrong);
  }
  vc_op_host_close(&host);
  assert_int_equal(wrong, 0);
  /* These are the ones that cannot differ, such as an exchange of the operands of `mul`. */
  assert_in_range(survivors, 1, 76);
  vc_equivalents_free(&list);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(the_wrapping_alone_changes_no_verdict),
      context_test(only_the_listed_mutants_of_built_in_rules_survive),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
