/* The reports of vc_verify and vc_replay, in the current scope. After an error they are NULL. */
#ifndef VC_SUBJECTS_FOREIGN_REPORT_H
#define VC_SUBJECTS_FOREIGN_REPORT_H

#include <vmapcheck/verify.h>

#include "verify/runner/runner.h"

const vc_report *vc_report_of(vc_ctx *c, const vc_runner *runner);

#endif
