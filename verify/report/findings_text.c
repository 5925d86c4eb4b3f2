/* The summary of a run, as text. */
#include "verify/report/expectations.h"
#include "verify/report/findings.h"
#include "verify/results/suite_tally.h"

vc_line vc_describe_selection(const vc_findings *findings) {
  vc_line line;
  vc_writer writer = VC_WRITER(line.text);
  vc_narrowing selection = vc_whole_selection(findings);
  if (selection.criteria)
    vc_put(&writer, "%s of %s case%s, by the criteria '%s'",
           vc_spell_count(selection.selected).text, vc_spell_count(selection.total).text,
           vc_plural(selection.total), selection.criteria);
  return line;
}

vc_line vc_explain_empty_run(const vc_findings *findings) {
  const vc_task *first = findings->summaries->task;
  vc_narrowing selection = vc_whole_selection(findings);
  vc_line line;
  vc_writer writer = VC_WRITER(line.text);
  vc_put_text(&writer, "nothing was checked");
  if (vc_selects_nothing(findings))
    vc_put(&writer, ": the criteria '%s' select none of %s test%s", selection.criteria,
           vc_spell_count(selection.total).text, vc_plural(selection.total));
  else
    vc_put(&writer, "%s: %s does not apply to %s: %s",
           findings->summary_count > 1 ? "; for example" : "", first->suite->name,
           first->subject->name, vc_why_unchecked(findings->summaries));
  return line;
}

static void show_selection(const vc_terminal *terminal, const vc_findings *findings) {
  vc_line selection = vc_describe_selection(findings);
  if (!selection.text[0])
    return;
  vc_show_label(terminal, "selected");
  vc_show(terminal, VC_PLAIN, "%s", selection.text);
  vc_end_line(terminal);
}

static void show_cases(const vc_terminal *terminal, const vc_counts *counts) {
  const struct {
    int64_t count;
    const char *what;
  } kinds[] = {{counts->rejected, "were rejected by both sides"},
               {counts->no_values, "had none to compare"},
               {counts->skipped, "were skipped"},
               {counts->xfailed, "failed as expected"},
               {counts->failed, "failed"}};
  vc_show_label(terminal, "cases");
  vc_show(terminal, VC_PLAIN, "%s: %s compared values", vc_spell_count(vc_case_count(counts)).text,
          vc_spell_count(counts->compared).text);
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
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
    vc_show(terminal, VC_PLAIN, "%s", shown ? "," : "");
    if (shown % (covered ? PER_LINE : 2 * PER_LINE) == 0) {
      if (shown)
        vc_end_line(terminal);
      vc_show_label(terminal, shown ? "" : covered ? "covered" : "left out");
    } else {
      vc_show(terminal, VC_PLAIN, " ");
    }
    vc_show(terminal, VC_PLAIN, "%s%s%s", vc_dimension_name(dimension), covered ? " " : "",
            covered ? vc_spell_count(count).text : "");
    shown++;
  }
  if (shown)
    vc_end_line(terminal);
}

