/* Values at which an intermediate of the rule's overflows, wraps or cancels, while the op's own do
 * not. */
#include "verify/plan/lengthening.h"
#include "verify/plan/poisoning.h"

/* An op is tried in each of its dtypes anyway, but an example has only one. A sum in bf16 stops
 * growing at 256 times its terms. */
static const vc_sample *in_bf16(vc_planning *plan, const vc_sample *sample) {
  if (!sample->example || !vc_dtype_in(VC_BF16, sample->other_dtypes) ||
      !vc_plans_dimension(plan, VC_DIMENSION_DTYPES))
    return NULL;
  vc_sample *coarse = vc_variation_of(plan, sample);
  for (vc_input *input = coarse->inputs; input < coarse->inputs + coarse->input_count; input++)
    input->dtype = input->dtype == VC_F32 || input->dtype == VC_F64 ? VC_BF16 : input->dtype;
  return !vc_samples_equal(coarse, sample) && vc_is_accepted(plan, coarse) ? coarse : NULL;
}

/* Values of one sign add up along an axis, where others cancel. The last axes come first. */
static void plan_long_sums(vc_planning *plan) {
  enum { MOST_AXES = 2 };
  vc_extents extents = vc_extents_of(vc_variation_of(plan, plan->sample));
  vc_special special = {VC_SPECIAL_ONE_SIGN, vc_suited_bundles(VC_SPECIAL_ONE_SIGN, plan->sample)};
  for (int i = extents.count - 1, axes = 0; special.bundles && i >= 0 && axes < MOST_AXES; i--) {
    vc_set equal = vc_extents_equal_to(&extents, *extents.at[i]);
    const vc_sample *sample = equal >> i == 1 ? vc_lengthened(plan, equal, *extents.at[i]) : NULL;
    if (!sample)
      continue;
    axes++;
    vc_batch batch = vc_batch_of(sample, vc_batchable(plan), 2);
    batch.special = special;
    vc_sweep_batch(plan, &batch, 1);
    batch.sample = axes == 1 ? in_bf16(plan, sample) : NULL;
    if (batch.sample)
      vc_sweep_batch(plan, &batch, 1);
  }
}

/* A kernel that merely adds in f64 copes with the largest f32 too, and no rule written as a sum
 * would. So those values are left to f64, where only an op that means to copes with them. */
static bool is_left_to_f64(const vc_planning *plan, vc_special_kind kind) {
  return kind <= VC_SPECIAL_OPPOSED && plan->unit.dtype == VC_F32 &&
         vc_dtype_in(VC_F64, plan->subject->dtypes);
}

void vc_plan_extremes(vc_planning *plan) {
  for (vc_special_kind kind = VC_SPECIAL_LARGEST; kind < VC_SPECIAL_FIRST_SINGULAR; kind++)
    if (kind != VC_SPECIAL_ONE_SIGN && !is_left_to_f64(plan, kind))
      vc_sweep_special(plan, plan->sample, kind);
  if (vc_varies_shapes(plan, VC_DIMENSION_LARGE) && !plan->sample->randomness)
    plan_long_sums(plan);
}
