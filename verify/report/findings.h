/* The findings of a run, and a replayed case, as text, JSON and JUnit. This folder turns what is
 * known into what people and programs read, and decides nothing itself. Names and messages come
 * from users' code, so in every format they stay text: none can steer a terminal or become markup.
 */
#ifndef VC_VERIFY_REPORT_FINDINGS_H
#define VC_VERIFY_REPORT_FINDINGS_H

#include <jansson.h>

#include "base/terminal.h"
#include "verify/expect/expectations.h"
#include "verify/results/findings.h"

/* "12 of 461 cases, by the criteria 'smoke'", or nothing if the run had no selection. */
vc_phrase vc_describe_selection(const vc_findings *findings);

/* For findings of which vc_checked_nothing holds. */
vc_phrase vc_explain_empty_run(const vc_findings *findings);

/* `replay` has the words of the command that replays a case, up to its id, and ends in NULL. */
void vc_show_findings(const vc_terminal *terminal, const vc_findings *findings,
                      const char *const *replay);

/* Parts of that. A task is shown as its subject, and its suite unless that is the default. */
void vc_show_task(const vc_terminal *terminal, vc_ink ink, const vc_task *task);
void vc_show_notes(const vc_terminal *terminal, const vc_findings *findings);
void vc_show_failure(const vc_terminal *terminal, const vc_summary *summary,
                     const vc_failure *failure, const char *const *replay);
/* The command that replays a failure, or the option of Python's that does. */
void vc_show_replay(const vc_terminal *terminal, const vc_task *task, const vc_failure *failure,
                    const char *const *replay);

/* The verdict on one case, pass or fail. */
void vc_show_replayed(const vc_terminal *terminal, const char *name, const vc_failure *result);

/* NULL if memory is short. */
json_t *vc_replayed_json(const vc_task *task, const char *id, const vc_failure *result);
json_t *vc_findings_json(const vc_findings *findings);

/* `replay` is as for vc_show_findings. */
void vc_write_junit(FILE *stream, const vc_findings *findings, const char *const *replay);

#endif
