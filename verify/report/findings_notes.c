/* The rows of the summary that say what was not checked in full, and which entries went unused. */
#include <string.h>

#include "verify/execute/heap.h"
#include "verify/expect/status.h"
#include "verify/report/findings.h"
#include "verify/results/constants.h"
#include "verify/results/suite_tally.h"

/* A row is shown only in the turn of its label, so that those of one label come together. */
typedef struct {
  const vc_terminal *terminal;
  const vc_summary *summary;
  const char *label;
  int *rows; /* that the label has had */
} turn;

/* A survey may have thousands. */
enum { MOST_ROWS_IN_SURVEY = 10 };

VC_PRINTF(3, 4)
static void note(const turn *t, const char *label, const char *format, ...) {
  if (strcmp(label, t->label) != 0 ||
      (t->summary->task->survey && ++*t->rows > MOST_ROWS_IN_SURVEY))
    return;
  va_list values;
  va_start(values, format);
  vc_show_label(t->terminal, label);
  vc_show_task(t->terminal, VC_PLAIN, t->summary->task);
  vc_show(t->terminal, VC_PLAIN, ": %s\n", vc_phrase_of(format, values).text);
  va_end(values);
}

static void note_units(const turn *t, const char *label, int64_t units, const char *what) {
  if (units)
    note(t, label, "%s pair%s of sample and dtype %s", vc_spell_count(units).text, vc_plural(units),
         what);
}

static vc_phrase describe_caps(const vc_counts *counts) {
  vc_phrase phrase;
  vc_writer caps = VC_WRITER(phrase.text);
  if (counts->samples_capped)
    vc_put(&caps, "%.0f of %.6g choices of in-dims were tried%s; ", counts->in_dims_tried,
           counts->in_dims_possible,
           counts->samples_in_pairs     ? ", which cover every pair of inputs"
           : counts->samples_in_triples ? ", which cover every triple of inputs"
                                        : "");
  if (counts->cases_over_budget)
    vc_put(&caps, "%s cases on the other axes were over the budget; ",
           vc_spell_count(counts->cases_over_budget).text);
  return phrase;
}

static vc_phrase describe_cuts(const vc_counts *counts) {
  vc_phrase phrase;
  vc_writer cuts = VC_WRITER(phrase.text);
  int64_t too_large = counts->cases_cut - counts->cases_too_slow;
  if (too_large > 0)
    vc_put(&cuts, "%s case%s cut, since its tensors are large", vc_spell_count(too_large).text,
           vc_plural(too_large));
  if (counts->cases_too_slow)
    vc_put(&cuts, "%s%s long batch%s cut, since it is too slow for the time limit",
           cuts.length ? "; " : "", vc_spell_count(counts->cases_too_slow).text,
           counts->cases_too_slow == 1 ? "" : "es");
  int shown = 0;
  for (vc_dimension dimension = 0; dimension < VC_DIMENSION_COUNT; dimension++)
    if ((counts->dimensions_cut & VC_DIMENSION_BIT(dimension)) && !counts->by_dimension[dimension])
      vc_put(&cuts, "%s%s", shown++ ? ", " : "; none ran on ", vc_dimension_name(dimension));
  return phrase;
}

static vc_phrase source_of(const vc_task *task, const vc_expectation *entry) {
  return vc_spell("%s:%d%s%s", task->expectations->source.name, entry->line,
                  *entry->reason ? ": " : "", entry->reason);
}

static vc_phrase names_of(unsigned dimensions) {
  const char *names[VC_DIMENSION_COUNT];
  int count = 0;
  for (; dimensions; dimensions &= dimensions - 1)
    names[count++] = vc_dimension_name((vc_dimension)__builtin_ctz(dimensions));
  return vc_spell_list(names, count);
}

static void note_skips(const turn *t, const vc_summary *summary) {
  const vc_counts *counts = &summary->counts;
  const vc_task *task = summary->task;
  bool has_skips = counts->skipped > counts->samples_excused;
  if (has_skips && task->survey)
    note(t, "skipped", "cannot be batched in %s cases", vc_spell_count(counts->skipped).text);
  else if (has_skips && task->suite == &vc_suites[VC_SUITE_VMAP_EXHAUSTIVE])
    note(t, "skipped", "%scannot be batched, since its shape depends on the values",
         counts->compared ? "with some arguments it " : "");
  else if (task->survey && summary->finished && !counts->compared && !counts->failed)
    note(t, "skipped", "no case compared any values");
  if (counts->dimensions_skipped)
    note(t, "skipped", "an entry leaves out %s", names_of(counts->dimensions_skipped).text);
  note_units(t, "skipped", counts->samples_excused,
             summary->skip ? vc_spell("not run, by %s", source_of(task, summary->skip).text).text
                           : "not run, by an entry that no longer applies");
}

