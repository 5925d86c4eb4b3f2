/* Putting a case and its verdict into words. */
#ifndef VC_VERIFY_EXPLAIN_EXPLAIN_H
#define VC_VERIFY_EXPLAIN_EXPLAIN_H

#include "verify/execute/executor.h"
#include "verify/explain/failure.h"

/* Sets the verdict, headline and remarks from the executor's latest case, without running anything.
 */
void vc_explain(const vc_executor *executor, vc_verdict verdict, vc_failure *failure);

#endif
