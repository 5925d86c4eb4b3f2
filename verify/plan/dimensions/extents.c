/* Other extents: all different, all equal, one of 1, and each in turn 0. */
#include "verify/plan/variation.h"

/* Gives a size of their own to the fewest of some equal extents that the function ties together. */
static vc_sample *untie(vc_planning *plan, vc_sample *sample, vc_set equal) {
  enum { MOST_PROBES = 40 };
  /* Attributes count too: a size that one of them has would only make a new tie. */
  vc_extents extents = vc_extents_of(sample);
  int64_t unused = 2;
  while (vc_extents_equal_to(&extents, unused))
    unused++;
  int count = __builtin_popcountll(equal);
  int probes = 0;
  for (int size = 1; size <= count / 2 && count <= 12; size++) {
    for (vc_set set = equal & -equal; set != equal && probes < MOST_PROBES;
         set = (set - equal) & equal) {
      if (__builtin_popcountll(set) != size)
        continue;
      probes++;
      vc_sample *untied = vc_resized_variation(plan, sample, set, unused);
      if (untied)
        return untied;
    }
  }
  return NULL;
}

static void plan_different_extents(vc_planning *plan) {
  vc_sample *first = vc_variation_of(plan, plan->sample);
  vc_sample *sample = first;
  vc_extents extents = vc_extents_of(sample);
  for (int i = 0; i < extents.count; i++) {
    vc_set equal = vc_extents_equal_to(&extents, *extents.at[i]);
    vc_sample *untied = __builtin_ctzll(equal) == i ? untie(plan, sample, equal) : NULL;
    if (untied) {
      sample = untied;
      extents = vc_extents_of(sample);
      i--; /* what is left of this size may come apart further */
    }
  }
  if (sample != first)
    vc_sweep_variation(plan, sample, 0, plan->sweep);
}

static void plan_equal_extents(vc_planning *plan) {
  static const int64_t sizes[] = {3, 4, 2};
  for (int k = 0; k < VC_LENGTH(sizes); k++) {
    vc_sample *sample = vc_variation_of(plan, plan->sample);
    vc_extents extents = vc_extents_of(sample);
    if (extents.count == 0 ||
        vc_extents_equal_to(&extents, *extents.at[0]) == vc_first(extents.count))
      return; /* the batch sizes have covered it */
    for (int i = 0; i < extents.count; i++)
      vc_resize(sample, &extents, vc_extents_equal_to(&extents, *extents.at[i]), sizes[k]);
    if (vc_fits_plan(sample, 4) && vc_is_accepted(plan, sample)) {
      vc_sweep_variation(plan, sample, sizes[k], 2 * plan->sweep);
      return;
    }
  }
}

/* An extent of 1 is where a blanket squeeze goes wrong. */
static void plan_unit_extent(vc_planning *plan) {
  vc_sample *sample = vc_variation_of(plan, plan->sample);
  vc_extents extents = vc_extents_of(sample);
  if (extents.count == 0)
    return;
  int64_t value = *extents.at[vc_random_below(&plan->random, extents.count)];
  sample = vc_resized_variation(plan, sample, vc_extents_equal_to(&extents, value), 1);
  if (!sample)
    return;
  vc_sweep_variation(plan, sample, 0, plan->sweep / 4);
  vc_cross_variation(plan, sample);
}

/* Lanes of no elements have no last one to select, and leave a reshape(-1) nothing to go by. */
static void plan_empty_extents(vc_planning *plan) {
  vc_extents extents = vc_extents_of(vc_variation_of(plan, plan->sample));
  for (int i = 0; i < extents.count; i++) {
    vc_set equal = vc_extents_equal_to(&extents, *extents.at[i]);
    vc_sample *sample =
        __builtin_ctzll(equal) == i ? vc_resized_variation(plan, plan->sample, equal, 0) : NULL;
    if (sample)
      vc_sweep_variation(plan, sample, 0, 2);
  }
}

void vc_plan_extents(vc_planning *plan) {
  if (plan->subject->fixed_shapes)
    return;
  plan_different_extents(plan);
  plan_equal_extents(plan);
  plan_unit_extent(plan);
  plan_empty_extents(plan);
}
