/* Reading back what `verify --json` printed, for `suggest`. */
#ifndef VC_VERIFY_REPORT_PRINTED_FINDINGS_H
#define VC_VERIFY_REPORT_PRINTED_FINDINGS_H

#include "verify/expect/proposals.h"

/* For the failures of each document of vc_findings_json in the text, and says whether there is any
 * document. Other text may be around them, as it is in a log. `name` is for messages. */
bool vc_propose_for_json(vc_proposals *proposals, const char *name, const char *text, bool *has_any,
                         vc_error *error);

#endif
