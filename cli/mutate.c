#include "cli/mutate.h"

#include <string.h>

#include "base/clock.h"
#include "cli/running.h"
#include "subjects/mutant/list.h"
#include "subjects/mutant/subject.h"
#include "tensor/context.h"
#include "verify/report/mutants.h"
#include "verify/results/suite_tally.h"

typedef struct {
  const vc_checking *checking;
  vc_equivalents equivalents;
  vc_arena memory;
  vc_mutant *mutants; /* in the order of the report's */
  vc_task *tasks;     /* for those that are tried */
  int task_count;
  vc_mutation_report report;
} mutation;

static void *take(mutation *m, int count, size_t item_size) {
  return vc_arena_zeroed(&m->memory, (size_t)(count + 1) * item_size);
}

static bool allocate(mutation *m) {
  const vc_selection *ops = &m->checking->ops;
  vc_mutation_report *report = &m->report;
  int count = 0;
  for (int op = 0; op < ops->count; op++)
    count += vc_make_mutants(&ops->subjects[op], NULL);
  m->mutants = take(m, count, sizeof *m->mutants);
  m->tasks = take(m, count, sizeof *m->tasks);
  report->mutants = take(m, count, sizeof *report->mutants);
  report->stale = take(m, m->equivalents.count, sizeof *report->stale);
  report->ops_without_rule = take(m, ops->count, sizeof *report->ops_without_rule);
  return m->mutants && m->tasks && report->mutants && report->stale && report->ops_without_rule;
}

/* A rule that fails as it is would seem to kill every mutant, so its own are not tried. */
static void plan_op(mutation *m, const vc_op_subject *op, const vc_summary *real) {
  vc_mutation_report *report = &m->report;
  if (!op->entry->op.rule)
    report->ops_without_rule[report->ops_without_rule_count++] = op->subject.name;
  vc_mutant *mutants = m->mutants + report->mutant_count;
  int count = vc_make_mutants(op, mutants);
  for (int i = 0; i < count; i++) {
    const vc_fault *fault = mutants[i].fault;
    bool in_reach = vc_task_dimensions(real->task) & VC_DIMENSION_BIT(fault->needs);
    report->mutants[report->mutant_count++] =
        (vc_mutant_result){op->subject.name, mutants[i].name, fault->effect, fault->hint,
                           in_reach ? VC_MUTANT_NOT_TRIED : VC_MUTANT_LEFT_OUT};
    if (!in_reach || real->counts.failed || report->real.interrupted)
      continue;
    vc_task *task = &m->tasks[m->task_count++];
    *task = *real->task;
    task->subject = &mutants[i].base.subject;
    task->first_failure_only = true;
  }
}

static void record_fate(mutation *m, const vc_summary *summary) {
  const vc_mutant *mutant = summary->task->subject->self;
  vc_mutant_result *result = &m->report.mutants[mutant - m->mutants];
  if (summary->counts.failed)
    result->fate = VC_MUTANT_KILLED;
  else if (summary->finished)
    result->fate = vc_find_equivalent(&m->equivalents, result->op, result->name)
                       ? VC_MUTANT_EQUIVALENT
                       : VC_MUTANT_SURVIVED;
}

static bool try_mutants(mutation *m) {
  if (m->task_count == 0)
    return true;
  vc_findings findings;
  bool ran =
      vc_run_tasks((vc_tasks){m->tasks, m->task_count}, &m->checking->options.workers, &findings);
  for (int i = 0; ran && i < findings.summary_count; i++)
    record_fate(m, &findings.summaries[i]);
  m->report.interrupted = findings.interrupted;
  vc_findings_free(&findings);
  return ran;
}

/* NULL if the entry is still needed, or this run cannot tell. */
static const char *why_stale(const mutation *m, const vc_equivalent *entry) {
  const vc_selection *ops = &m->checking->ops;
  for (int i = 0; i < m->report.mutant_count; i++) {
    const vc_mutant_result *mutant = &m->report.mutants[i];
    if (vc_entry_names_op(entry, mutant->op) && strcmp(entry->mutant, mutant->name) == 0)
      return mutant->fate == VC_MUTANT_KILLED ? "a sample kills it" : NULL;
  }
  for (int op = 0; op < ops->count; op++)
    if (vc_entry_names_op(entry, ops->subjects[op].subject.name))
      return "the op has no such mutant";
  return ops->count == ops->host.c->registry->count ? "there is no such op" : NULL;
}

static void find_stale_entries(mutation *m) {
  for (int i = 0; i < m->equivalents.count; i++) {
    const vc_equivalent *entry = &m->equivalents.entries[i];
    const char *cause = why_stale(m, entry);
    if (cause)
      m->report.stale[m->report.stale_count++] =
          (vc_stale_entry){entry->op, entry->mutant, cause, m->equivalents.file.name, entry->line};
  }
}

static vc_exit measure(mutation *m, bool json) {
  const vc_checking *checking = m->checking;
  vc_mutation_report *report = &m->report;
  double start = vc_now();
  if (!allocate(m))
    return vc_cannot_run("out of memory");
  if (!vc_run_tasks(checking->runner.tasks, &checking->options.workers, &report->real))
    return VC_EXIT_CANNOT_RUN;
  report->interrupted = report->real.interrupted;
  for (int op = 0; op < checking->ops.count; op++)
    plan_op(m, &checking->ops.subjects[op], &report->real.summaries[op]);
  if (!try_mutants(m))
    return VC_EXIT_CANNOT_RUN;
  find_stale_entries(m);
  report->seconds = vc_now() - start;
  vc_exit status = vc_mutation_passed(report) ? VC_EXIT_OK : VC_EXIT_FOUND;
  if (vc_checked_nothing(&report->real))
    status = vc_cannot_run("%s", vc_explain_empty_run(&report->real).text);
  if (json)
    return vc_answer_in_json(vc_mutation_json(report), status);
  vc_terminal terminal = vc_terminal_on(stdout);
  vc_show_mutation(&terminal, report, checking->replay);
  return status;
}

vc_exit vc_mutate(const vc_checking *checking, const char *equivalent_path, bool json) {
  if (checking->ops.program_count > 0)
    return vc_cannot_run("--mutate spoils the rules of ops; it takes no .vc file");
  mutation m = {.checking = checking};
  vc_error error;
  bool is_ready = !equivalent_path || vc_read_equivalents(&m.equivalents, equivalent_path, &error);
  vc_exit status = is_ready ? measure(&m, json) : vc_cannot_run("%s", error.message);
  vc_findings_free(&m.report.real);
  vc_equivalents_free(&m.equivalents);
  vc_arena_free(&m.memory);
  return status;
}
