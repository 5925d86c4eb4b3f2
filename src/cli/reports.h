/* Writing the findings to files, for CI systems and for browsers. */
#ifndef VC_CLI_REPORTS_H
#define VC_CLI_REPORTS_H

#include "cli/command.h"
#include "verify/job.h"

typedef struct {
  const char *junit_path;
} vc_reports;

#define VC_REPORT_OPTIONS(reports)                                                                 \
  { "junit", "FILE", "write a JUnit XML report", .text = &(reports)->junit_path }

/* `replay` is as for vc_show_findings. False, with the cause printed. */
bool vc_write_reports(const vc_reports *reports, const vc_findings *findings,
                      const char *const *replay);

#endif
