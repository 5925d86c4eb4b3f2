#include "verify/suite_tally.h"

#include <string.h>

const char *vc_why_not_applied(const vc_summary *summary) {
  const vc_counts *counts = &summary->counts;
  const vc_task *task = summary->task;
  bool has_passes =
      task->suite->needs_loop ? counts->compared : counts->no_values && !counts->skipped_as_given;
  if (task->inapplicable || has_passes || counts->failed || counts->xfailed)
    return task->inapplicable;
  if (summary->skip || counts->units_excused)
    return "an entry skips it";
  if (task->selection.drops_valid_cases && !counts->skipped)
    return "the selection leaves nothing to compare";
  if (counts->skipped)
    return task->survey ? "it cannot be batched" : VC_DATA_DEPENDENT;
  if (counts->units == 0 && summary->why_untried[0])
    return summary->why_untried;
  if (!task->suite->needs_loop)
    return NULL;
  return counts->units_too_large ? VC_TOO_LARGE : "no case compared any values";
}

bool vc_checked_nothing(const vc_findings *findings) {
  for (int i = 0; i < findings->summary_count; i++)
    if (findings->summaries[i].skip)
      return false;
  return !findings->interrupted && !findings->shard_count && !vc_case_count(&findings->counts);
}

static void add_reason(vc_suite_tally *tally, const char *text) {
  int i = 0;
  while (i < tally->reason_count && strcmp(tally->reasons[i].text, text) != 0)
    i++;
  if (i == VC_MOST_REASONS)
    tally->reasons[--i].text = "other reasons";
  else if (i == tally->reason_count)
    tally->reasons[tally->reason_count++].text = text;
  tally->reasons[i].count++;
}

int vc_tally_suites(const vc_findings *findings, vc_suite_tally tallies[VC_SUITE_COUNT]) {
  int count = 0;
  for (int i = 0; i < findings->summary_count; i++) {
    const vc_summary *summary = &findings->summaries[i];
    vc_suite_tally *tally = tallies;
    while (tally < tallies + count && tally->suite != summary->task->suite)
      tally++;
    if (tally == tallies + count)
      tallies[count++] = (vc_suite_tally){.suite = summary->task->suite,
                                          .prepared = vc_runs_prepared(summary->task)};
    const char *reason = summary->finished ? vc_why_not_applied(summary) : NULL;
    tally->cases += vc_case_count(&summary->counts);
    tally->capped += summary->counts.units_capped > 0;
    tally->failed += summary->failure_count > 0;
    tally->xfailed += summary->failure_count == 0 && summary->xfail_count > 0;
    bool has_run = summary->finished || (findings->shard_count && summary->dtypes.passed);
    tally->passed += !summary->dtypes.failed && has_run && !reason;
    if (reason)
      add_reason(tally, reason);
  }
  return count;
}
