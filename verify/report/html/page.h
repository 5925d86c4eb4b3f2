/* The findings as one page, which needs no other file and runs no script. */
#ifndef VC_VERIFY_REPORT_HTML_PAGE_H
#define VC_VERIFY_REPORT_HTML_PAGE_H

#include "verify/report/timings.h"
#include "verify/results/findings.h"

/* `replay` is as for vc_show_findings. If `timings` is NULL, the page has no place for plots. */
void vc_write_html(FILE *page, const vc_findings *findings, const char *const *replay,
                   const vc_timings *timings);

/* The failures as one element of another page, whose look it leaves alone. Above them is the
 * caption, which is plain text, or if that is empty the verdict and the table of ops. */
void vc_write_html_section(FILE *page, const vc_findings *findings, const char *const *replay,
                           const char *caption);

/* The same for plots, under a caption of plain text. */
void vc_write_plots_section(FILE *page, const vc_timings *timings, const char *caption);

#endif
