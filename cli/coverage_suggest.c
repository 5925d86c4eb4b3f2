/* `coverage --suggest`: finding a stock rule for each op that has no rule. */
#include "cli/coverage.h"

#include "base/json.h"
#include "dispatch/names.h"
#include "subjects/op/stock_rule.h"
#include "tensor/context.h"

typedef struct {
  vc_stock_rule_subject with_rule; /* first, so that a task's subject leads here */
  const vc_op_subject *op;
  const vc_stock_rule *fit; /* NULL if none fits */
  int64_t compared;         /* the cases in which that gave the loop's values */
  /* Both are 0 unless both could be timed. */
  double baseline_microseconds, rule_microseconds;
  const char *note; /* why no rule could fit, or why there are no times; or NULL */
} suggestion;

static bool wants_rule(const vc_entry *entry, bool named) {
  if (entry->op.rule || (entry->op.decompose && !entry->withheld_rule && !named))
    return false;
  for (int i = 0; i < entry->signature.argument_count; i++)
    if (entry->signature.arguments[i].type == VC_PARAMETER_TENSOR)
      return true;
  return false;
}

static void record(const vc_summary *summary) {
  suggestion *tried = summary->task->subject->self;
  const char *obstacle = vc_why_no_rule_can_fit(summary);
  if (obstacle) {
    tried->note = vc_lasting_text("%s", obstacle);
  } else if (vc_stock_rule_fits(summary)) {
    tried->fit = tried->with_rule.stock;
    tried->compared = summary->counts.compared;
  }
}

/* A rule that is wrong soon fails, but one that fits is run through the whole plan. So the rules
 * take turns, and an op that has found one tries no more. */
static void try_rule(const vc_coverage_settings *s, suggestion *all, int count,
                     const vc_stock_rule *stock) {
  vc_task *tasks = vc_lasting(count, sizeof *tasks);
  int task_count = 0;
  for (suggestion *next = all; next < all + count; next++)
    if (!next->fit && !next->note)
      tasks[task_count++] = vc_stock_task(next->op, stock, s->profile, &next->with_rule);
  if (task_count == 0)
    return;
  vc_findings findings = vc_run_tasks((vc_tasks){tasks, task_count}, &s->run);
  for (int i = 0; i < findings.summary_count; i++)
    record(&findings.summaries[i]);
  vc_findings_free(&findings);
}

/* Gives 0, with the reason noted, if it cannot be timed. */
static double time_with(const vc_coverage_settings *s, suggestion *fitted, vc_rule_fn *rule) {
  const char *name = fitted->op->subject.name;
  vc_target target = {name, .op = vc_find_entry(s->c, name),
                      .batches_only_first = fitted->fit->partial};
  vc_require(target.op, &s->c->error);
  vc_bench_row row = {.name = name, .batch = s->batch_size};
  target.op->op.rule = rule;
  vc_measure_in_child(s->c, &target, s->budget, &row);
  target.op->op.rule = NULL;
  if (row.status == VC_BENCH_TIMED)
    return row.microseconds[VC_BY_RULE];
  fitted->note = vc_lasting_text("%s", row.note);
  return 0;
}

static void time_fit(const vc_coverage_settings *s, suggestion *fitted) {
  double baseline = time_with(s, fitted, NULL);
  fitted->rule_microseconds = baseline > 0 ? time_with(s, fitted, fitted->fit->rule) : 0;
  fitted->baseline_microseconds = fitted->rule_microseconds > 0 ? baseline : 0;
}

static double speed_up(const suggestion *item) {
  return item->rule_microseconds > 0 ? item->baseline_microseconds / item->rule_microseconds : 0;
}

/* What vmap uses now. */
static const char *baseline_of(const suggestion *item) {
  return item->op->entry->op.decompose ? "decomposition" : "fallback";
}

/* The stock rule that was taken from the op, or NULL. */
static const char *withheld_from(const suggestion *item) {
  return vc_stock_rule_name(item->op->entry->withheld_rule);
}

static const char *line_to_paste(const suggestion *item) {
  return item->fit ? vc_lasting_text(".rule = %s,", item->fit->name) : NULL;
}

