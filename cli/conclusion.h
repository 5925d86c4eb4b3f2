/* How `verify` and `merge` end: the findings are reported, and give the exit status. */
#ifndef VC_CLI_CONCLUSION_H
#define VC_CLI_CONCLUSION_H

#include "cli/expecting.h"
#include "cli/files.h"
#include "cli/reports.h"
#include "verify/expect/proposals.h"

typedef struct {
  bool json;
  bool dry_run; /* the answer is an xfail for each op that lacks a rule */
  vc_expecting expecting;
  vc_reports reports;
} vc_conclusion;

#define VC_CONCLUSION_OPTIONS(conclusion)                                                          \
  VC_EXPECT_OPTIONS(&(conclusion)->expecting), VC_REPORT_OPTIONS(&(conclusion)->reports),          \
      VC_JSON_OPTION(&(conclusion)->json)

void vc_list_conclusion(vc_files *files, const vc_conclusion *conclusion);

/* `replay` is as for vc_show_findings. */
vc_exit vc_conclude(const vc_conclusion *conclusion, const vc_findings *findings,
                    const char *const *replay);

/* Settles and prints them. */
vc_exit vc_answer_with_proposals(vc_proposals *proposals, bool json);

#endif
