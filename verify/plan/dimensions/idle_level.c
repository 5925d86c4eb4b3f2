/* A second vmap, outside or inside, that batches none of the inputs. */
#include "verify/plan/sweep.h"

void vc_plan_idle_level(vc_planning *plan) {
  for (int s = 0; s < plan->sets.count; s++) {
    vc_batch idle_inner = vc_nested_batch(plan->sample, plan->sets.items[s], 2, 0, 3);
    vc_batch idle_outer = vc_nested_batch(plan->sample, 0, 3, plan->sets.items[s], 2);
    vc_sweep_batch(plan, &idle_inner, plan->sweep);
    vc_sweep_batch(plan, &idle_outer, 2);
  }
}
