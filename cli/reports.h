/* Writing the findings to files, for CI systems and for browsers. These print their own errors. */
#ifndef VC_CLI_REPORTS_H
#define VC_CLI_REPORTS_H

#include "cli/library.h"
#include "verify/report/timings.h"
#include "verify/results/findings.h"

typedef struct {
  const char *junit_path;
  const char *html_path;
  vc_words plots;
  bool no_plot;
  const char *timings_path;
  /* Set by vc_open_reports. */
  const vc_library_settings *library;
  vc_timings timings;
} vc_reports;

/* clang-format off */
#define VC_REPORT_OPTIONS(reports)                                                                 \
  {"junit", "FILE", "write a JUnit XML report", .text = &(reports)->junit_path},                   \
  {"html", "FILE", "write a report as one HTML page", .text = &(reports)->html_path},              \
  {"plot", "OP", "for --html: time this op and plot it; may be repeated",                          \
   .words = &(reports)->plots},                                                                    \
  {"timings", "FILE", "for --html: plot this output of bench --json",                              \
   .text = &(reports)->timings_path},                                                              \
  {"no-plot", NULL, "for --html: time nothing", .flag = &(reports)->no_plot}
/* clang-format on */

/* Before the run, so that a mistake does not cost one: checks the paths, and gets the timings that
 * were asked for. `library` has the ops to time. The reports are to be closed either way. */
bool vc_open_reports(vc_reports *reports, const vc_library_settings *library);
void vc_close_reports(vc_reports *reports);

/* `replay` is as for vc_show_findings. */
bool vc_write_reports(const vc_reports *reports, const vc_findings *findings,
                      const char *const *replay);

#endif
