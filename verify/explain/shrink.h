/* Reducing a failing case while it still fails in the same way. */
#ifndef VC_VERIFY_EXPLAIN_SHRINK_H
#define VC_VERIFY_EXPLAIN_SHRINK_H

#include "verify/execute/execute.h"

/* The smaller case's sample is in `space`. */
vc_case vc_shrink(vc_executor *executor, vc_workspace *space, const vc_case *failing,
                  vc_verdict verdict);

#endif
