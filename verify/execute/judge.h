/* The verdict on what the loop, and then vmap, gave in an executor. */
#ifndef VC_VERIFY_EXECUTE_JUDGE_H
#define VC_VERIFY_EXECUTE_JUDGE_H

#include "verify/execute/executor.h"

/* As vc_load_batch describes. */
vc_verdict vc_judge_loop(const vc_executor *executor);

/* Notes the evidence in the executor. It may run the subject again, which ends the outcome's life.
 */
vc_verdict vc_judge_vmap(vc_executor *executor);

/* Calls vmap on the executor's case once more. */
typedef void vc_vmap_runner(vc_executor *executor);

/* Copies the results of a further call of vmap. False if it has failed, or given other types. */
bool vc_gather_again(const vc_executor *executor, const vc_lanes *results);

#endif
