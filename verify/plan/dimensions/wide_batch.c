/* More lanes than any vector holds, or than the narrowest index can count. */
#include "verify/plan/variation.h"

/* A prime, and past what 8 bits can count. */
enum { WIDE = 263 };

static void sweep_wide(vc_planning *plan, const vc_sample *sample, int64_t lanes, int64_t most) {
  vc_batch batch = vc_batch_of(sample, 0, lanes);
  batch.on_reference = true;
  if (vc_takes_batch_of(plan, lanes))
    vc_sweep_sets(plan, batch, most);
}

/* A rule that joins the lanes adds each lane's offset to its indices. False if they cannot have
 * this dtype. */
static bool plan_narrow_indices(vc_planning *plan, vc_dtype dtype, int64_t limit) {
  vc_sample *sample = vc_variation_of(plan, plan->sample);
  int64_t extent = 0;
  for (vc_input *input = sample->inputs; input < sample->inputs + sample->input_count; input++) {
    if ((input->domain.words & VC_DOMAIN_INDEX) && vc_dtype_is_discrete(input->dtype) &&
        input->domain.extent <= limit && vc_dtype_size(input->dtype) >= vc_dtype_size(dtype)) {
      input->dtype = dtype;
      input->fixed_dtype = true;
      extent = vc_larger(extent, input->domain.extent);
    }
  }
  if (extent == 0 || !vc_dtype_in(dtype, sample->other_dtypes) || !vc_is_accepted(plan, sample))
    return false;
  sweep_wide(plan, sample, vc_larger(limit / extent + VC_LANE_PERIOD, WIDE), 1);
  return true;
}

void vc_plan_wide_batch(vc_planning *plan) {
  sweep_wide(plan, plan->sample, WIDE, vc_larger(plan->sweep / 8, 2));
  if (!plan_narrow_indices(plan, VC_I8, INT8_MAX))
    plan_narrow_indices(plan, VC_I16, INT16_MAX);
}
