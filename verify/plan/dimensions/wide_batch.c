/* More lanes than any vector holds. */
#include "verify/plan/sweep.h"

void vc_plan_wide_batch(vc_planning *plan) {
  /* A prime, and past what 8 bits can count. */
  enum { WIDE = 263 };
  vc_batch batch = vc_batch_of(plan->sample, 0, WIDE);
  batch.on_reference = true;
  if (vc_takes_batch_of(plan, WIDE))
    vc_sweep_sets(plan, batch, vc_larger(plan->sweep / 8, 2));
}
