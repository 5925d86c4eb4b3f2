/* What a run says of its expectations. */
#ifndef VC_VERIFY_REPORT_EXPECTATIONS_H
#define VC_VERIFY_REPORT_EXPECTATIONS_H

#include <jansson.h>

#include "base/terminal.h"
#include "verify/expect/status.h"

/* A row for each entry that has expired or has no cases, and one for all that are not judged. */
void vc_show_unused_entries(const vc_terminal *terminal, const vc_findings *findings);
/* A line for each xfail that is to be deleted. Gives how many there are. */
int vc_show_stale_entries(const vc_terminal *terminal, const vc_findings *findings);

/* Each entry with its status. NULL if memory is short. */
json_t *vc_expectations_json(const vc_findings *findings);

#endif
