/* Mixed precision. A rule calls other ops than the function does, which autocast may treat
 * otherwise. Which ones it calls depends mostly on what is batched. */
#include "verify/plan/sweep.h"

void vc_plan_autocast(vc_planning *plan) {
  vc_batch batch = vc_plain_batch(plan->sample, 0);
  batch.mode = VC_MODE_AUTOCAST;
  if (vc_in_set(plan->sample->modes, batch.mode))
    vc_sweep_sets(plan, batch, vc_larger(plan->sweep / 4, 2));
}
