/* An index that is negative or out of range, which must not reach into another lane. */
#include "verify/plan/poisoning.h"

void vc_plan_bad_indices(vc_planning *plan) {
  for (vc_poison_kind kind = VC_POISON_MINUS_ONE; kind < VC_POISON_KIND_COUNT; kind++)
    vc_poison_lanes(plan, kind, true, true);
}
