/* From a case to its verdict. Loading a batch draws its values and runs the plain call on each
 * lane: that is the loop. Each arrangement of the batch then runs under vmap, and is held against
 * the loop. The loop shares no code with any vmap, and a verdict depends on the case and the seed
 * alone, so the plan, the shrinker and replay all get the same one. */
#ifndef VC_VERIFY_EXECUTE_EXECUTE_H
#define VC_VERIFY_EXECUTE_EXECUTE_H

#include "verify/execute/executor.h"

void vc_executor_escape_to(vc_executor *executor, jmp_buf *out_of_memory);
void vc_executor_free(vc_executor *executor);

/* Gives a failure if the plain call is broken, VC_SKIPPED if the batch cannot be batched within the
 * limit on rank, VC_PASS_REJECTED if the loop rejects it, and otherwise VC_PASS_NO_VALUES. */
vc_verdict vc_load_batch(vc_executor *executor, const vc_batch *batch);

/* The verdict on one arrangement of a batch that has been loaded, and has passed. */
vc_verdict vc_execute_arrangement(vc_executor *executor, const vc_arrangement *arrangement);

/* One of several cases that a subject is given at once. Its executor has loaded its batch. */
typedef struct {
  vc_executor *executor;
  vc_arrangement arrangement;
} vc_grouped_case;

/* Whether a batch is to be loaded as a draft, and whether the loaded one's cases may be in a group.
 */
bool vc_can_draft(const vc_executor *executor, const vc_batch *batch);
bool vc_can_group(const vc_executor *executor);

/* Makes the cases' calls at once. False if that has ended in a death or damaged an input, which
 * cannot be laid to one case: each is then to be executed alone. */
bool vc_call_group(const vc_grouped_case *group, int count, vc_outcome *outcomes);

/* As vc_execute_arrangement, for a call that has been made. */
vc_verdict vc_judge_grouped(const vc_grouped_case *grouped, const vc_outcome *outcome);

/* Whether the batch has as many lanes as a batch that a slow function could not finish in time. Its
 * cases are cut. */
bool vc_is_too_slow(const vc_executor *executor);

/* Calls vmap on the latest case once more, and leaves it unjudged in `outcome`. */
void vc_run_vmap(vc_executor *executor);

/* Whether the latest case is on the call as it was given: the sample's own shapes, dtypes and
 * attributes, one lane or more, and ordinary values that the loop takes. */
bool vc_is_as_given(const vc_executor *executor, const vc_sample *original);

/* What the subject attaches to the failure of the latest case: a new reference, or NULL. That may
 * run the subject, which ends the outcome's life. */
json_t *vc_attachments_of(vc_executor *executor, const vc_sample *original, vc_verdict verdict);

/* Executes the latest case again with every lane a copy of one of the loop's. */
vc_verdict vc_execute_copies(vc_executor *executor, int64_t loop_lane);

/* Loads the batch, and executes the arrangement. */
vc_verdict vc_execute_case(vc_executor *executor, const vc_case *tried);

#endif