static void note_constants(const turn *t, const vc_summary *summary) {
  vc_phrase constants;
  vc_writer writer = VC_WRITER(constants.text);
  if (summary->finished && !summary->counts.failed && !summary->task->subject->is_function)
    vc_put_constants(&writer, summary->notes);
  if (writer.length)
    note(t, "constant", "%s in every case; add a sample with another value", constants.text);
}

static void note_task(const turn *t, const vc_summary *summary) {
  const vc_counts *counts = &summary->counts;
  const vc_task *task = summary->task;
  if ((counts->samples_capped || counts->cases_over_budget) && !task->suite->thinned)
    note(t, "capped", "%s--profile exhaustive lifts the cap", describe_caps(counts).text);
  note_units(t, "capped", counts->samples_too_large, "too large to batch");
  if (counts->cases_cut)
    note(t, "capped", "%s", describe_cuts(counts).text);
  if (counts->cases_needless)
    note(t, "stopped", "%s further case%s passed over, as sure to end like those before",
         vc_spell_count(counts->cases_needless).text, vc_plural(counts->cases_needless));
  if (counts->by_fallback)
    note(t, "fallback", "%s cases went through the fallback, and so tested no rule",
         vc_spell_count(counts->by_fallback).text);
  note_skips(t, summary);
  note_constants(t, summary);
  const char *reason = summary->finished ? vc_why_not_applied(summary) : NULL;
  if (task->selection.total > 0 && task->selection.selected == 0)
    note(t, "dropped", "the selection takes none of its %s case%s",
         vc_spell_count(task->selection.total).text, vc_plural(task->selection.total));
  else if (reason && strcmp(reason, VC_DROPPED) == 0)
    note(t, "dropped", VC_DROPPED);
  note_units(t, "rejected", counts->samples_rejected,
             "given as valid, but rejected even without vmap");
  note_units(t, "given up", counts->samples_given_up,
             "not finished, since it kept hanging, crashing or running out of memory");
  for (int i = 0; i < summary->warning_count; i++) {
    const char *pardon = vc_pardon_of(&summary->warnings[i]);
    note(t, "warning", "%s", pardon ? pardon : summary->warnings[i].headline);
  }
  for (int i = 0; i < summary->xfail_count; i++)
    note(t, "xfailed", "%s, by %s", summary->xfails[i].failures->headline,
         source_of(task, summary->xfails[i].entry).text);
}

static void show_unused_entries(const vc_terminal *terminal, const vc_findings *findings) {
  const vc_expectations *expectations = vc_expectations_of(findings);
  for (int i = 0; i < expectations->count; i++) {
    const vc_expectation *entry = &expectations->items[i];
    if (entry->has_expired) {
      vc_show_row(terminal, "expired", "%s", vc_spell_entry(expectations, entry).text);
      vc_show(terminal, VC_YELLOW, " held until %s, and no longer applies\n",
              vc_spell_date(entry->until).text);
    } else if (vc_status_of_entry(entry, findings) == VC_ENTRY_IDLE) {
      vc_show_row(terminal, "idle", "%s", vc_spell_entry(expectations, entry).text);
      vc_show(terminal, VC_YELLOW, " has no cases to apply to\n");
    }
  }
  int unjudged = vc_count_entries(findings, VC_ENTRY_UNJUDGED);
  if (unjudged)
    vc_show_row(terminal, "unjudged",
                "%d of the entries in %s, whose cases are not all in this run\n", unjudged,
                expectations->source.name);
}

void vc_show_notes(const vc_terminal *terminal, const vc_findings *findings) {
  static const char *const labels[] = {"capped",   "constant", "fallback", "skipped", "dropped",
                                       "rejected", "given up", "stopped",  "warning", "xfailed"};
  const vc_counts *counts = &findings->counts;
  if (counts->samples_leaks_unseen) {
    vc_show_label(terminal, "leaks");
    vc_show(terminal, VC_YELLOW, "left out%s: %s\n",
            counts->by_dimension[VC_DIMENSION_LEAKS] ? " in part" : "", VC_LEAKS_UNSEEN);
  }
  if (!counts->samples_capped && !counts->samples_too_large && !counts->cases_cut)
    vc_show_row(terminal, "capped", "nothing: every choice of in-dims was tried\n");
  for (int k = 0; k < VC_LENGTH(labels); k++) {
    int rows = 0;
    for (int i = 0; i < findings->summary_count; i++)
      note_task(&(turn){terminal, &findings->summaries[i], labels[k], &rows},
                &findings->summaries[i]);
    if (rows > MOST_ROWS_IN_SURVEY)
      vc_show_row(terminal, labels[k], "and %d more; --json counts them for each op\n",
                  rows - MOST_ROWS_IN_SURVEY);
  }
  show_unused_entries(terminal, findings);
}
