/* `coverage --suggest`: finding a stock rule for each op that has no rule. */
#include "cli/coverage.h"

#include "dispatch/names.h"
#include "subjects/op/stock_rule.h"
#include "verify/report/suggestions.h"

typedef struct {
  vc_stock_rule_subject with_rule; /* first, so that a task's subject leads here */
  const vc_op_subject *op;
  vc_suggestion *suggestion;
  bool is_settled;
} candidate;

/* Each list has room for every selected op. */
typedef struct {
  const vc_coverage_settings *s;
  vc_suggestions suggestions;
  candidate *candidates; /* one for each suggestion */
  vc_task *tasks;
} search;

static bool wants_rule(const vc_entry *entry, bool named) {
  if (entry->op.rule || (entry->op.decompose && !entry->withheld_rule && !named))
    return false;
  for (int i = 0; i < entry->signature.argument_count; i++)
    if (entry->signature.arguments[i].type == VC_PARAMETER_TENSOR)
      return true;
  return false;
}

static void add_candidate(search *all, const vc_op_subject *op) {
  int index = all->suggestions.count++;
  vc_suggestion *suggestion = &all->suggestions.items[index];
  *suggestion = (vc_suggestion){.op = op->subject.name,
                                .baseline = op->entry->op.decompose ? "decomposition" : "fallback",
                                .withheld = vc_stock_rule_name(op->entry->withheld_rule)};
  all->candidates[index] = (candidate){.op = op, .suggestion = suggestion};
}

static void note(vc_suggestion *suggestion, const char *text) {
  vc_writer writer = VC_WRITER(suggestion->note);
  vc_put_text(&writer, text);
}

static void record(const vc_summary *summary) {
  candidate *tried = summary->task->subject->self;
  const char *obstacle = vc_why_no_rule_can_fit(summary);
  if (obstacle) {
    note(tried->suggestion, obstacle);
  } else if (vc_stock_rule_fits(summary)) {
    tried->suggestion->rule = tried->with_rule.stock->name;
    tried->suggestion->partial = tried->with_rule.stock->partial;
    tried->suggestion->compared = summary->counts.compared;
  }
  tried->is_settled = obstacle || tried->suggestion->rule;
}

/* A rule that is wrong soon fails, but one that fits is run through the whole plan. So the rules
 * take turns, and an op that has found one tries no more. */
static bool try_rule(search *all, const vc_stock_rule *stock) {
  vc_tasks tasks = {all->tasks, 0};
  for (int i = 0; i < all->suggestions.count; i++) {
    candidate *next = &all->candidates[i];
    if (!next->is_settled)
      all->tasks[tasks.count++] = vc_stock_task(next->op, stock, all->s->profile, &next->with_rule);
  }
  if (tasks.count == 0)
    return true;
  vc_findings findings;
  bool ran = vc_run_tasks(tasks, &all->s->run, &findings);
  for (int i = 0; ran && i < findings.summary_count; i++)
    record(&findings.summaries[i]);
  vc_findings_free(&findings);
  return ran;
}

/* Gives 0, with the reason noted, if it cannot be timed. */
static double time_with(const vc_coverage_settings *s, vc_suggestion *suggestion,
                        vc_rule_fn *rule) {
  vc_target target = {suggestion->op, .op = vc_find_entry(s->c, suggestion->op),
                      .batches_only_first = suggestion->partial};
  if (!target.op)
    return 0;
  vc_bench_row row = {.name = suggestion->op, .batch = s->batch_size};
  target.op->op.rule = rule;
  vc_measure_in_child(s->c, &target, s->budget, &row);
  target.op->op.rule = NULL;
  if (row.status == VC_BENCH_TIMED)
    return row.microseconds[VC_BY_RULE];
  note(suggestion, row.note);
  return 0;
}

static void time_fit(const vc_coverage_settings *s, const candidate *fitted) {
  vc_suggestion *suggestion = fitted->suggestion;
  double baseline = time_with(s, suggestion, NULL);
  if (baseline > 0)
    suggestion->rule_microseconds = time_with(s, suggestion, fitted->with_rule.stock->rule);
  if (suggestion->rule_microseconds > 0)
    suggestion->baseline_microseconds = baseline;
}

static vc_exit report(const vc_coverage_settings *s, const vc_suggestions *suggestions) {
  if (s->json)
    return vc_answer_in_json(vc_suggestions_json(suggestions), VC_EXIT_OK);
  vc_terminal terminal = vc_terminal_on(stdout);
  vc_show_suggestions(&terminal, suggestions);
  return VC_EXIT_OK;
}

vc_exit vc_suggest_rules(const vc_coverage_settings *s, const vc_selection *ops, bool named) {
  vc_ctx *c = s->c;
  search all = {
      s,
      {vc_scratch(c, ops->count, sizeof(vc_suggestion)), 0, s->profile->name, s->batch_size},
      vc_scratch(c, ops->count, sizeof(candidate)),
      vc_scratch(c, ops->count, sizeof(vc_task))};
  if (!all.suggestions.items || !all.candidates || !all.tasks)
    return vc_cannot_run_for(c);
  for (int i = 0; i < ops->count; i++)
    if (wants_rule(ops->subjects[i].entry, named))
      add_candidate(&all, &ops->subjects[i]);
  for (int i = 0; i < vc_stock_rule_count && !vc_was_interrupted(); i++)
    if (!try_rule(&all, &vc_stock_rules[i]))
      return VC_EXIT_CANNOT_RUN;
  for (int i = 0; i < all.suggestions.count && !vc_was_interrupted(); i++)
    if (all.suggestions.items[i].rule)
      time_fit(s, &all.candidates[i]);
  if (vc_was_interrupted())
    return vc_cannot_run("interrupted");
  return vc_failed(c) ? vc_cannot_run_for(c) : report(s, &all.suggestions);
}
