#include "verify/results/findings.h"

#include <stdlib.h>

void vc_findings_free(vc_findings *findings) {
  for (int i = 0; i < findings->summary_count; i++)
    vc_summary_free(&findings->summaries[i]);
  free(findings->summaries);
  *findings = (vc_findings){0};
}

int vc_subject_count(const vc_findings *findings) {
  const vc_summary *summaries = findings->summaries;
  int count = 0;
  for (int i = 0; i < findings->summary_count; i++)
    count += i == 0 || !vc_share_subject(summaries[i].task, summaries[i - 1].task);
  return count;
}

vc_narrowing vc_whole_selection(const vc_findings *findings) {
  vc_narrowing whole = {0};
  for (int i = 0; i < findings->summary_count; i++) {
    const vc_narrowing *part = &findings->summaries[i].task->selection;
    whole.criteria = part->criteria;
    whole.total += part->total;
    whole.selected += part->selected;
  }
  return whole;
}

unsigned vc_planned_dimensions(const vc_findings *findings) {
  unsigned planned = 0;
  for (int i = 0; i < findings->summary_count; i++)
    planned |= vc_task_dimensions(findings->summaries[i].task);
  for (vc_dimension dimension = 0; dimension < VC_DIMENSION_COUNT; dimension++)
    if (vc_why_untried(&findings->counts, dimension))
      planned &= ~VC_DIMENSION_BIT(dimension);
  return planned;
}
