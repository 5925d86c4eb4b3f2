/* Out-dim None for the outputs that nothing batched reaches. A Jacobian asks that of the function's
 * own result, so a rule must not call such an output batched. */
#include "verify/plan/sweep.h"

void vc_plan_unreached(vc_planning *plan) {
  const vc_sample *sample = plan->sample;
  if (sample->randomness || sample->collective_lanes || vc_sample_writes(sample))
    return;
  vc_arrangement unreached = {.marks_unreached = true};
  vc_batch batch = vc_plain_batch(sample, 0);
  if (vc_begin_batch(plan, &batch))
    vc_emit(plan, &unreached);
  for (int s = 0; s < plan->sets.count && plan->request->answer.output_count > 1; s++) {
    batch.batched[0] = plan->sets.items[s];
    if (batch.batched[0] != vc_first(vc_count_bundles(sample)) && vc_begin_batch(plan, &batch))
      vc_sweep(plan, unreached, 2);
  }
}