static void show_fit(const vc_terminal *terminal, const vc_coverage_settings *s,
                     const suggestion *item) {
  vc_show(terminal, VC_GREEN, "%s\n", line_to_paste(item));
  vc_show_row(terminal, "verified", "it equals the loop in %s case%s, at the %s profile\n",
              vc_spell_count(item->compared).text, vc_plural(item->compared), s->profile->name);
  if (item->fit->partial) {
    vc_show_label(terminal, "partial");
    vc_show(terminal, VC_YELLOW,
            "it covers only some in-dims: it falls back if any tensor but the first is batched\n");
  }
  vc_show_label(terminal, "speed-up");
  if (item->note) {
    vc_show(terminal, VC_YELLOW, "not timed: %s\n", item->note);
    return;
  }
  vc_show(terminal, speed_up(item) < 1 ? VC_YELLOW : VC_GREEN, "%sx",
          vc_spell_figure(speed_up(item)).text);
  vc_show(terminal, VC_PLAIN, " over the %s: %s us, not %s, for %s lane%s\n", baseline_of(item),
          vc_spell_figure(item->rule_microseconds).text,
          vc_spell_figure(item->baseline_microseconds).text, vc_spell_count(s->batch_size).text,
          vc_plural(s->batch_size));
}

static void show_suggestions(const vc_terminal *terminal, const vc_coverage_settings *s,
                             const suggestion *all, int count) {
  int fitted = 0, withheld = 0, recovered = 0;
  for (const suggestion *item = all; item < all + count; item++) {
    fitted += item->fit != NULL;
    withheld += withheld_from(item) != NULL;
    recovered += item->fit && withheld_from(item);
    vc_show(terminal, VC_BOLD, "%s: ", item->op->subject.name);
    if (item->fit) {
      show_fit(terminal, s, item);
    } else {
      vc_show(terminal, VC_YELLOW, "no stock rule fits");
      vc_show(terminal, VC_PLAIN, "%s\n", item->note ? vc_spell("  (%s)", item->note).text : "");
    }
  }
  if (count == 0)
    vc_show(terminal, VC_BOLD, "no op here needs a rule; --without-rule OP takes one away");
  else
    vc_show(terminal, VC_BOLD, "a stock rule fits %d of %d op%s without a rule", fitted, count,
            vc_plural(count));
  if (withheld)
    vc_show(terminal, VC_PLAIN, ", and %d of the %d whose own stock rule was taken away", recovered,
            withheld);
  vc_end_line(terminal);
}

static json_t *figure_json(double figure) { return figure > 0 ? json_real(figure) : json_null(); }

static json_t *suggestions_json(const vc_coverage_settings *s, const suggestion *all, int count) {
  json_t *ops = json_array();
  for (const suggestion *item = all; item < all + count; item++)
    ops = vc_json_append(
        ops,
        json_pack("{so ss? ss? sb sI ss? ss so so so so}", "name",
                  vc_json_text(item->op->subject.name), "rule", item->fit ? item->fit->name : NULL,
                  "line", line_to_paste(item), "partial", item->fit && item->fit->partial,
                  "compared", (json_int_t)item->compared, "withheld", withheld_from(item),
                  "baseline", baseline_of(item), "baseline_us",
                  figure_json(item->baseline_microseconds), "batched_us",
                  figure_json(item->rule_microseconds), "speed_up", figure_json(speed_up(item)),
                  "note", vc_json_text(item->note ? item->note : "")));
  return json_pack("{ss sI so}", "profile", s->profile->name, "batch_size",
                   (json_int_t)s->batch_size, "ops", ops);
}

vc_exit vc_suggest_rules(const vc_coverage_settings *s, const vc_selection *ops, bool named) {
  suggestion *all = vc_lasting(ops->count, sizeof *all);
  int count = 0;
  for (int i = 0; i < ops->count; i++)
    if (wants_rule(ops->subjects[i].entry, named))
      all[count++].op = &ops->subjects[i];
  for (int i = 0; i < vc_stock_rule_count && !vc_was_interrupted(); i++)
    try_rule(s, all, count, &vc_stock_rules[i]);
  for (int i = 0; i < count && !vc_was_interrupted(); i++)
    if (all[i].fit)
      time_fit(s, &all[i]);
  if (vc_was_interrupted())
    vc_cannot_run("interrupted");
  if (s->json)
    vc_answer_in_json(suggestions_json(s, all, count));
  else
    show_suggestions(VC_TERMINAL(stdout), s, all, count);
  return VC_EXIT_OK;
}
