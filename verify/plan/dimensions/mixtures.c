/* Several changes at once, drawn at random. The other dimensions make one at a time, and so miss a
 * fault that needs both a flag and an odd extent. */
#include <math.h>

#include "verify/plan/numbers.h"

static int64_t below(vc_planning *plan, int64_t limit) {
  return vc_random_below(&plan->random, limit);
}

static void mix_shapes(vc_planning *plan, vc_sample *sample) {
  enum { MOST_AXES = 4, LONGEST = 9 };
  vc_extents extents = vc_extents_of(sample);
  vc_set groups[VC_LENGTH(extents.at)];
  for (int i = 0; i < extents.count; i++)
    groups[i] = vc_extents_equal_to(&extents, *extents.at[i]);
  for (int i = 0; i < extents.count; i++)
    if (__builtin_ctzll(groups[i]) == i && below(plan, 3))
      vc_resize(sample, &extents, groups[i], 1 + below(plan, LONGEST));
  /* One extent alone may be 1, and broadcast. */
  int64_t chosen = extents.count > 1 && below(plan, 3) == 0 ? below(plan, extents.count) : -1;
  if (chosen >= 0)
    vc_resize(sample, &extents, vc_only((int)chosen), 1);
  /* The first input gets another axis, or all do, or none. */
  int64_t taller = vc_greatest_rank(sample) < MOST_AXES ? below(plan, 6) : 2,
          extent = 2 + below(plan, 2);
  for (int i = 0; i < sample->input_count; i++)
    if (!sample->inputs[i].fixed_shape && (taller == 0 || (taller == 1 && i == 0)))
      vc_add_leading_axis(sample, i, extent);
}

/* Small numbers, and those around an extent, where a shift wraps or a window fills its row. */
static int64_t other_int(vc_planning *plan, const vc_sample *sample, const vc_attribute *attribute,
                         int64_t value) {
  const vc_input *first = sample->inputs;
  if (attribute->role == VC_ROLE_AXIS)
    return below(plan, 2 * vc_larger(first->rank, 1)) - vc_larger(first->rank, 1);
  int64_t extent = first->rank > 0 ? first->shape[below(plan, first->rank)] : 1;
  int64_t size = below(plan, 2) ? 1 + below(plan, 4) : vc_larger(extent - 1 + below(plan, 4), 1);
  return vc_may_be_negative(attribute, value) && below(plan, 2) ? -size : size;
}

/* Near the value, or else near 1, on either side. Half are no binary fraction. */
static double other_real(vc_planning *plan, double value) {
  double base = value == 0 || below(plan, 3) == 0 ? copysign(1, value) : value;
  return base * (below(plan, 2) ? 0.5 : 0.3) * (double)(1 + below(plan, 6));
}

static void mix_attribute(vc_planning *plan, vc_sample *sample, vc_attribute *attribute) {
  vc_value *value = &attribute->value;
  int64_t *ints = vc_editable_ints(attribute);
  int64_t choice_count = 0;
  while (attribute->choices && attribute->choices[choice_count])
    choice_count++;
  if (choice_count > 0)
    *value = vc_text(attribute->choices[below(plan, choice_count)]);
  else if (value->kind == VC_VALUE_BOOL)
    value->integer = !value->integer;
  else if (value->kind == VC_VALUE_REAL)
    value->real = other_real(plan, value->real);
  else if (value->kind == VC_VALUE_INT && attribute->role == VC_ROLE_NUMBER && !sample->example &&
           below(plan, 2))
    *value = vc_real((double)(value->integer % 1024 + below(plan, 4)) - 1.5);
  for (int k = 0; k < vc_attribute_ints(attribute).count; k++)
    if (attribute->role != VC_ROLE_DTYPE && attribute->role != VC_ROLE_EXTENT)
      ints[k] = other_int(plan, sample, attribute, ints[k]);
}

/* An op's mixtures are shared out among its samples, so one with few samples has more of each. */
static int64_t mixture_count(const vc_planning *plan) {
  enum { OF_AN_OP = 6, OF_A_FUNCTION = 2 };
  if (plan->subject->is_function || plan->is_light)
    return plan->sweep / OF_A_FUNCTION;
  return vc_larger(OF_AN_OP * plan->sweep / vc_larger(vc_count_samples(plan->unit.task), 1), 2);
}

void vc_plan_mixtures(vc_planning *plan) {
  enum { TRIES_FOR_EACH = 3 };
  bool varies_shapes =
      vc_varies_shapes(plan, VC_DIMENSION_EXTENTS) && vc_varies_shapes(plan, VC_DIMENSION_RANKS);
  bool varies_attributes = vc_plans_dimension(plan, VC_DIMENSION_ATTRIBUTES);
  for (int i = 0; varies_attributes && i < plan->sample->attribute_count; i++)
    vc_plan_other_numbers(plan, i);
  int64_t wanted = plan->sample->input_count > 0 ? mixture_count(plan) : 0;
  for (int64_t tries = TRIES_FOR_EACH * wanted; tries > 0 && wanted > 0; tries--) {
    vc_sample *sample = vc_variation_of(plan, plan->sample);
    if (varies_shapes)
      mix_shapes(plan, sample);
    for (int i = 0; varies_attributes && i < sample->attribute_count; i++)
      if (below(plan, 2))
        mix_attribute(plan, sample, &sample->attributes[i]);
    vc_batch batch =
        vc_batch_of(sample, plan->sets.items[below(plan, plan->sets.count)], 2 + below(plan, 3));
    batch.whole_numbers = below(plan, 4) == 0;
    if (vc_samples_equal(sample, plan->sample) || !vc_fits_plan(sample, 4) ||
        !vc_is_accepted(plan, sample))
      continue;
    vc_sweep_batch(plan, &batch, 2);
    wanted--;
  }
}
