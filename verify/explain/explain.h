/* Putting a case and its verdict into words. */
#ifndef VC_VERIFY_EXPLAIN_EXPLAIN_H
#define VC_VERIFY_EXPLAIN_EXPLAIN_H

#include "verify/execute/executor.h"
#include "verify/explain/failure.h"

/* Sets the verdict, headline and remarks from the executor's latest case. It runs nothing, unless
 * it has yet to measure the rounding in a lane whose values are wrong. */
void vc_explain(vc_executor *executor, vc_verdict verdict, vc_failure *failure);

/* As a failure gives its smallest case. */
vc_phrase vc_spell_case(const vc_case *tried);

/* "lane 1", or under two vmaps "lane 0, 1". */
vc_spelling vc_spell_lane(const vc_batch *batch, int64_t lane);

#endif
