#include "verify/expect/status.h"

#include "verify/case/op_name.h"
#include "verify/expect/narrowing.h"

const vc_expectations *vc_expectations_of(const vc_findings *findings) {
  static const vc_expectations none;
  const vc_task *first = findings->summary_count ? findings->summaries[0].task : NULL;
  return first && first->expectations ? first->expectations : &none;
}

static bool ran_all(const vc_summary *summary, const vc_expectation *entry) {
  const vc_task *task = summary->task;
  const vc_counts *counts = &summary->counts;
  vc_scope_of_failure scope = entry->scope;
  unsigned lacking = counts->dimensions_out_of_time;
  /* A run that leaves a dimension out defines the cases of an entry, unless the entry names it. */
  if (scope.dimensions != VC_EVERY_DIMENSION)
    lacking |= ~vc_task_dimensions(task) | counts->dimensions_cut | counts->dimensions_skipped;
  return summary->finished && task->selection.selected == task->selection.total &&
         !task->is_replay && !(scope.dimensions & lacking) &&
         !(counts->cases_needless && counts->failed) && !counts->first_cases_out_of_time &&
         !(scope.dtypes & (summary->dtypes.skipped | summary->dtypes.unfinished));
}

static bool meets_any(vc_scope_of_failure scope, const vc_failure *failures, int count) {
  for (int i = 0; i < count; i++) {
    vc_dtypes dtypes = vc_failing_dtypes(&failures[i]);
    if ((!dtypes || (dtypes & scope.dtypes)) && (failures[i].kinds & scope.kinds) &&
        (scope.dimensions == VC_EVERY_DIMENSION || (failures[i].dimensions & scope.dimensions)))
      return true;
  }
  return false;
}

/* A failure that an entry covers only in part is not expected, but the entry is needed for it. */
static bool is_used_by(const vc_summary *summary, const vc_expectation *entry) {
  vc_scope_of_failure scope = entry->scope;
  if (entry->skips)
    return (scope.dtypes & summary->dtypes.skipped) ||
           ((scope.dtypes & summary->task->subject->dtypes) && vc_is_narrow(scope) &&
            (scope.dimensions & summary->counts.dimensions_skipped));
  bool is_met = meets_any(scope, summary->failures, summary->failure_count);
  for (int i = 0; i < summary->xfail_count && !is_met; i++)
    is_met = meets_any(scope, summary->xfails[i].failures, summary->xfails[i].failure_count);
  return is_met;
}

bool vc_has_cases_of(const vc_summary *summary, vc_scope_of_failure scope) {
  vc_dtypes tried = summary->dtypes.passed | summary->dtypes.failed;
  for (vc_dimension dimension = 0; dimension < VC_DIMENSION_COUNT; dimension++)
    if ((scope.dimensions & VC_DIMENSION_BIT(dimension)) && summary->counts.by_dimension[dimension])
      return scope.dtypes & tried;
  return false;
}

vc_entry_status vc_status_of_entry(const vc_expectation *entry, const vc_findings *findings) {
  if (entry->has_expired)
    return VC_ENTRY_EXPIRED;
  int ops = 0;
  bool is_whole = entry->tasks && !findings->interrupted && !findings->shard_count;
  bool has_cases = false;
  for (const vc_task_link *task = entry->tasks; task; task = task->next) {
    const vc_summary *summary = &findings->summaries[task->place];
    if (is_used_by(summary, entry))
      return VC_ENTRY_USED;
    /* A derivative that is covered along with its op is no further op. */
    ops += entry->suite != summary->task->suite ||
           vc_parts_of_name(summary->task->subject->name).derivative.length == 0;
    is_whole = is_whole && ran_all(summary, entry);
    has_cases = has_cases || vc_has_cases_of(summary, entry->scope);
  }
  if (!is_whole || ops < entry->op_count)
    return VC_ENTRY_UNJUDGED;
  return has_cases && !entry->skips ? VC_ENTRY_STALE : VC_ENTRY_IDLE;
}

int vc_count_entries(const vc_findings *findings, vc_entry_status status) {
  const vc_expectations *expectations = vc_expectations_of(findings);
  int count = 0;
  for (int i = 0; i < expectations->count; i++)
    count += vc_status_of_entry(&expectations->items[i], findings) == status;
  return count;
}

vc_phrase vc_spell_entry(const vc_expectations *expectations, const vc_expectation *entry) {
  bool is_default = entry->suite == &vc_suites[VC_SUITE_VMAP_EXHAUSTIVE];
  return vc_spell("%s:%d: %s('%s'%s%s)%s", expectations->source.name, entry->line,
                  entry->skips ? "skip" : "xfail", entry->op,
                  entry->variant ? vc_spell(", '%s'", entry->variant).text : "",
                  vc_spell_narrowing(entry->scope).text,
                  is_default ? "" : vc_spell(" [%s]", entry->suite->name).text);
}

vc_phrase vc_explain_stale(const vc_expectations *expectations, const vc_expectation *entry) {
  return vc_spell("%s: %s; delete line %d", vc_spell_entry(expectations, entry).text,
                  entry->scope.kinds == VC_EVERY_KIND ? "all its cases passed"
                                                      : "no case failed in that way",
                  entry->line);
}
