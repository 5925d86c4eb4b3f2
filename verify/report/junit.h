/* The findings as JUnit XML: a testsuite for each suite, and in it a testcase for each op. */
#ifndef VC_VERIFY_REPORT_JUNIT_H
#define VC_VERIFY_REPORT_JUNIT_H

#include <stdio.h>

#include "verify/results/findings.h"

/* `replay` is as for vc_show_findings. */
void vc_write_junit(FILE *stream, const vc_findings *findings, const char *const *replay);

#endif
