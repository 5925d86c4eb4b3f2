#include "cli/reports.h"

bool vc_write_reports(const vc_reports *reports, const vc_findings *findings,
                      const char *const *replay) {
  if (reports->junit_path)
    vc_cannot_run("--junit is not supported");
  return !reports->junit_path;
}
