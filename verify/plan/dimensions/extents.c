/* The axes that derive other samples from the unit's. The plain call says which are valid. */
#include "base/common.h"
#include "verify/plan/plan.h"

/* A `size` of 0 stands for the plain batch's. */
static void sweep_variant(vc_planner *planner, const vc_sample *sample, int64_t size,
                          int64_t most) {
  for (int s = 0; s < planner->set_count; s++) {
    vc_batch batch = vc_plain_batch(sample, planner->sets[s]);
    batch.sizes[0] = size ? size : batch.sizes[0];
    vc_sweep_batch(planner, &batch, most);
  }
}

/* A variant may take another branch of the rule, which the unit's own sample never brings to a
 * batch of one lane or none, or to bad values. */
static void cross_variant(vc_planner *planner, const vc_sample *sample) {
  static const vc_dimension axis_of_size[] = {VC_DIMENSION_EMPTY_BATCH, VC_DIMENSION_BATCH_SIZES};
  vc_poison_variant(planner, sample);
  for (int size = 0; size < VC_LENGTH(axis_of_size); size++) {
    vc_batch batch = vc_plain_batch(sample, vc_batchable(planner));
    batch.sizes[0] = size;
    if (vc_plans_axis(planner, axis_of_size[size]))
      vc_sweep_batch(planner, &batch, 1);
  }
}

/* Gives a size of their own to the fewest of some equal extents that the function ties together. */
static vc_sample *untie(const vc_planner *planner, vc_sample *sample, vc_set equal) {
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
      vc_sample *untied = vc_resized_variant(planner, sample, set, unused);
      if (untied)
        return untied;
    }
  }
  return NULL;
}

static void plan_different_extents(vc_planner *planner) {
  vc_sample *first = vc_variant_of(planner, planner->sample);
  vc_sample *sample = first;
  vc_extents extents = vc_extents_of(sample);
  for (int i = 0; i < extents.count; i++) {
    vc_set equal = vc_extents_equal_to(&extents, *extents.at[i]);
    vc_sample *untied = __builtin_ctzll(equal) == i ? untie(planner, sample, equal) : NULL;
    if (untied) {
      sample = untied;
      extents = vc_extents_of(sample);
      i--; /* what is left of this size may come apart further */
    }
  }
  if (sample != first)
    sweep_variant(planner, sample, 0, planner->sweep);
}

static void plan_equal_extents(vc_planner *planner) {
  static const int64_t sizes[] = {3, 4, 2};
  for (int k = 0; k < VC_LENGTH(sizes); k++) {
    vc_sample *sample = vc_variant_of(planner, planner->sample);
    vc_extents extents = vc_extents_of(sample);
    if (extents.count == 0 ||
        vc_extents_equal_to(&extents, *extents.at[0]) == vc_first(extents.count))
      return; /* the batch sizes have covered it */
    for (int i = 0; i < extents.count; i++)
      vc_resize(sample, &extents, vc_extents_equal_to(&extents, *extents.at[i]), sizes[k]);
    if (vc_fits_plan(sample, 4) && vc_is_accepted(planner, sample)) {
      sweep_variant(planner, sample, sizes[k], 2 * planner->sweep);
      return;
    }
  }
}

/* An extent of 1 is where a blanket squeeze goes wrong. */
static void plan_unit_extent(vc_planner *planner) {
  vc_sample *sample = vc_variant_of(planner, planner->sample);
  vc_extents extents = vc_extents_of(sample);
  if (extents.count == 0)
    return;
  int64_t value = *extents.at[vc_random_below(&planner->random, extents.count)];
  sample = vc_resized_variant(planner, sample, vc_extents_equal_to(&extents, value), 1);
  if (!sample)
    return;
  sweep_variant(planner, sample, 0, planner->sweep / 4);
  cross_variant(planner, sample);
}

/* Lanes of no elements have no last one to select, and leave a reshape(-1) nothing to go by. */
static void plan_empty_extents(vc_planner *planner) {
  vc_extents extents = vc_extents_of(vc_variant_of(planner, planner->sample));
  for (int i = 0; i < extents.count; i++) {
    vc_set equal = vc_extents_equal_to(&extents, *extents.at[i]);
    vc_sample *sample =
        __builtin_ctzll(equal) == i ? vc_resized_variant(planner, planner->sample, equal, 0) : NULL;
    if (sample)
      sweep_variant(planner, sample, 0, 2);
  }
}

