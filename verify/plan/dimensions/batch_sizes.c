/* A batch of one lane, and one as long as each extent, where its axis could pass for another. */
#include "verify/plan/variation.h"

void vc_plan_batch_sizes(vc_planning *plan) {
  vc_sample *sample = vc_variation_of(plan, plan->sample);
  vc_extents extents = vc_extents_of(sample);
  vc_sweep_sets(plan, vc_batch_of(plan->sample, 0, 1), plan->sweep);
  for (int i = 0; i < extents.count; i++) {
    int64_t extent = *extents.at[i];
    if (__builtin_ctzll(vc_extents_equal_to(&extents, extent)) == i &&
        vc_takes_batch_of(plan, extent))
      vc_sweep_sets(plan, vc_batch_of(plan->sample, 0, extent), plan->sweep);
  }
}
