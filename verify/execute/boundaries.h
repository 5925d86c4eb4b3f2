/* Telling `>` from `>=`. At a threshold any nudge changes the result, so rounding excuses whatever
 * vmap gives there. But if a side gives the same when the processor rounds up as when it rounds
 * down, then no rounding has decided it; and if that holds for both, their conventions differ. */
#ifndef VC_VERIFY_EXECUTE_BOUNDARIES_H
#define VC_VERIFY_EXECUTE_BOUNDARIES_H

#include "verify/execute/judge.h"

/* For a case whose values have been compared, and have passed. It may call both sides again, and
 * sets the executor's `mismatch` if it gives true. */
bool vc_differs_at_boundary(vc_executor *executor, vc_vmap_runner *run_vmap);

#endif
