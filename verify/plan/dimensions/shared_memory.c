/* One tensor as two arguments: at equal in-dims, at different ones, and batched as only one. */
#include "verify/plan/variation.h"

static void sweep_pair(vc_planning *plan, const vc_sample *sample, vc_set pair, int64_t lanes) {
  for (int s = 0; s < plan->sets.count; s++) {
    vc_batch batch = vc_batch_of(sample, plan->sets.items[s], lanes);
    batch.shared = pair;
    bool is_plain = !(batch.batched[0] & ~pair) || s == plan->sets.count - 1;
    if (!is_plain || !vc_can_share(&batch) || !vc_begin_batch(plan, &batch))
      continue;
    vc_sweep(plan, (vc_arrangement){0}, vc_larger(plan->sweep * 3 / 4, 4));
    /* The same first byte, and other strides. */
    vc_arrangement turned = {0};
    turned.bundles[__builtin_ctzll(pair)].layout = VC_LAYOUT_TRANSPOSED;
    if (vc_greatest_rank(sample) > 1)
      vc_sweep(plan, turned, 1);
  }
}

/* With all extents equal, a tensor has the same shape whichever axis is the batch's. */
static const vc_sample *with_equal_extents(vc_planning *plan, int64_t size) {
  vc_sample *sample = vc_variation_of(plan, plan->sample);
  vc_extents extents = vc_extents_of(sample);
  for (int i = 0; i < extents.count; i++)
    vc_resize(sample, &extents, vc_extents_equal_to(&extents, *extents.at[i]), size);
  bool is_usable = vc_varies_shapes(plan, VC_DIMENSION_EXTENTS) && vc_fits_plan(sample, size) &&
                   vc_is_accepted(plan, sample);
  return is_usable ? sample : plan->sample;
}

/* As in all distances between the rows of one matrix, which is batched as one argument and whole as
 * the other. */
static void plan_lanes_against_whole(vc_planning *plan, const vc_sample *sample, vc_set pair,
                                     int whole, int64_t lanes) {
  vc_sample *taller = vc_variation_of(plan, sample);
  if (!vc_varies_shapes(plan, VC_DIMENSION_RANKS) || taller->inputs[whole].fixed_shape ||
      vc_greatest_rank(taller) > 3)
    return;
  vc_add_leading_axis(taller, whole, lanes);
  if (vc_fits_plan(taller, lanes) && vc_is_accepted(plan, taller))
    sweep_pair(plan, taller, pair, lanes);
}

void vc_plan_shared_memory(vc_planning *plan) {
  enum { EXTENT = 3, MOST_PAIRS = 6 };
  const vc_sample *sample = NULL;
  int count = plan->sample->bundle_count ? 0 : plan->sample->input_count;
  for (int gap = 1, pairs = 0; gap < count; gap++) {
    for (int i = 0; i + gap < count && pairs < MOST_PAIRS; i++) {
      vc_set pair = vc_only(i) | vc_only(i + gap);
      if (vc_source_of_shared(plan->sample, pair) < 0)
        continue;
      pairs++;
      sample = sample ? sample : with_equal_extents(plan, EXTENT);
      const vc_input *first = &sample->inputs[i], *second = &sample->inputs[i + gap];
      const vc_input *taller = first->rank > second->rank ? first : second;
      int64_t lanes = taller->rank > 0 && taller->shape[0] > 1 ? taller->shape[0] : EXTENT;
      sweep_pair(plan, sample, pair, lanes);
      for (int k = 0; k < 2 && first->rank == second->rank; k++)
        plan_lanes_against_whole(plan, sample, pair, i + k * gap, lanes);
    }
  }
}
