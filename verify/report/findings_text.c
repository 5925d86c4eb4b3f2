/* The summary of a run, as text. */
#include "verify/expect/status.h"
#include "verify/report/findings.h"
#include "verify/report/status.h"
#include "verify/results/suite_tally.h"

vc_phrase vc_describe_selection(const vc_findings *findings) {
  vc_narrowing selection = vc_whole_selection(findings);
  if (!selection.criteria)
    return (vc_phrase){""};
  return vc_spell("%s of %s case%s, by the criteria '%s'", vc_spell_count(selection.selected).text,
                  vc_spell_count(selection.total).text, vc_plural(selection.total),
                  selection.criteria);
}

vc_phrase vc_explain_empty_run(const vc_findings *findings) {
  const vc_task *first = findings->summaries->task;
  vc_narrowing selection = vc_whole_selection(findings);
  if (vc_selects_nothing(findings))
    return vc_spell("nothing was checked: the criteria '%s' select none of %s test%s",
                    selection.criteria, vc_spell_count(selection.total).text,
                    vc_plural(selection.total));
  return vc_spell("nothing was checked%s: %s does not apply to %s: %s",
                  findings->summary_count > 1 ? "; for example" : "", first->suite->name,
                  first->subject->name, vc_why_unchecked(findings->summaries));
}

static void show_cases(const vc_terminal *terminal, const vc_counts *counts) {
  const struct {
    int64_t count;
    const char *what;
  } kinds[] = {{counts->rejected, "were rejected by both sides"},
               {counts->no_values, "had none to compare"},
               {counts->skipped, "were skipped"},
               {counts->tolerated, "differed in a way that fails nothing"},
               {counts->xfailed, "failed as expected"},
               {counts->failed, "failed"}};
  vc_show_row(terminal, "cases", "%s: %s compared values",
              vc_spell_count(vc_case_count(counts)).text, vc_spell_count(counts->compared).text);
  for (int i = 0; i < VC_LENGTH(kinds); i++)
    if (kinds[i].count)
      vc_show(terminal, VC_PLAIN, ", %s %s", vc_spell_count(kinds[i].count).text, kinds[i].what);
  vc_end_line(terminal);
}

/* Either the dimensions that had cases, with their counts, or those that were not planned. */
static void show_dimensions(const vc_terminal *terminal, const vc_findings *findings,
                            bool covered) {
  enum { PER_LINE = 4 };
  unsigned planned = vc_planned_dimensions(findings);
  int shown = 0;
  for (vc_dimension dimension = 0; dimension < VC_DIMENSION_COUNT; dimension++) {
    int64_t count = findings->counts.by_dimension[dimension];
    if (covered ? count == 0 : (planned & VC_DIMENSION_BIT(dimension)) != 0)
      continue;
    bool begins_line = shown % (covered ? PER_LINE : 2 * PER_LINE) == 0;
    if (shown)
      vc_show(terminal, VC_PLAIN, begins_line ? ",\n" : ", ");
    if (begins_line)
      vc_show_label(terminal, shown ? "" : covered ? "covered" : "left out");
    vc_show(terminal, VC_PLAIN, "%s%s%s", vc_dimension_name(dimension), covered ? " " : "",
            covered ? vc_spell_count(count).text : "");
    shown++;
  }
  if (shown)
    vc_end_line(terminal);
}

static void show_suite(const vc_terminal *terminal, const vc_suite_tally *tally, bool is_first) {
  vc_show_label(terminal, is_first ? "suites" : "");
  vc_show(terminal, VC_BOLD, "%s", tally->suite->name);
  vc_show(terminal, VC_PLAIN, ": %d passed", tally->passed);
  if (tally->failed)
    vc_show(terminal, VC_RED, ", %d failed", tally->failed);
  if (tally->xfailed)
    vc_show(terminal, VC_YELLOW, ", %d failed as expected", tally->xfailed);
  vc_show(terminal, VC_PLAIN, ", in %s cases", vc_spell_count(tally->cases).text);
  if (tally->capped && tally->suite->thinned)
    vc_show(terminal, VC_PLAIN, "; in-dims capped for %d", tally->capped);
  vc_end_line(terminal);
  for (int i = 0; i < tally->reason_count; i++)
    vc_show_row(terminal, "", "  does not apply to %d: %s\n", tally->reasons[i].count,
                tally->reasons[i].text);
}

/* The default suite alone needs no such table: a note tells of each op that it has run and skipped.
 */
static bool needs_table(const vc_findings *findings) {
  for (int i = 0; i < findings->summary_count; i++) {
    const vc_task *task = findings->summaries[i].task;
    if (task->inapplicable || task->suite != &vc_suites[VC_SUITE_VMAP_EXHAUSTIVE])
      return true;
  }
  return false;
}

