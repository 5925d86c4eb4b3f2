#include "verify/report/status.h"

#include "base/terminal.h"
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
  vc_entry_walk walk = vc_walk_entries(vc_expectations_of(findings), summary->task->subject->name);
  for (const vc_expectation *entry; (entry = vc_next_entry(&walk));) {
    if ((entry->dtypes & summary->dtypes.passed & ~summary->dtypes.failed) &&
        vc_applies_to_task(entry, summary->task) &&
        vc_status_of_entry(entry, findings) == VC_ENTRY_STALE)
      return entry;
  }
  return NULL;
}

vc_task_status vc_status_of_task(const vc_findings *findings, const vc_summary *summary) {
  if (summary->failure_count > 0)
    return is_fatal(vc_gravest_failure(summary)->verdict) ? VC_TASK_CRASHED : VC_TASK_FAILED;
  if (stale_entry(findings, summary))
    return VC_TASK_STALE;
  if (summary->xfail_count > 0)
    return VC_TASK_EXPECTED;
  if (!summary->finished && !summary->task->inapplicable)
    return VC_TASK_UNFINISHED;
  if (vc_why_not_applied(summary))
    return summary->skip ? VC_TASK_SKIPPED : VC_TASK_NOT_APPLIED;
  return summary->counts.by_fallback ? VC_TASK_FALLBACK : VC_TASK_PASSED;
}

static void put_failures(vc_writer *line, const vc_summary *summary) {
  const vc_failure *gravest = vc_gravest_failure(summary);
  int others = summary->failure_count - 1;
  vc_put_text(line, gravest->headline);
  if (others)
    vc_put(line, ", and %d other failure%s", others, vc_plural(others));
}

static void put_entry(vc_writer *line, const vc_findings *findings, const vc_expectation *entry) {
  vc_put_expectation(line, vc_expectations_of(findings), entry);
  if (entry->reason[0])
    vc_put(line, " (%s)", entry->reason);
}

static void put_status(vc_writer *line, const vc_findings *findings, const vc_summary *summary) {
  switch (vc_status_of_task(findings, summary)) {
  case VC_TASK_CRASHED:
  case VC_TASK_FAILED:
    put_failures(line, summary);
    break;
  case VC_TASK_STALE:
    vc_put_text(line, "it passes now; delete ");
    put_entry(line, findings, stale_entry(findings, summary));
    break;
  case VC_TASK_EXPECTED:
    vc_put(line, "%s, as expected by ", summary->xfails[0].failures[0].headline);
    put_entry(line, findings, summary->xfails[0].entry);
    break;
  case VC_TASK_SKIPPED:
    vc_put_text(line, "skipped by ");
    put_entry(line, findings, summary->skip);
    break;
  case VC_TASK_UNFINISHED:
    vc_put_text(line, findings->interrupted ? "not finished: the run was interrupted"
                                            : "not finished: other shards have the rest");
    break;
  case VC_TASK_FALLBACK:
    vc_put(line, "%s of %s cases went through the fallback",
           vc_spell_count(summary->counts.by_fallback).text,
           vc_spell_count(vc_case_count(&summary->counts)).text);
    break;
  case VC_TASK_NOT_APPLIED:
    vc_put(line, "does not apply: %s", vc_why_not_applied(summary));
    break;
  default:
    break;
  }
}

vc_line vc_describe_entry(const vc_findings *findings, const vc_expectation *entry) {
  vc_line line;
  vc_writer writer = VC_WRITER(line.text);
  put_entry(&writer, findings, entry);
  return line;
}

vc_line vc_explain_status(const vc_findings *findings, const vc_summary *summary) {
  vc_line line;
  vc_writer writer = VC_WRITER(line.text);
  put_status(&writer, findings, summary);
  return line;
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
