/* A NaN or an infinity that the function masks out, or multiplies by zero. */
#include "verify/plan/poisoning.h"
#include "verify/plan/variation.h"

static void mask_input(vc_planning *plan, const vc_sample *sample, int input, vc_masking masking) {
  for (int s = 0; s < plan->sets.count; s++)
    for (vc_poison_kind kind = VC_POISON_NAN;
         kind <= VC_POISON_INFINITY && vc_crosses(plan, s, input); kind++)
      vc_sweep_poisoned(plan, sample, plan->sets.items[s], (vc_poison){kind, input, VC_EVERY_LANE},
                        masking);
}

static void mask_by_other_inputs(vc_planning *plan, int input) {
  const vc_sample *sample = plan->sample;
  bool can_be_zero = false;
  bool can_be_true = false;
  for (int other = 0; other < sample->input_count; other++) {
    bool is_free = other != input && vc_is_free(&sample->inputs[other]);
    can_be_zero = can_be_zero || is_free;
    can_be_true = can_be_true || (is_free && sample->inputs[other].dtype == VC_BOOL);
  }
  if (can_be_zero)
    mask_input(plan, sample, input, VC_MASK_ZERO);
  if (can_be_true)
    mask_input(plan, sample, input, VC_MASK_TRUE);
}

/* Any number may be a factor, as alpha is. */
static void mask_by_attribute(vc_planning *plan, int index) {
  const vc_attribute *attribute = &plan->sample->attributes[index];
  vc_value_kind kind = attribute->value.kind;
  if (attribute->role != VC_ROLE_NUMBER || (kind != VC_VALUE_REAL && kind != VC_VALUE_INT))
    return;
  vc_sample *sample = vc_variation_of(plan, plan->sample);
  sample->attributes[index].value = kind == VC_VALUE_REAL ? vc_real(0) : vc_int(0);
  if (!vc_is_accepted(plan, sample))
    return;
  for (int input = 0; input < sample->input_count; input++)
    mask_input(plan, sample, input, VC_MASK_NONE);
}

void vc_plan_masking(vc_planning *plan) {
  for (int input = 0; input < plan->sample->input_count; input++)
    mask_by_other_inputs(plan, input);
  for (int i = 0; i < plan->sample->attribute_count; i++)
    mask_by_attribute(plan, i);
}
