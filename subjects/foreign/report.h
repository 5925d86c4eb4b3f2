/* The reports of vc_verify and vc_replay, in the current scope. After an error they are NULL. */
#ifndef VC_SUBJECTS_FOREIGN_REPORT_H
#define VC_SUBJECTS_FOREIGN_REPORT_H

#include <vmapcheck/verify.h>

#include "verify/results/findings.h"

const vc_report *vc_report_of_findings(vc_ctx *c, const vc_findings *findings);
const vc_report *vc_report_of_replay(vc_ctx *c, const vc_task *task, const char *id,
                                     const vc_failure *result);

#endif
