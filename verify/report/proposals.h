/* What `suggest` prints. */
#ifndef VC_VERIFY_REPORT_PROPOSALS_H
#define VC_VERIFY_REPORT_PROPOSALS_H

#include <jansson.h>

#include "base/terminal.h"
#include "verify/expect/proposals.h"

/* As a file of expectations. They must have been settled. */
void vc_write_proposals(FILE *stream, const vc_proposals *proposals);
/* The lines that gave no entry, the entries that are in doubt, and how many failures are missing.
 */
void vc_show_caveats(const vc_terminal *terminal, const vc_proposals *proposals);

/* NULL if memory is short. */
json_t *vc_proposals_json(const vc_proposals *proposals);

#endif
