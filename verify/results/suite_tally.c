#include "verify/results/suite_tally.h"

#include <string.h>

const vc_failure *vc_find_missing_rule(const vc_failure *failures, int count) {
  for (int i = 0; i < count; i++)
    if (failures[i].verdict == VC_FAIL_NO_RULE)
      return &failures[i];
  return NULL;
}

const char *vc_why_not_applied(const vc_summary *summary) {
  const vc_counts *counts = &summary->counts;
  const vc_task *task = summary->task;
  bool has_passes =
      task->suite->needs_loop ? summary->telling : counts->no_values && !counts->skipped_as_given;
  if (task->inapplicable || has_passes || counts->failed || counts->xfailed)
    return task->inapplicable;
  if (summary->skip || counts->samples_excused)
    return "an entry skips it";
  if (task->selection.drops_valid_cases && !counts->skipped)
    return VC_DROPPED;
  if (counts->skipped)
    return task->survey ? "it cannot be batched" : VC_DATA_DEPENDENT;
  if (counts->samples == 0 && summary->why_untried[0])
    return summary->why_untried;
  if (counts->samples_too_large)
    return VC_TOO_LARGE;
  return task->suite->needs_loop ? "no case compared any values" : VC_NO_CASE_RAN;
}

const char *vc_why_unchecked(const vc_summary *summary) {
  /* To expect an op to be unverified is to skip it. Such a failure never comes with another. */
  if (summary->xfail_count > 0 && summary->xfails->failures->verdict == VC_FAIL_UNVERIFIED)
    return "no case compared any values, as an entry expects";
  return vc_why_not_applied(summary);
}

bool vc_checked_nothing(const vc_findings *findings) {
  if (findings->interrupted || findings->counts.failed)
    return false;
  if (findings->shard_count)
    return vc_selects_nothing(findings);
  for (int i = 0; i < findings->summary_count; i++)
    if (!vc_why_unchecked(&findings->summaries[i]))
      return false;
  return true;
}

bool vc_selects_nothing(const vc_findings *findings) {
  vc_narrowing selection = vc_whole_selection(findings);
  return selection.total > 0 && selection.selected == 0;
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
    tally->capped += summary->counts.samples_capped > 0;
    tally->failed += summary->failure_count > 0;
    tally->xfailed += summary->failure_count == 0 && summary->xfail_count > 0;
    bool has_run = summary->finished || (findings->shard_count && summary->dtypes.passed);
    tally->passed += !summary->dtypes.failed && has_run && !reason;
    if (reason)
      add_reason(tally, reason);
  }
  return count;
}