static void show_suites(const vc_terminal *terminal, const vc_findings *findings) {
  vc_suite_tally tallies[VC_SUITE_COUNT];
  int count = vc_tally_suites(findings, tallies);
  if (count == 1)
    vc_show(terminal, VC_BOLD, "%s", tallies->suite->name);
  else
    vc_show(terminal, VC_BOLD, "%d suites", count);
  const vc_task *first = findings->summaries[0].task;
  vc_show(terminal, VC_PLAIN, "%s, profile %s, seed %llu, %.2f s\n",
          first->no_fallback ? " without the fallback" : "", first->profile->name,
          (unsigned long long)first->seed, findings->seconds);
  for (int i = 0; i < count && needs_table(findings); i++)
    show_suite(terminal, &tallies[i], i == 0);
  for (int i = 0; i < count && first->prepared; i++)
    if (!tallies[i].prepared)
      vc_show_row(terminal, "unprepared",
                  "%s ran by plain vmap, since its check cannot be traced\n",
                  tallies[i].suite->name);
}

static void show_outcome(const vc_terminal *terminal, vc_ink ink, const char *word,
                         vc_phrase rest) {
  vc_show(terminal, ink, "%s ", word);
  vc_show(terminal, VC_PLAIN, "%s\n", rest.text);
}

static void show_culprits(const vc_terminal *terminal, const vc_findings *findings, vc_census ops) {
  const vc_expectations *expectations = vc_expectations_of(findings);
  for (int i = 0; i < expectations->count; i++) {
    const vc_expectation *entry = &expectations->items[i];
    if (vc_status_of_entry(entry, findings) == VC_ENTRY_STALE)
      show_outcome(terminal, VC_RED, "STALE", vc_explain_stale(expectations, entry));
  }
  if (!ops.failing)
    return;
  vc_show(terminal, VC_RED, "FAILED ");
  int shown = 0;
  VC_FOR_EACH_OP (op, findings)
    if (op.status <= VC_TASK_FAILED)
      vc_show(terminal, VC_PLAIN, "%s%s", shown++ ? ", " : "", op.name);
  vc_show(terminal, VC_PLAIN, " (%d of %d op%s)\n", ops.failing, ops.all, vc_plural(ops.all));
}

static void show_verdict(const vc_terminal *terminal, const vc_findings *findings) {
  vc_census ops = vc_census_of(findings);
  show_culprits(terminal, findings, ops);
  int stale = vc_count_entries(findings, VC_ENTRY_STALE), finished = 0;
  int passed = ops.all - ops.skipped;
  int64_t xfailed = findings->counts.xfailed;
  for (int i = 0; i < findings->summary_count; i++)
    finished += findings->summaries[i].finished;
  if (findings->interrupted)
    show_outcome(terminal, VC_YELLOW, "INTERRUPTED",
                 vc_spell("with %d of %d checks finished; this summary is partial", finished,
                          findings->summary_count));
  else if (vc_checked_nothing(findings))
    show_outcome(terminal, VC_RED, "NOTHING CHECKED",
                 vc_spell("in %d op%s", ops.all, vc_plural(ops.all)));
  else if (findings->shard_count)
    show_outcome(terminal, ops.failing ? VC_RED : VC_GREEN, ops.failing ? "FAILED" : "PASSED",
                 vc_spell("shard %d of %d; only `merge` can judge the whole run", findings->shard,
                          findings->shard_count));
  else if (!ops.failing && stale)
    show_outcome(terminal, VC_RED, "FAILED", vc_spell("%d stale xfail%s", stale, vc_plural(stale)));
  else if (!ops.failing)
    show_outcome(terminal, VC_GREEN, "PASSED",
                 vc_spell("%d op%s%s%s", passed, vc_plural(passed),
                          ops.skipped ? vc_spell(", and %d skipped", ops.skipped).text : "",
                          xfailed ? vc_spell(", with %s case%s that failed as expected",
                                             vc_spell_count(xfailed).text, vc_plural(xfailed))
                                        .text
                                  : ""));
}

void vc_show_findings(const vc_terminal *terminal, const vc_findings *findings,
                      const char *const *replay) {
  for (int i = 0; i < findings->summary_count; i++)
    for (int k = 0; k < findings->summaries[i].failure_count; k++)
      vc_show_failure(terminal, &findings->summaries[i], &findings->summaries[i].failures[k],
                      replay);
  show_suites(terminal, findings);
  if (vc_whole_selection(findings).criteria)
    vc_show_row(terminal, "selected", "%s\n", vc_describe_selection(findings).text);
  show_cases(terminal, &findings->counts);
  show_dimensions(terminal, findings, true);
  show_dimensions(terminal, findings, false);
  vc_show_notes(terminal, findings);
  show_verdict(terminal, findings);
}