void vc_plan_extents(vc_planner *planner) {
  if (planner->subject->fixed_shapes)
    return;
  plan_different_extents(planner);
  plan_equal_extents(planner);
  plan_unit_extent(planner);
  plan_empty_extents(planner);
}

/* The batch is as long as the axis that went, so that it could pass for that axis. */
static void plan_lower_rank(vc_planner *planner, vc_set inputs, int axes_to_drop) {
  vc_sample *sample = vc_variant_of(planner, planner->sample);
  int64_t dropped = 0;
  for (int i = 0; i < sample->input_count; i++) {
    for (int k = 0; vc_in_set(inputs, i) && k < axes_to_drop && sample->inputs[i].rank > 0; k++) {
      dropped = dropped ? dropped : vc_larger(sample->inputs[i].shape[0], 2);
      vc_drop_axis(sample, i, 0);
    }
  }
  vc_verdict verdict = dropped ? vc_probe(planner->checker, sample) : VC_SKIPPED;
  bool valid = verdict == VC_PASS_NO_VALUES && !planner->subject->fixed_shapes;
  if (valid || verdict == VC_PASS_REJECTED)
    sweep_variant(planner, sample, vc_smaller(dropped, VC_LONG_BATCH), planner->sweep / 4);
  if (valid && vc_greatest_rank(sample) == 0)
    cross_variant(planner, sample);
}

/* At a low rank, an axis counted from the wrong end may happen to be the right one. */
static void plan_higher_rank(vc_planner *planner, vc_set inputs) {
  enum { MOST_AXES = 4 };
  if (planner->subject->fixed_shapes || vc_greatest_rank(planner->sample) >= MOST_AXES)
    return;
  vc_sample *sample = vc_variant_of(planner, planner->sample);
  int64_t unused = vc_plain_batch(sample, 0).sizes[0];
  for (vc_set rest = inputs; rest; rest &= rest - 1)
    vc_add_leading_axis(sample, __builtin_ctzll(rest), unused);
  if (vc_fits_plan(sample, 4) && vc_is_accepted(planner, sample))
    sweep_variant(planner, sample, 0, 2);
}

void vc_plan_ranks(vc_planner *planner) {
  const vc_sample *sample = planner->sample;
  vc_set variable = 0;
  for (int i = 0; i < sample->input_count; i++)
    variable |= sample->inputs[i].fixed_shape ? 0 : vc_only(i);
  for (int i = 0; i <= sample->input_count; i++) {
    bool all = i == sample->input_count;
    if (all ? __builtin_popcountll(variable) < 2 : !vc_in_set(variable, i))
      continue;
    vc_set inputs = all ? variable : vc_only(i);
    plan_higher_rank(planner, inputs);
    plan_lower_rank(planner, inputs, 1);
    if (!planner->subject->fixed_shapes &&
        (all ? vc_greatest_rank(sample) : sample->inputs[i].rank) > 1)
      plan_lower_rank(planner, inputs, VC_MAX_RANK);
  }
}

/* False if there is no telling what else the attribute could be. */
static bool vary(vc_sample *sample, int index, int choice) {
  vc_attribute *attribute = &sample->attributes[index];
  vc_value *value = &attribute->value;
  if (attribute->role == VC_ROLE_AXIS)
    return vc_respell_axes(sample, index, choice);
  if (choice == 0)
    return false;
  bool is_untried = vc_is_at_default(attribute) && attribute->role != VC_ROLE_DTYPE;
  if (value->kind == VC_VALUE_BOOL)
    value->integer = !value->integer;
  else if (is_untried && value->kind == VC_VALUE_REAL)
    value->real = value->real / 2 + 0.375;
  else if (is_untried && value->kind == VC_VALUE_INT && value->integer < INT_MAX)
    value->integer++;
  else if (value->kind == VC_VALUE_INTS && value->ints.count > 0 &&
           value->ints.items[value->ints.count - 1] < INT_MAX)
    vc_editable_ints(attribute)[value->ints.count - 1]++;
  else
    return false;
  return true;
}

