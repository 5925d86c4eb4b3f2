#include "verify/expect/status.h"

const vc_expectations *vc_expectations_of(const vc_findings *findings) {
  static const vc_expectations none;
  const vc_task *first = findings->summary_count ? findings->summaries[0].task : NULL;
  return first && first->expectations ? first->expectations : &none;
}

static bool ran_all(const vc_summary *summary, vc_dtypes dtypes) {
  const vc_narrowing *selection = &summary->task->selection;
  return summary->finished && selection->selected == selection->total &&
         !(dtypes & (summary->dtypes.skipped | summary->dtypes.unfinished));
}

vc_entry_status vc_status_of_entry(const vc_expectation *entry, const vc_findings *findings) {
  if (entry->has_expired)
    return VC_ENTRY_EXPIRED;
  int whole_ops = 0;
  bool has_passes = false;
  for (const vc_task_link *task = entry->tasks; task; task = task->next) {
    const vc_summary *summary = &findings->summaries[task->place];
    if (entry->dtypes & (entry->skips ? summary->dtypes.skipped : summary->dtypes.failed))
      return VC_ENTRY_USED;
    whole_ops += ran_all(summary, entry->dtypes);
    has_passes = has_passes || (entry->dtypes & summary->dtypes.passed);
  }
  if (findings->interrupted || findings->shard_count || !whole_ops || whole_ops < entry->op_count)
    return VC_ENTRY_UNJUDGED;
  return has_passes && !entry->skips ? VC_ENTRY_STALE : VC_ENTRY_IDLE;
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
  return vc_spell("%s:%d: %s('%s'%s)%s", expectations->source.name, entry->line,
                  entry->skips ? "skip" : "xfail", entry->op,
                  entry->variant ? vc_spell(", '%s'", entry->variant).text : "",
                  is_default ? "" : vc_spell(" [%s]", entry->suite->name).text);
}
