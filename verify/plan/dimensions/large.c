/* The axis that takes the unit's sample past the thresholds of tuned and threaded kernels. */
#include "base/common.h"
#include "verify/case/size.h"
#include "verify/plan/plan.h"

/* Large cases cost a thousand small ones. The first sample gets them in every dtype, and in its
 * first dtype with every set. Each other sample gets them in one dtype. */
static bool takes_every_dtype(const vc_planner *planner) {
  return planner->profile->large_everywhere || planner->checker->executor.unit.sample == 0;
}

static bool takes_every_set(const vc_planner *planner) {
  vc_unit unit = planner->checker->executor.unit;
  return planner->profile->large_everywhere ||
         (unit.sample == 0 && unit.dtype == vc_sample_at(unit.task, 0).dtype);
}

/* The elements in a sample's largest input or result, or 0 if the plain call does not take it. */
static int64_t largest_tensor(const vc_planner *planner, const vc_sample *sample) {
  if (!vc_is_accepted(planner, sample))
    return 0;
  const vc_loop_outcome *loop = &planner->checker->executor.loop;
  int64_t largest = vc_largest_lane(sample);
  for (int i = 0; i < loop->result_count; i++)
    largest = vc_larger(largest, loop->results[i].lanes.elements);
  return largest;
}

static void sweep_large(vc_planner *planner, const vc_sample *sample, int64_t size) {
  int chosen = (int)vc_random_below(&planner->random, planner->set_count);
  for (int s = 0; s < planner->set_count; s++) {
    vc_batch batch = vc_plain_batch(sample, planner->sets[s]);
    batch.sizes[0] = size;
    batch.on_reference = true;
    if (takes_every_set(planner) || s == chosen)
      vc_sweep_batch(planner, &batch, 2);
  }
}

static bool has_turn_at_large(const vc_planner *planner) {
  vc_unit unit = planner->checker->executor.unit;
  int dtype_count = __builtin_popcount(planner->subject->dtypes);
  return takes_every_dtype(planner) ||
         vc_sample_at(unit.task, unit.sample % dtype_count).dtype == unit.dtype;
}

/* Each size of extent in turn is made the longest of these that keeps a lane within bounds. */
static void plan_long_lanes(vc_planner *planner) {
  static const int64_t lengths[] = {1031, 67};
  enum { MOST_ELEMENTS = 1 << 14, MOST_RESULT_ELEMENTS = 1 << 16 };
  vc_extents extents = vc_extents_of(vc_variant_of(planner, planner->sample));
  for (int i = 0; i < extents.count; i++) {
    vc_set equal = vc_extents_equal_to(&extents, *extents.at[i]);
    for (int k = 0; __builtin_ctzll(equal) == i && k < VC_LENGTH(lengths); k++) {
      vc_sample *sample = vc_variant_of(planner, planner->sample);
      vc_extents lengthened = vc_extents_of(sample);
      vc_resize(sample, &lengthened, equal, lengths[k]);
      if (vc_greatest_rank(sample) > 5 || vc_largest_lane(sample) > MOST_ELEMENTS)
        continue;
      int64_t largest = largest_tensor(planner, sample);
      if (largest > MOST_RESULT_ELEMENTS)
        continue;
      if (largest > 0)
        sweep_large(planner, sample, 3);
      break;
    }
  }
}

/* Past the thresholds at which kernels take to threads, and what 16 bits can count. */
static int64_t large_batch_of(const vc_planner *planner, const vc_sample *sample) {
  enum { ELEMENTS = 140000, MOST_LANES = 70001 };
  int64_t largest = vc_larger(largest_tensor(planner, sample), vc_largest_lane(sample));
  /* Small inputs and results say nothing of the intermediates. */
  int64_t affordable =
      (int64_t)(64 * VC_MIB / (planner->checker->executor.watch->measures.made_size + 1));
  return vc_smaller(largest > 0 ? ELEMENTS / largest : 0, vc_smaller(affordable, MOST_LANES)) | 1;
}

/* With one even extent, the work would always divide evenly between two threads. */
static void plan_odd_extents(vc_planner *planner) {
  vc_sample *sample = vc_variant_of(planner, planner->sample);
  bool changed = false;
  for (int i = 0; i < vc_extents_of(sample).count; i++) {
    vc_extents extents = vc_extents_of(sample);
    int64_t value = *extents.at[i];
    vc_sample *odd =
        value % 2
            ? NULL
            : vc_resized_variant(planner, sample, vc_extents_equal_to(&extents, value), value + 1);
    sample = odd ? odd : sample;
    changed = changed || odd;
  }
  vc_batch batch = vc_plain_batch(sample, vc_batchable(planner));
  batch.sizes[0] = large_batch_of(planner, sample);
  batch.on_reference = true;
  if (changed && batch.sizes[0] > VC_LONG_BATCH)
    vc_sweep_batch(planner, &batch, 1);
}

void vc_plan_large(vc_planner *planner) {
  if (!has_turn_at_large(planner) || vc_largest_lane(planner->sample) == 0)
    return;
  if (!planner->subject->fixed_shapes)
    plan_long_lanes(planner);
  /* The fallback would only make the same small calls more often. */
  if (planner->checker->counts.by_fallback && !planner->checker->counts.by_rule)
    return;
  int64_t size = large_batch_of(planner, planner->sample);
  if (size > VC_LONG_BATCH)
    sweep_large(planner, planner->sample, size);
  if (!planner->subject->fixed_shapes && takes_every_dtype(planner))
    plan_odd_extents(planner);
}
