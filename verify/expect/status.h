/* What a run has shown of each expectation. */
#ifndef VC_VERIFY_EXPECT_STATUS_H
#define VC_VERIFY_EXPECT_STATUS_H

#include "base/text.h"
#include "verify/expect/expectations.h"
#include "verify/results/findings.h"

typedef enum {
  VC_ENTRY_UNJUDGED, /* some or all of its cases are not in this run */
  VC_ENTRY_USED,
  VC_ENTRY_STALE, /* an xfail whose cases all ran and none failed as it says, which fails the run */
  VC_ENTRY_IDLE,  /* its ops are all in the run, and it has no cases */
  VC_ENTRY_EXPIRED,
} vc_entry_status;

/* Those that the tasks were given; never NULL. */
const vc_expectations *vc_expectations_of(const vc_findings *findings);

/* Whether any case ran in one of those dtypes, and on one of those dimensions. */
bool vc_has_cases_of(const vc_summary *summary, vc_scope_of_failure scope);

vc_entry_status vc_status_of_entry(const vc_expectation *entry, const vc_findings *findings);
int vc_count_entries(const vc_findings *findings, vc_entry_status status);

/* "known.txt:3: xfail('sort', 'stable')", with the suite unless it is the default one. */
vc_phrase vc_spell_entry(const vc_expectations *expectations, const vc_expectation *entry);
/* That, and what to do about it, for one that is stale. */
vc_phrase vc_explain_stale(const vc_expectations *expectations, const vc_expectation *entry);

#endif
