#include "verify/report/status.h"

#include "verify/expect/status.h"
#include "verify/results/suite_tally.h"

static bool is_fatal(vc_verdict verdict) {
  return verdict == VC_FAIL_CRASH || vc_is_stall(verdict);
}

const vc_failure *vc_gravest_failure(const vc_summary *summary) {
  for (int i = 0; i < summary->failure_count; i++)
    if (is_fatal(summary->failures[i].verdict))
      return &summary->failures[i];
  return summary->failures;
}

/* The first xfail that this task has passed against, if the whole run has too; or NULL. */
static const vc_expectation *stale_entry(const vc_findings *findings, const vc_summary *summary) {
  for (const vc_excuse *excuse = summary->task->excuses; excuse; excuse = excuse->next)
    if (vc_has_cases_of(summary, excuse->scope) &&
        vc_status_of_entry(excuse->entry, findings) == VC_ENTRY_STALE)
      return excuse->entry;
  return NULL;
}

vc_task_status vc_status_of_task(const vc_findings *findings, const vc_summary *summary) {
  if (summary->failure_count > 0)
    return is_fatal(vc_gravest_failure(summary)->verdict) ? VC_TASK_CRASHED : VC_TASK_FAILED;
  if (stale_entry(findings, summary))
    return VC_TASK_STALE;
  if (summary->xfail_count > 0)
    return VC_TASK_EXPECTED;
  if (summary->warning_count > 0)
    return VC_TASK_WARNED;
  if (!summary->finished && !summary->task->inapplicable)
    return VC_TASK_UNFINISHED;
  if (vc_why_not_applied(summary))
    return summary->skip ? VC_TASK_SKIPPED : VC_TASK_NOT_APPLIED;
  return summary->counts.by_fallback ? VC_TASK_FALLBACK : VC_TASK_PASSED;
}

vc_phrase vc_describe_entry(const vc_findings *findings, const vc_expectation *entry) {
  vc_phrase spelled = vc_spell_entry(vc_expectations_of(findings), entry);
  return entry->reason[0] ? vc_spell("%s (%s)", spelled.text, entry->reason) : spelled;
}

vc_phrase vc_explain_status(const vc_findings *findings, const vc_summary *summary) {
  int others = summary->failure_count - 1;
  switch (vc_status_of_task(findings, summary)) {
  case VC_TASK_CRASHED:
  case VC_TASK_FAILED:
    return vc_spell("%s%s", vc_gravest_failure(summary)->headline,
                    others ? vc_spell(", and %d other failure%s", others, vc_plural(others)).text
                           : "");
  case VC_TASK_STALE:
    return vc_spell("it %s; delete %s",
                    summary->xfail_count ? "no longer fails in one way" : "passes now",
                    vc_describe_entry(findings, stale_entry(findings, summary)).text);
  case VC_TASK_EXPECTED:
    return vc_spell("%s, as expected by %s", summary->xfails->failures->headline,
                    vc_describe_entry(findings, summary->xfails->entry).text);
  case VC_TASK_WARNED:
    return vc_spell("warning: %s", summary->warnings->headline);
  case VC_TASK_SKIPPED:
    return vc_spell("skipped by %s", vc_describe_entry(findings, summary->skip).text);
  case VC_TASK_UNFINISHED:
    return vc_spell("not finished: %s", findings->interrupted ? "the run was interrupted"
                                                              : "other shards have the rest");
  case VC_TASK_FALLBACK:
    return vc_spell("%s of %s cases went through the fallback",
                    vc_spell_count(summary->counts.by_fallback).text,
                    vc_spell_count(vc_case_count(&summary->counts)).text);
  case VC_TASK_NOT_APPLIED:
    return vc_spell("does not apply: %s", vc_why_not_applied(summary));
  default:
    return (vc_phrase){""};
  }
}

vc_op_findings vc_op_findings_at(const vc_findings *findings, const vc_summary *begin) {
  const vc_summary *last = findings->summaries + findings->summary_count;
  vc_op_findings op = {begin, begin, NULL, VC_TASK_NOT_APPLIED, 0};
  for (; op.end < last && vc_share_subject(begin->task, op.end->task); op.end++) {
    vc_task_status status = vc_status_of_task(findings, op.end);
    op.name = begin->task->subject->name;
    op.status = status < op.status ? status : op.status;
    op.cases += vc_case_count(&op.end->counts);
  }
  return op;
}

vc_census vc_census_of(const vc_findings *findings) {
  vc_census counted = {0};
  VC_FOR_EACH_OP (op, findings) {
    counted.all++;
    counted.failing += op.status < VC_TASK_STALE;
    counted.stale += op.status == VC_TASK_STALE;
    counted.expected += op.status == VC_TASK_EXPECTED;
    counted.warned += op.status == VC_TASK_WARNED;
    counted.skipped += op.status > VC_TASK_PASSED;
  }
  return counted;
}
