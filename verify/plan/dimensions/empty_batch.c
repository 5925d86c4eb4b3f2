/* A batch of no lanes. */
#include "verify/plan/sweep.h"

void vc_plan_empty_batch(vc_planning *plan) {
  vc_sweep_sets(plan, vc_batch_of(plan->sample, 0, 0), plan->sweep);
}
