/* Zeros, ones and equal rows, at which a distance, a variance or a logarithm is exactly zero; and
 * values that lie on a threshold. */
#include <math.h>

#include "verify/plan/poisoning.h"
#include "verify/plan/variation.h"

/* A division by 0.1 is rounded, and so may fall on either side of a boundary. One by 0.125 is not.
 */
static void plan_exact_boundaries(vc_planning *plan) {
  vc_sample *sample = vc_variation_of(plan, plan->sample);
  for (int i = 0; i < sample->attribute_count; i++) {
    vc_value *value = &sample->attributes[i].value;
    if (value->kind == VC_VALUE_REAL && isnormal(value->real))
      value->real = copysign(exp2(round(log2(fabs(value->real)))), value->real);
  }
  if (plan->subject->obeys_rounding_mode && !vc_samples_equal(sample, plan->sample) &&
      vc_is_accepted(plan, sample))
    vc_sweep_special(plan, sample, VC_SPECIAL_BOUNDARIES);
}

/* A flag may say no more than which side a tie falls on. */
static void plan_flags_at_ties(vc_planning *plan) {
  for (int i = 0; i < plan->sample->attribute_count; i++) {
    if (plan->sample->attributes[i].value.kind != VC_VALUE_BOOL)
      continue;
    vc_sample *sample = vc_variation_of(plan, plan->sample);
    sample->attributes[i].value.integer ^= 1;
    if (vc_is_accepted(plan, sample))
      vc_sweep_ties(plan, sample);
  }
}

void vc_plan_singular(vc_planning *plan) {
  for (vc_special_kind kind = VC_SPECIAL_FIRST_SINGULAR; kind < VC_SPECIAL_KIND_COUNT; kind++)
    if (kind != VC_SPECIAL_BOUNDARIES || plan->subject->obeys_rounding_mode)
      vc_sweep_special(plan, plan->sample, kind);
  if (vc_plans_dimension(plan, VC_DIMENSION_ATTRIBUTES)) {
    plan_exact_boundaries(plan);
    plan_flags_at_ties(plan);
  }
}
