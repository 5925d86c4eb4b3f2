/* The rows of the summary that say what was not checked in full, task by task. */
#include <string.h>

#include "verify/execute/heap.h"
#include "verify/report/findings.h"
#include "verify/results/suite_tally.h"

/* Each of these puts what there is to say of a task, if anything. */
typedef void note_fn(vc_writer *note, const vc_summary *summary);

static void note_cap(vc_writer *note, const vc_summary *summary) {
  const vc_counts *counts = &summary->counts;
  if (counts->samples_capped && !summary->task->suite->thinned)
    vc_put(note, "%.0f of %.6g choices of in-dims were tried; --profile exhaustive lifts the cap",
           counts->in_dims_tried, counts->in_dims_possible);
}

static void put_units(vc_writer *note, int64_t units, const char *what) {
  if (units)
    vc_put(note, "%s pair%s of sample and dtype %s", vc_spell_count(units).text, vc_plural(units),
           what);
}

static void note_large_samples(vc_writer *note, const vc_summary *summary) {
  put_units(note, summary->counts.samples_too_large, "too large to batch");
}

static void note_cuts(vc_writer *note, const vc_summary *summary) {
  const vc_counts *counts = &summary->counts;
  int64_t too_large = counts->cases_cut - counts->cases_too_slow;
  if (too_large > 0)
    vc_put(note, "%s case%s cut, since its tensors are large", vc_spell_count(too_large).text,
           vc_plural(too_large));
  if (counts->cases_too_slow)
    vc_put(note, "%s%s long batch%s cut, since it is too slow for the time limit",
           note->length ? "; " : "", vc_spell_count(counts->cases_too_slow).text,
           counts->cases_too_slow == 1 ? "" : "es");
  const char *lead = "; none ran on ";
  for (vc_dimension dimension = 0; dimension < VC_DIMENSION_COUNT; dimension++) {
    if ((counts->dimensions_cut & VC_DIMENSION_BIT(dimension)) &&
        !counts->by_dimension[dimension]) {
      vc_put(note, "%s%s", lead, vc_dimension_name(dimension));
      lead = ", ";
    }
  }
}

static void note_needless_cases(vc_writer *note, const vc_summary *summary) {
  int64_t count = summary->counts.cases_needless;
  if (count)
    vc_put(note, "%s further case%s passed over, as sure to end like those before",
           vc_spell_count(count).text, vc_plural(count));
}

static void note_rejected_samples(vc_writer *note, const vc_summary *summary) {
  put_units(note, summary->counts.samples_rejected,
            "given as valid, but rejected even without vmap");
}

static void note_giving_up(vc_writer *note, const vc_summary *summary) {
  put_units(note, summary->counts.samples_given_up,
            "not finished, since it kept hanging, crashing or running out of memory");
}

static void note_fallback(vc_writer *note, const vc_summary *summary) {
  if (summary->counts.by_fallback)
    vc_put(note, "%s cases went through the fallback, and so tested no rule",
           vc_spell_count(summary->counts.by_fallback).text);
}

static void note_skips(vc_writer *note, const vc_summary *summary) {
  const vc_counts *counts = &summary->counts;
  bool has_skips = counts->skipped > counts->samples_excused;
  if (has_skips && summary->task->survey)
    vc_put(note, "cannot be batched in %s cases", vc_spell_count(counts->skipped).text);
  else if (has_skips && summary->task->suite == &vc_suites[VC_SUITE_VMAP_EXHAUSTIVE])
    vc_put(note, "%scannot be batched, since its shape depends on the values",
           counts->compared ? "with some arguments it " : "");
  else if (summary->task->survey && summary->finished && !counts->compared && !counts->failed)
    vc_put(note, "no case compared any values");
}

static void note_dropping(vc_writer *note, const vc_summary *summary) {
  const vc_narrowing *selection = &summary->task->selection;
  const char *reason = summary->finished ? vc_why_not_applied(summary) : NULL;
  if (selection->total > 0 && selection->selected == 0)
    vc_put(note, "the selection takes none of its %s case%s", vc_spell_count(selection->total).text,
           vc_plural(selection->total));
  else if (reason && strcmp(reason, VC_DROPPED) == 0)
    vc_put_text(note, reason);
}

static void put_source(vc_writer *note, const vc_summary *summary, const vc_expectation *entry) {
  vc_put(note, "%s:%d%s%s", summary->task->expectations->source.name, entry->line,
         *entry->reason ? ": " : "", entry->reason);
}

static void note_excuses(vc_writer *note, const vc_summary *summary) {
  put_units(note, summary->counts.samples_excused, "not run, ");
  if (summary->skip) {
    vc_put(note, "by ");
    put_source(note, summary, summary->skip);
  } else if (summary->counts.samples_excused) {
    vc_put(note, "by an entry that no longer applies");
  }
}

static void note_xfails(vc_writer *note, const vc_summary *summary) {
  for (int i = 0; i < summary->xfail_count; i++) {
    vc_put(note, "%s%s, by ", i ? "; " : "", summary->xfails[i].failures[0].headline);
    put_source(note, summary, summary->xfails[i].entry);
  }
}

void vc_show_notes(const vc_terminal *terminal, const vc_findings *findings) {
  static const struct {
    const char *label;
    note_fn *put;
  } notes[] = {{"capped", note_cap},         {"capped", note_large_samples},
               {"capped", note_cuts},        {"stopped", note_needless_cases},
               {"fallback", note_fallback},  {"skipped", note_skips},
               {"dropped", note_dropping},   {"rejected", note_rejected_samples},
               {"given up", note_giving_up}, {"skipped", note_excuses},
               {"xfailed", note_xfails}};
  const vc_counts *counts = &findings->counts;
  if (counts->samples_leaks_unseen) {
    vc_show_label(terminal, "leaks");
    vc_show(terminal, VC_YELLOW, "left out%s: %s\n",
            counts->by_dimension[VC_DIMENSION_LEAKS] ? " in part" : "", VC_LEAKS_UNSEEN);
  }
  if (!counts->samples_capped && !counts->samples_too_large && !counts->cases_cut) {
    vc_show_row(terminal, "capped", "nothing: every choice of in-dims was tried\n");
  }
  for (size_t n = 0; n < sizeof notes / sizeof *notes; n++) {
    for (int i = 0; i < findings->summary_count; i++) {
      char text[1024];
      vc_writer note = VC_WRITER(text);
      notes[n].put(&note, &findings->summaries[i]);
      if (note.length == 0)
        continue;
      vc_show_label(terminal, notes[n].label);
      vc_show_task(terminal, VC_PLAIN, findings->summaries[i].task);
      vc_show(terminal, VC_PLAIN, ": %s\n", text);
    }
  }
}
