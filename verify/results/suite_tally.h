/* How the subjects fared, suite by suite. */
#ifndef VC_VERIFY_RESULTS_SUITE_TALLY_H
#define VC_VERIFY_RESULTS_SUITE_TALLY_H

#include "verify/results/findings.h"

#define VC_DROPPED "the selection leaves nothing to compare"
#define VC_NO_CASE_RAN "no case ran without an error"

/* The first of them that is for want of a batching rule, or NULL. */
const vc_failure *vc_find_missing_rule(const vc_failure *failures, int count);

/* Why the task says nothing of its subject, or NULL. */
const char *vc_why_not_applied(const vc_summary *summary);
/* The same, or else that an entry expects it to say nothing. */
const char *vc_why_unchecked(const vc_summary *summary);

/* Whether no task says anything, so that the run must not pass. A shard's own part may be empty. */
bool vc_checked_nothing(const vc_findings *findings);
/* One way to that: there were cases, and the criteria took none. */
bool vc_selects_nothing(const vc_findings *findings);

enum { VC_MOST_REASONS = 12 };

typedef struct {
  const vc_suite *suite;
  int passed, failed, xfailed, capped; /* subjects */
  bool prepared;
  int64_t cases;
  struct {
    const char *text;
    int count;
  } reasons[VC_MOST_REASONS]; /* why it did not apply to the others */
  int reason_count;
} vc_suite_tally;

/* Fills one for each suite that was run, and gives how many that is. */
int vc_tally_suites(const vc_findings *findings, vc_suite_tally tallies[VC_SUITE_COUNT]);

#endif
