/* Cases that follow others. A rule that keeps a state may fail a case only after certain calls, so
 * an id may name those first: its parts have VC_THEN between them, and only the first has a name.
 *
 *   demo::scale/f32/s0/in=0/b=2/seed=1/then/f32/s0/in=0/b=3/seed=1 */
#ifndef VC_VERIFY_EXPLAIN_EARLIER_H
#define VC_VERIFY_EXPLAIN_EARLIER_H

#include "verify/execute/execute.h"
#include "verify/explain/failure.h"

#define VC_THEN "/then"

/* Adds the executor's latest case to an id. `original` is its unit's sample. */
void vc_put_next_case(vc_writer *id, const vc_executor *executor, const vc_sample *original);

/* Executes all of an id's cases but the last, whatever comes of them, and reads the last into
 * `last`. `task` is as for vc_parse_case_id, and `earlier` is given the others in words. */
bool vc_lead_up_to_case(vc_executor *executor, vc_workspace *space, vc_task *task, const char *id,
                        vc_case *last, vc_remark *earlier, vc_error *error);

/* Puts those words before a failure's own remarks, if there are any. */
void vc_remark_on_earlier(vc_failure *failure, const vc_remark *earlier);

#endif
