#include "verify/plan/variation.h"

#include "verify/plan/poisoning.h"

vc_sample *vc_resized_variation(vc_planning *plan, const vc_sample *sample, vc_set chosen,
                                int64_t value) {
  vc_sample *copy = vc_variation_of(plan, sample);
  vc_extents extents = vc_extents_of(copy);
  vc_resize(copy, &extents, chosen, value);
  return vc_fits_plan(copy, 4) && vc_is_accepted(plan, copy) ? copy : NULL;
}

/* One lane is outside its domain, or else holds a NaN. */
static void poison_variation(vc_planning *plan, const vc_sample *sample) {
  static const vc_poison_kind kinds[] = {VC_POISON_EXTENT, VC_POISON_NEGATED, VC_POISON_NAN};
  for (int k = 0; k < VC_LENGTH(kinds); k++)
    for (int i = 0; i < sample->input_count; i++)
      if (vc_poison_once(plan, sample, kinds[k], (plan->turn + i) % sample->input_count))
        return;
}

void vc_cross_variation(vc_planning *plan, const vc_sample *sample) {
  static const vc_dimension dimension_of_size[] = {VC_DIMENSION_EMPTY_BATCH,
                                                   VC_DIMENSION_BATCH_SIZES};
  poison_variation(plan, sample);
  for (int size = 0; size < VC_LENGTH(dimension_of_size); size++) {
    vc_batch batch = vc_batch_of(sample, vc_batchable(plan), size);
    if (vc_plans_dimension(plan, dimension_of_size[size]))
      vc_sweep_batch(plan, &batch, 1);
  }
}
