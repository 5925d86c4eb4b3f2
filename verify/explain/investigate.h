/* All that is done with the first case of a new failure. */
#ifndef VC_VERIFY_EXPLAIN_INVESTIGATE_H
#define VC_VERIFY_EXPLAIN_INVESTIGATE_H

#include "verify/execute/execute.h"
#include "verify/explain/failure.h"

/* Describes the case that has just failed in `found`, and then, with `spare`, a smaller one that
 * fails in the same way. `original` is the sample that its id goes by. `failure->always` comes with
 * the case's traits. */
void vc_investigate(vc_executor *found, vc_executor *spare, vc_workspace *space,
                    const vc_sample *original, vc_verdict verdict, vc_failure *failure);

#endif