/* A subject is skipped if no suite says anything of it. */
static int skipped_subjects(const vc_findings *findings) {
  const vc_summary *summaries = findings->summaries;
  int skipped = 0;
  bool all_skipped = true;
  for (int i = 0; i < findings->summary_count; i++) {
    all_skipped = all_skipped && vc_why_not_applied(&summaries[i]);
    if (i + 1 < findings->summary_count &&
        vc_share_subject(summaries[i].task, summaries[i + 1].task))
      continue;
    skipped += all_skipped;
    all_skipped = true;
  }
  return skipped;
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
  for (int i = 0; i < tally->reason_count; i++) {
    vc_show_label(terminal, "");
    vc_show(terminal, VC_PLAIN, "  does not apply to %d: %s", tally->reasons[i].count,
            tally->reasons[i].text);
    vc_end_line(terminal);
  }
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

static void show_unprepared(const vc_terminal *terminal, const vc_suite *suite) {
  vc_show_label(terminal, "unprepared");
  vc_show(terminal, VC_PLAIN, "%s ran by plain vmap, since its check cannot be traced",
          suite->name);
  vc_end_line(terminal);
}

static void show_suites(const vc_terminal *terminal, const vc_findings *findings) {
  vc_suite_tally tallies[VC_SUITE_COUNT];
  int count = vc_tally_suites(findings, tallies);
  if (count == 1)
    vc_show(terminal, VC_BOLD, "%s", tallies->suite->name);
  else
    vc_show(terminal, VC_BOLD, "%d suites", count);
  const vc_task *first = findings->summaries[0].task;
  vc_show(terminal, VC_PLAIN, "%s, profile %s, seed %llu, %.2f s",
          first->no_fallback ? " without the fallback" : "", first->profile->name,
          (unsigned long long)first->seed, findings->seconds);
  vc_end_line(terminal);
  for (int i = 0; i < count && needs_table(findings); i++)
    show_suite(terminal, &tallies[i], i == 0);
  for (int i = 0; i < count && first->prepared; i++)
    if (!tallies[i].prepared)
      show_unprepared(terminal, tallies[i].suite);
}

static void show_verdict(const vc_terminal *terminal, const vc_findings *findings) {
  int stale = vc_show_stale_entries(terminal, findings);
  int ops = vc_subject_count(findings);
  int failing = 0;
  const vc_task *last = NULL;
  for (int i = 0; i < findings->summary_count; i++) {
    const vc_task *task = findings->summaries[i].task;
    if (findings->summaries[i].failure_count == 0 || (last && vc_share_subject(task, last)))
      continue;
    vc_show(terminal, failing ? VC_PLAIN : VC_RED, "%s", failing ? ", " : "FAILED ");
    vc_show(terminal, VC_PLAIN, "%s", task->subject->name);
    failing++;
    last = task;
  }
  if (failing) {
    vc_show(terminal, VC_PLAIN, " (%d of %d op%s)", failing, ops, vc_plural(ops));
    vc_end_line(terminal);
  }
  if (findings->interrupted) {
    int finished = 0;
    for (int i = 0; i < findings->summary_count; i++)
      finished += findings->summaries[i].finished;
    vc_show(terminal, VC_YELLOW, "INTERRUPTED ");
    vc_show(terminal, VC_PLAIN, "with %d of %d checks finished; this summary is partial", finished,
            findings->summary_count);
    vc_end_line(terminal);
  } else if (vc_checked_nothing(findings)) {
    vc_show(terminal, VC_RED, "NOTHING CHECKED ");
    vc_show(terminal, VC_PLAIN, "in %d op%s", ops, vc_plural(ops));
    vc_end_line(terminal);
  } else if (findings->shard_count) {
    vc_show(terminal, failing ? VC_RED : VC_GREEN, "%s", failing ? "FAILED " : "PASSED ");
    vc_show(terminal, VC_PLAIN, "shard %d of %d; only `merge` can judge the whole run",
            findings->shard, findings->shard_count);
    vc_end_line(terminal);
  } else if (!failing && stale) {
    vc_show(terminal, VC_RED, "FAILED ");
    vc_show(terminal, VC_PLAIN, "%d stale xfail%s", stale, vc_plural(stale));
    vc_end_line(terminal);
  } else if (!failing) {
    vc_show(terminal, VC_GREEN, "PASSED ");
    int skipped = skipped_subjects(findings);
    vc_show(terminal, VC_PLAIN, "%d op%s", ops - skipped, vc_plural(ops - skipped));
    if (skipped)
      vc_show(terminal, VC_PLAIN, ", and %d skipped", skipped);
    if (findings->counts.xfailed)
      vc_show(terminal, VC_PLAIN, ", with %s case%s that failed as expected",
              vc_spell_count(findings->counts.xfailed).text, vc_plural(findings->counts.xfailed));
    vc_end_line(terminal);
  }
}

void vc_show_findings(const vc_terminal *terminal, const vc_findings *findings,
                      const char *const *replay) {
  for (int i = 0; i < findings->summary_count; i++)
    for (int k = 0; k < findings->summaries[i].failure_count; k++)
      vc_show_failure(terminal, &findings->summaries[i], &findings->summaries[i].failures[k],
                      replay);
  show_suites(terminal, findings);
  show_selection(terminal, findings);
  show_cases(terminal, &findings->counts);
  show_dimensions(terminal, findings, true);
  show_dimensions(terminal, findings, false);
  vc_show_notes(terminal, findings);
  vc_show_unused_entries(terminal, findings);
  show_verdict(terminal, findings);
}
