/* Long lanes and long batches, past the thresholds of tuned and threaded kernels. */
#include <math.h>

#include "verify/plan/lengthening.h"

/* Large cases cost a thousand small ones. The first sample gets them in every dtype, and in its
 * first dtype with every set. Each other sample gets them in one dtype. */
static bool takes_every_dtype(vc_planning *plan) {
  return plan->profile->large_everywhere || plan->unit.sample == 0;
}

static bool takes_every_set(vc_planning *plan) {
  vc_unit unit = plan->unit;
  return plan->profile->large_everywhere ||
         (!plan->is_light && unit.sample == 0 && unit.dtype == vc_sample_at(unit.task, 0).dtype);
}

/* The elements in a sample's largest input or result, or 0 if the plain call does not take it. */
static int64_t largest_tensor(vc_planning *plan, const vc_sample *sample) {
  vc_answer answer = vc_ask(plan, sample);
  return answer.verdict == VC_PASS_NO_VALUES
             ? vc_larger(vc_largest_lane(sample), answer.largest_result)
             : 0;
}

static void sweep_large(vc_planning *plan, const vc_sample *sample, int64_t size) {
  int chosen = (int)vc_random_below(&plan->random, plan->sets.count);
  for (int s = 0; s < plan->sets.count; s++) {
    vc_batch batch = vc_batch_of(sample, plan->sets.items[s], size);
    batch.on_reference = true;
    if (takes_every_set(plan) || s == chosen)
      vc_sweep_batch(plan, &batch, 2);
  }
}

static bool has_turn_at_large(vc_planning *plan) {
  vc_unit unit = plan->unit;
  int dtype_count = __builtin_popcount(plan->subject->dtypes);
  return takes_every_dtype(plan) ||
         vc_sample_at(unit.task, unit.sample % dtype_count).dtype == unit.dtype;
}

static void plan_long_lanes(vc_planning *plan) {
  vc_extents extents = vc_extents_of(vc_variation_of(plan, plan->sample));
  for (int i = 0; i < extents.count; i++) {
    vc_set equal = vc_extents_equal_to(&extents, *extents.at[i]);
    const vc_sample *sample =
        __builtin_ctzll(equal) == i ? vc_lengthened(plan, equal, *extents.at[i]) : NULL;
    if (sample && !sample->example) {
      sweep_large(plan, sample, 3);
    } else if (sample) {
      vc_batch batch = vc_plain_batch(sample, vc_batchable(plan));
      vc_sweep_batch(plan, &batch, 2);
      batch.batched[0] = plan->sets.items[plan->turn++ % plan->sets.count];
      if (batch.batched[0] != vc_batchable(plan))
        vc_sweep_batch(plan, &batch, 1);
    }
  }
}

/* Past the thresholds at which kernels take to threads, and what 16 bits can count. */
static int64_t large_batch_of(vc_planning *plan, const vc_sample *sample) {
  enum { ELEMENTS = 140000, MOST_LANES = 70001 };
  int64_t largest = vc_larger(largest_tensor(plan, sample), vc_largest_lane(sample));
  /* Small inputs and results say nothing of the intermediates. */
  int64_t affordable = (int64_t)(64 * VC_MIB / (vc_ask(plan, sample).made_size + 1));
  return vc_smaller(largest > 0 ? ELEMENTS / largest : 0, vc_smaller(affordable, MOST_LANES)) | 1;
}

/* With one even extent, the work would always divide evenly between two threads. */
static void plan_odd_extents(vc_planning *plan) {
  vc_sample *sample = vc_variation_of(plan, plan->sample);
  bool changed = false;
  for (int i = 0; i < vc_extents_of(sample).count; i++) {
    vc_extents extents = vc_extents_of(sample);
    int64_t value = *extents.at[i];
    vc_sample *odd =
        value % 2
            ? NULL
            : vc_resized_variation(plan, sample, vc_extents_equal_to(&extents, value), value + 1);
    sample = odd ? odd : sample;
    changed = changed || odd;
  }
  vc_batch batch = vc_batch_of(sample, vc_batchable(plan), large_batch_of(plan, sample));
  batch.on_reference = true;
  if (changed && batch.sizes[0] > VC_LONG_BATCH)
    vc_sweep_batch(plan, &batch, 1);
}

void vc_plan_large(vc_planning *plan) {
  if (!has_turn_at_large(plan) || vc_largest_lane(plan->sample) == 0)
    return;
  if (!vc_keeps_shapes(plan->subject, plan->sample))
    plan_long_lanes(plan);
  /* The fallback would only make the same small calls more often. */
  plan->next.needs_rule = true;
  int64_t size = large_batch_of(plan, plan->sample);
  if (size > VC_LONG_BATCH)
    sweep_large(plan, plan->sample, size);
  if (!plan->subject->fixed_shapes && takes_every_dtype(plan) && !plan->is_light)
    plan_odd_extents(plan);
}