/* Sets the value for which a rule is likeliest to have a branch of its own: the default, or else
 * the empty list of axes or a factor of 1. False if that changes nothing. */
static bool make_special(vc_attribute *attribute) {
  vc_value was = attribute->value;
  if (attribute->has_default && !vc_is_at_default(attribute))
    attribute->value = attribute->default_value;
  else if (attribute->role == VC_ROLE_AXIS && was.kind == VC_VALUE_INTS)
    attribute->value.ints.count = 0;
  else if (was.kind == VC_VALUE_REAL)
    attribute->value.real = 1;
  return !vc_values_equal(was, attribute->value);
}

static void plan_special_value(vc_planner *planner, int index) {
  vc_sample *sample = vc_variant_of(planner, planner->sample);
  if (make_special(&sample->attributes[index]) && vc_is_accepted(planner, sample))
    sweep_variant(planner, sample, 0, 2);
}

/* One attribute at a time, and then all at once, so that each pair of changes meets. */
void vc_plan_attributes(vc_planner *planner) {
  vc_sample *together = vc_variant_of(planner, planner->sample);
  int changes = 0;
  for (int i = 0; i < planner->sample->attribute_count; i++) {
    plan_special_value(planner, i);
    for (int choice = 0; choice < 2; choice++) {
      vc_sample *sample = vc_variant_of(planner, planner->sample);
      if (!vary(sample, i, choice) || !vc_is_accepted(planner, sample))
        continue;
      sweep_variant(planner, sample, 0, planner->sweep);
      if (sample->attributes[i].role != VC_ROLE_AXIS)
        cross_variant(planner, sample);
      changes += vary(together, i, choice);
    }
  }
  if (changes > 1 && vc_is_accepted(planner, together))
    sweep_variant(planner, together, 0, planner->sweep / 4);
}

/* Another of the subject's dtypes, each in turn. */
static vc_dtype other_dtype(const vc_planner *planner, vc_dtype dtype, int turn) {
  vc_dtypes others = planner->subject->dtypes & ~VC_DTYPE_BIT(dtype);
  if (!others)
    return dtype;
  for (int skip = turn % __builtin_popcount(others); skip > 0; skip--)
    others &= others - 1;
  return (vc_dtype)__builtin_ctz(others);
}

static void plan_mixed_dtypes(vc_planner *planner, int input, vc_dtype dtype) {
  vc_sample *sample = vc_variant_of(planner, planner->sample);
  sample->inputs[input].dtype = dtype;
  vc_verdict verdict = vc_probe(planner->checker, sample);
  if (verdict < VC_SKIPPED)
    sweep_variant(planner, sample, 0, 2);
  /* The coarser float's rounding would excuse rounding the finer ones as well. */
  if (verdict == VC_PASS_NO_VALUES && vc_dtype_is_float(dtype) &&
      vc_dtype_size(dtype) < vc_dtype_size(planner->checker->executor.unit.dtype))
    vc_silence_input(planner, sample, input);
}

void vc_plan_dtypes(vc_planner *planner) {
  const vc_sample *sample = planner->sample;
  vc_set following = 0;
  for (int i = 0; i < sample->input_count; i++)
    following |= sample->inputs[i].fixed_dtype ? 0 : vc_only(i);
  for (vc_set rest = following & (following - 1) ? following : 0; rest; rest &= rest - 1) {
    int input = __builtin_ctzll(rest);
    vc_dtype dtype = sample->inputs[input].dtype;
    /* The two floats always meet, since that is where precision is lost unseen. */
    vc_dtype twin = dtype == VC_F32 ? VC_F64 : dtype == VC_F64 ? VC_F32 : dtype;
    vc_dtype other = other_dtype(planner, dtype, planner->checker->executor.unit.sample + input);
    if (twin != dtype && vc_dtype_in(twin, planner->subject->dtypes))
      plan_mixed_dtypes(planner, input, twin);
    if (other != dtype && other != twin)
      plan_mixed_dtypes(planner, input, other);
  }
}
