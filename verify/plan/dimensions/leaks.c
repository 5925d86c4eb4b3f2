/* A call that is repeated while the heap is watched. A rule often has a branch for where the batch
 * axis is, so every position comes up. */
#include "verify/plan/sweep.h"

void vc_plan_leaks(vc_planning *plan) {
  for (int s = 0; s < plan->sets.count; s++) {
    vc_batch batch = vc_plain_batch(plan->sample, plan->sets.items[s]);
    if (vc_begin_batch(plan, &batch))
      vc_sweep(plan, (vc_arrangement){.watch_heap = true}, 2 * vc_greatest_rank(plan->sample) + 1);
  }
}
