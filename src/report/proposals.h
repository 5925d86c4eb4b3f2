/* What `suggest` prints, and what it makes of the JSON that `verify` printed. */
#ifndef VC_REPORT_PROPOSALS_H
#define VC_REPORT_PROPOSALS_H

#include <jansson.h>

#include "report/terminal.h"
#include "verify/suggestion/proposals.h"

/* As a file of expectations. They must have been settled. */
void vc_write_proposals(FILE *stream, const vc_proposals *proposals);
void vc_show_unplaced(const vc_terminal *terminal, const vc_proposals *proposals);

/* NULL if memory is short. */
json_t *vc_proposals_json(const vc_proposals *proposals);

/* For the failures in the text of vc_findings_json. `name` is for messages. */
bool vc_propose_for_json(vc_proposals *proposals, const char *name, const char *text,
                         vc_error *error);

#endif
