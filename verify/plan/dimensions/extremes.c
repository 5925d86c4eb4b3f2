/* Values at which an intermediate of the rule's overflows, wraps or cancels, while the op's own do
 * not. */
#include "verify/plan/poisoning.h"
#include "verify/plan/variation.h"

/* Values of one sign add up along an axis, where others cancel. The last axes come first. */
static void plan_long_sums(vc_planning *plan) {
  enum { LONG = 1031, MOST_ELEMENTS = 1 << 13, MOST_AXES = 2 };
  vc_extents extents = vc_extents_of(vc_variation_of(plan, plan->sample));
  for (int i = extents.count - 1, axes = 0; i >= 0 && axes < MOST_AXES; i--) {
    vc_set equal = vc_extents_equal_to(&extents, *extents.at[i]);
    vc_sample *sample = vc_variation_of(plan, plan->sample);
    vc_extents lengthened = vc_extents_of(sample);
    vc_resize(sample, &lengthened, equal, LONG);
    if (equal >> i > 1 || vc_greatest_rank(sample) > 5 || vc_largest_lane(sample) > MOST_ELEMENTS)
      continue;
    axes++;
    vc_answer answer = vc_ask(plan, sample);
    vc_batch batch = vc_batch_of(sample, vc_batchable(plan), 2);
    batch.special =
        (vc_special){VC_SPECIAL_ONE_SIGN, vc_suited_bundles(VC_SPECIAL_ONE_SIGN, sample)};
    if (answer.verdict == VC_PASS_NO_VALUES && answer.largest_result <= MOST_ELEMENTS &&
        batch.special.bundles)
      vc_sweep_batch(plan, &batch, 1);
  }
}

void vc_plan_extremes(vc_planning *plan) {
  for (vc_special_kind kind = VC_SPECIAL_LARGEST; kind < VC_SPECIAL_FIRST_SINGULAR; kind++)
    if (kind != VC_SPECIAL_ONE_SIGN)
      vc_sweep_special(plan, plan->sample, kind);
  if (!plan->subject->fixed_shapes && !plan->sample->randomness)
    plan_long_sums(plan);
}
