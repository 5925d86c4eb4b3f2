/* Other extents: all different, all equal, one of 1, none of 1, and each in turn 0. */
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

/* Gives a new size to the chosen of the sample's first 64 extents of 1, and their number. */
static int grow_ones(vc_sample *sample, vc_set chosen, int64_t value) {
  int count = 0;
  for (vc_input *input = sample->inputs; input < sample->inputs + sample->input_count; input++)
    for (int axis = 0; axis < input->rank && !input->fixed_shape && count < 64; axis++)
      if (input->shape[axis] == 1 && vc_in_set(chosen, count++))
        input->shape[axis] = value;
  for (int i = 0; i < sample->attribute_count; i++) {
    vc_attribute *attribute = &sample->attributes[i];
    int64_t *items = vc_editable_ints(attribute);
    for (int k = 0; k < vc_attribute_ints(attribute).count && count < 64; k++)
      if (attribute->role == VC_ROLE_EXTENT && items[k] == 1 && vc_in_set(chosen, count++))
        items[k] = value;
  }
  return count;
}

/* False if the plain call takes none of the sizes: a new one, or one that it may broadcast with. */
static bool plan_grown(vc_planning *plan, vc_set chosen) {
  enum { MOST_SIZES = 4 };
  vc_extents extents = vc_extents_of(vc_variation_of(plan, plan->sample));
  for (int i = -1, tried = 0; i < extents.count && tried < MOST_SIZES; i++) {
    int64_t size = i < 0 ? vc_plain_batch(plan->sample, 0).sizes[0] : *extents.at[i];
    if (i >= 0 && __builtin_ctzll(vc_extents_equal_to(&extents, size)) != i)
      continue;
    tried++;
    vc_sample *sample = vc_variation_of(plan, plan->sample);
    grow_ones(sample, chosen, size);
    if (vc_fits_plan(sample, 4) && vc_is_accepted(plan, sample)) {
      vc_sweep_variation(plan, sample, 0, plan->sweep / 4);
      return true;
    }
  }
  return false;
}

/* An extent of 1 hides a mix-up of its axis with any other. All grow together if they can, and else
 * each alone and in pairs, as a channel's do in an image and its weights. */
static void plan_grown_extents(vc_planning *plan) {
  enum { MOST_APART = 6 };
  int count = grow_ones(vc_variation_of(plan, plan->sample), 0, 1);
  if (count == 0 || plan_grown(plan, vc_first(count)) || count == 1)
    return;
  vc_set grown = 0;
  for (int gap = 0; gap < MOST_APART; gap++) {
    for (int i = 0; i + gap < vc_smaller(count, MOST_APART); i++) {
      vc_set chosen = vc_only(i) | vc_only(i + gap);
      grown |= !(chosen & grown) && plan_grown(plan, chosen) ? chosen : 0;
    }
  }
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
  if (vc_keeps_shapes(plan->subject, plan->sample))
    return;
  plan_grown_extents(plan);
  plan_different_extents(plan);
  plan_equal_extents(plan);
  plan_unit_extent(plan);
  /* Whatever keeps a function from a batch of no lanes keeps it from lanes of no elements. */
  if (!plan->sample->example || vc_plans_dimension(plan, VC_DIMENSION_EMPTY_BATCH))
    plan_empty_extents(plan);
}
