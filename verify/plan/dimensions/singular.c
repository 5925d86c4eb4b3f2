/* Zeros, ones and equal rows, at which a distance, a variance or a logarithm is exactly zero. */
#include "verify/plan/poisoning.h"

void vc_plan_singular(vc_planning *plan) {
  for (vc_special_kind kind = VC_SPECIAL_FIRST_SINGULAR; kind < VC_SPECIAL_KIND_COUNT; kind++)
    vc_sweep_special(plan, kind);
}
