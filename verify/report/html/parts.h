/* The parts of the page. A task is linked to as #task-N, by its place in the findings. */
#ifndef VC_VERIFY_REPORT_HTML_PARTS_H
#define VC_VERIFY_REPORT_HTML_PARTS_H

#include "verify/report/markup.h"
#include "verify/report/status.h"
#include "verify/report/timings.h"

/* The style element. With a `scope`, which is a selector, its rules touch nothing outside that. */
void vc_html_style(FILE *page, const char *scope);

/* A status's sign, and then its name. */
void vc_html_status(FILE *page, vc_task_status status);

void vc_html_matrix(FILE *page, const vc_findings *findings);
void vc_html_grid(FILE *page, const vc_summary *summary);
/* `replay` is as for vc_show_findings. */
void vc_html_failures(FILE *page, const vc_findings *findings, const char *const *replay);
/* The same without its heading and legend. */
void vc_html_cards(FILE *page, const vc_findings *findings, const char *const *replay);
void vc_html_missing_rules(FILE *page, const vc_findings *findings);
void vc_html_plots(FILE *page, const vc_timings *timings);

#endif
