/* Experiments on a failing case that say more exactly what went wrong. */
#ifndef VC_VERIFY_EXPLAIN_EXPERIMENTS_H
#define VC_VERIFY_EXPLAIN_EXPERIMENTS_H

#include "verify/execute/execute.h"
#include "verify/explain/failure.h"

/* The finding that lanes affect each other. */
#define VC_COPIES_PASS "fails when the lanes differ; passes when they are copies"

/* For the executor's latest case. It may set the finding and sharpen the headline, and it leaves
 * the executor on another case. */
void vc_find_out(vc_executor *executor, vc_failure *failure);

#endif
