/* How `verify` and `merge` end: the findings are reported, and give the exit status. */
#ifndef VC_CLI_CONCLUSION_H
#define VC_CLI_CONCLUSION_H

#include "cli/library.h"
#include "cli/reports.h"

typedef struct {
  bool json;
  vc_reports reports;
} vc_conclusion;

#define VC_CONCLUSION_OPTIONS(conclusion)                                                          \
  VC_REPORT_OPTIONS(&(conclusion)->reports), VC_JSON_OPTION(&(conclusion)->json)

/* `replay` is as for vc_show_findings. */
vc_exit vc_conclude(const vc_conclusion *conclusion, const vc_findings *findings,
                    const char *const *replay);

#endif
