/* One lane that is huge, not finite, zero or outside its domain, which no other lane may feel. */
#include "verify/plan/poisoning.h"

/* Random floats are never equal, to each other or to a threshold. Small whole numbers often are. */
static void plan_ties(vc_planning *plan) {
  enum { TIED_LANES = 16 };
  vc_batch batch = vc_batch_of(plan->sample, 0, TIED_LANES);
  batch.whole_numbers = true;
  if (vc_dtype_is_float(plan->unit.dtype) && vc_takes_batch_of(plan, TIED_LANES))
    vc_sweep_sets(plan, batch, 1);
}

/* To lack the example's form is odd enough, and such values may have no other dimension. */
static void plan_off_form(vc_planning *plan) {
  enum { MANY_LANES = 16, FEW_LANES = 2 };
  int64_t lanes = vc_takes_batch_of(plan, MANY_LANES) ? MANY_LANES : FEW_LANES;
  vc_sweep_sets(plan, vc_batch_of(plan->sample, 0, lanes), 1);
}

void vc_plan_poison(vc_planning *plan) {
  if (plan->sample->is_off_form)
    plan_off_form(plan);
  plan_ties(plan);
  for (vc_poison_kind kind = VC_POISON_HUGE; kind < VC_POISON_MINUS_ONE; kind++)
    vc_poison_lanes(plan, kind, kind == VC_POISON_HUGE || kind == VC_POISON_NAN,
                    kind == VC_POISON_NAN);
}
