/* The results of `coverage`, as text and as JSON. */
#ifndef VC_VERIFY_REPORT_COVERAGE_H
#define VC_VERIFY_REPORT_COVERAGE_H

#include <jansson.h>

#include "base/terminal.h"
#include "verify/results/coverage.h"

vc_ink vc_status_ink(vc_status status);

void vc_show_coverage(const vc_terminal *terminal, const vc_coverage *ops, int count,
                      bool gaps_only);
json_t *vc_coverage_json(const vc_coverage *ops, int count, bool gaps_only);

#endif
