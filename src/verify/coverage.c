#include "verify/coverage.h"

#include <string.h>

const char *vc_status_name(vc_status status) {
  static const char *const names[VC_STATUS_COUNT] = {"rule", "composite", "fallback",
                                                     "unbatchable"};
  return names[status];
}

static const vc_failure *failure_for_want_of_rule(const vc_summary *summary) {
  for (int i = 0; i < summary->failure_count; i++)
    if (summary->failures[i].verdict == VC_FAIL_NO_RULE)
      return &summary->failures[i];
  return NULL;
}

/* A message about a missing rule begins with the op that lacks it. */
static void name_culprit(vc_writer *note, const char *subject, const char *message) {
  size_t length = strcspn(message, "( ");
  if (length != strlen(subject) || strncmp(message, subject, length) != 0)
    vc_put(note, "it calls %.*s, which falls back", (int)length, message);
}

static void describe_gap(const vc_summary *summary, const vc_failure *gap, vc_coverage *coverage) {
  vc_writer note = VC_WRITER(coverage->note);
  coverage->status = VC_STATUS_FALLBACK;
  coverage->partial = summary->counts.by_rule > 0;
  if (coverage->partial && gap->pattern[0])
    vc_put(&note, "its rule covers only some in-dims: it falls back%s",
           gap->pattern + sizeof "fails" - 1);
  else if (coverage->partial)
    vc_put(&note, "its rule covers only some in-dims, and not %s", gap->remarks[0].text);
  else
    name_culprit(&note, coverage->name, gap->remarks[gap->remark_count - 1].text);
}

vc_coverage vc_coverage_of(const vc_summary *summary) {
  const vc_counts *counts = &summary->counts;
  vc_coverage coverage = {.name = summary->task->subject->name, .status = VC_STATUS_RULE};
  vc_writer note = VC_WRITER(coverage.note);
  const vc_failure *gap = failure_for_want_of_rule(summary);
  if (gap) {
    describe_gap(summary, gap, &coverage);
    return coverage;
  }
  if (counts->units > 0 && counts->units_without_inputs == counts->units) {
    vc_put(&note, "it takes no tensors, so vmap leaves it as it is");
  } else if (counts->by_rule > 0) {
    coverage.status = VC_STATUS_RULE;
  } else if (counts->skipped > 0) {
    coverage.status = VC_STATUS_UNBATCHABLE;
  } else if (counts->no_values > 0) {
    coverage.status = VC_STATUS_COMPOSITE;
  } else {
    coverage.status = VC_STATUS_FALLBACK;
    vc_put(&note, "no rule was seen to work: %s",
           counts->units ? "every case ended in an error" : "it has no samples to run");
  }
  if (summary->failure_count > 0)
    vc_put(&note, "%s%s; run `vmapcheck verify`", note.length ? "; " : "",
           summary->failures[0].headline);
  return coverage;
}
