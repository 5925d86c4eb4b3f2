/* What the reports in files say of a task: one word, and one line. */
#ifndef VC_VERIFY_REPORT_STATUS_H
#define VC_VERIFY_REPORT_STATUS_H

#include "verify/report/findings.h"

/* The gravest first. */
typedef enum {
  VC_TASK_CRASHED, /* or hung, or allocated without end */
  VC_TASK_FAILED,
  VC_TASK_STALE, /* it passed, against an xfail */
  VC_TASK_EXPECTED,
  VC_TASK_WARNED, /* it passed, with a warning */
  VC_TASK_UNFINISHED,
  VC_TASK_FALLBACK, /* it passed, but some cases tested no rule */
  VC_TASK_PASSED,
  VC_TASK_SKIPPED,
  VC_TASK_NOT_APPLIED,
  VC_TASK_COUNT,
} vc_task_status;

static inline bool vc_has_details(vc_task_status status) { return status <= VC_TASK_WARNED; }

vc_task_status vc_status_of_task(const vc_findings *findings, const vc_summary *summary);

/* The first failure that took its process down, or else the first. There must be one. */
const vc_failure *vc_gravest_failure(const vc_summary *summary);

/* An expectation's place and words, and its reason. */
vc_phrase vc_describe_entry(const vc_findings *findings, const vc_expectation *entry);
/* Why it has that status; nothing for a plain pass. */
vc_phrase vc_explain_status(const vc_findings *findings, const vc_summary *summary);

/* The summaries of one op, which are next to each other. */
typedef struct {
  const vc_summary *begin, *end;
  const char *name;
  vc_task_status status; /* the gravest of theirs */
  int64_t cases;
} vc_op_findings;

/* The op whose summaries start at `begin`. Past the last one, its name is NULL. */
vc_op_findings vc_op_findings_at(const vc_findings *findings, const vc_summary *begin);
#define VC_FOR_EACH_OP(op, findings)                                                               \
  for (vc_op_findings op = vc_op_findings_at(findings, (findings)->summaries); (op).name;          \
       (op) = vc_op_findings_at(findings, (op).end))

/* The ops of a run, by their gravest status. One is skipped if no suite says anything of it. */
typedef struct {
  int all, failing, stale, expected, warned, skipped;
} vc_census;

vc_census vc_census_of(const vc_findings *findings);

#endif
