/* What `suggest` prints, and how it reads what `verify --json` has printed. */
#ifndef VC_VERIFY_REPORT_PROPOSALS_H
#define VC_VERIFY_REPORT_PROPOSALS_H

#include <jansson.h>

#include "base/terminal.h"
#include "verify/expect/proposals.h"

/* As a file of expectations. They must have been settled. */
void vc_write_proposals(FILE *stream, const vc_proposals *proposals);
/* The same for a stream whose text is bound for standard output, which may add to such a file. */
void vc_write_proposals_for_output(FILE *stream, const vc_proposals *proposals);
/* The lines that gave no entry, the entries that are in doubt, and how many failures are missing.
 */
void vc_show_caveats(const vc_terminal *terminal, const vc_proposals *proposals);

/* NULL if memory is short. */
json_t *vc_proposals_json(const vc_proposals *proposals);

/* For the failures of each document of vc_findings_json in the text, and says whether there is any
 * document. Other text may be around them, as it is in a log. `name` is for messages. */
bool vc_propose_for_json(vc_proposals *proposals, const char *name, const char *text, bool *has_any,
                         vc_error *error);

#endif
