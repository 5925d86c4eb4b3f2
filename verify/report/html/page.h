/* The findings as one page, which needs no other file and runs no script. */
#ifndef VC_VERIFY_REPORT_HTML_PAGE_H
#define VC_VERIFY_REPORT_HTML_PAGE_H

#include "verify/report/timings.h"
#include "verify/results/findings.h"

/* `replay` is as for vc_show_findings. */
void vc_write_html(FILE *page, const vc_findings *findings, const char *const *replay,
                   const vc_timings *timings);

#endif
