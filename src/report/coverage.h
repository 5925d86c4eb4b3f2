/* The results of `coverage`, as text and as JSON. */
#ifndef VC_REPORT_COVERAGE_H
#define VC_REPORT_COVERAGE_H

#include <jansson.h>

#include "report/terminal.h"
#include "verify/coverage.h"
#include "verify/job.h"

vc_ink vc_status_ink(vc_status status);

/* The findings are those of the suite op_has_batch_rule. */
void vc_show_coverage(const vc_terminal *terminal, const vc_findings *findings, bool gaps_only);
json_t *vc_coverage_json(const vc_findings *findings, bool gaps_only);

#endif
