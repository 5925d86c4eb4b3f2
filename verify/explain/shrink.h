/* Reducing a failing case while it still fails in the same way. */
#ifndef VC_VERIFY_EXPLAIN_SHRINK_H
#define VC_VERIFY_EXPLAIN_SHRINK_H

#include "verify/explain/trials.h"

/* `trials` comes with the case's verdict, and is left with what the variations of the smaller case
 * have shown. That one's sample is in `space`. */
vc_case vc_shrink(vc_executor *executor, vc_workspace *space, const vc_case *failing,
                  vc_trials *trials);

#endif
