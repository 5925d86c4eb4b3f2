/* One lane that is huge, not finite, zero or outside its domain, which no other lane may feel. */
#include "verify/plan/poisoning.h"

/* To lack the example's form is odd enough, and such values may have no other dimension. */
static void plan_off_form(vc_planning *plan) {
  enum { MANY_LANES = 16, FEW_LANES = 2 };
  int64_t lanes = vc_takes_batch_of(plan, MANY_LANES) ? MANY_LANES : FEW_LANES;
  vc_sweep_sets(plan, vc_batch_of(plan->sample, 0, lanes), 1);
}

void vc_plan_poison(vc_planning *plan) {
  if (plan->sample->is_off_form)
    plan_off_form(plan);
  vc_sweep_ties(plan, plan->sample);
  for (vc_poison_kind kind = VC_POISON_HUGE; kind < VC_POISON_MINUS_ONE; kind++)
    vc_poison_lanes(plan, kind, kind == VC_POISON_HUGE || kind == VC_POISON_NAN,
                    kind == VC_POISON_NAN);
}
