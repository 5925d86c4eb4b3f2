#include "verify/plan/numbers.h"

#include <string.h>

static bool is_named(const vc_attribute *attribute, const char *const *words) {
  while (*words && !strstr(attribute->name, *words))
    words++;
  return *words;
}

/* A count of less than 1 may mean nothing to a function that does not check it. */
bool vc_may_be_negative(const vc_attribute *attribute, int64_t value) {
  static const char *const words[] = {"shift", "offset", "diag",  "dim",
                                      "axis",  "start",  "index", NULL};
  return value < 0 || is_named(attribute, words);
}

static const vc_sample *with_int(vc_planning *plan, int index, int64_t value) {
  vc_sample *sample = vc_variation_of(plan, plan->sample);
  sample->attributes[index].value.integer = value;
  return sample;
}

/* One that rejects -1 and takes 0 means it, as does one that tells -2, -1 and 0 apart. */
static void plan_below_one(vc_planning *plan, int index) {
  const vc_attribute *attribute = &plan->sample->attributes[index];
  if (attribute->role != VC_ROLE_OTHER || attribute->value.kind != VC_VALUE_INT ||
      attribute->value.integer <= 0)
    return;
  const vc_sample *zero = with_int(plan, index, 0), *minus_two = with_int(plan, index, -2);
  vc_answer minus_one = vc_ask(plan, with_int(plan, index, -1));
  if (vc_is_failure(minus_one.verdict) || !vc_is_accepted(plan, zero))
    return;
  uint64_t at_zero = vc_ask(plan, zero).digest;
  bool is_signed = minus_one.has_results && minus_one.digest != at_zero &&
                   vc_is_accepted(plan, minus_two) &&
                   vc_ask(plan, minus_two).digest != minus_one.digest;
  if (is_signed)
    vc_sweep_variation(plan, minus_two, 0, 2);
  if (is_signed || minus_one.rejection || vc_may_be_negative(attribute, 0))
    vc_sweep_variation(plan, zero, 0, 2);
}

static void plan_real(vc_planning *plan, int index, double value) {
  vc_sample *sample = vc_variation_of(plan, plan->sample);
  sample->attributes[index].value = vc_real(value);
  if (!vc_samples_equal(sample, plan->sample) && vc_is_accepted(plan, sample) &&
      vc_ask(plan, sample).is_finite)
    vc_sweep_variation(plan, sample, 0, 2);
}

/* `weight or 0.5` takes 0 for None, and a factor moves out of a maximum only if it is positive. */
static void plan_zero_and_negative(vc_planning *plan, int index) {
  static const char *const factors[] = {"alpha", "scale",  "factor", "slope",  "gain",
                                        "coef",  "weight", "shift",  "offset", "bias",
                                        "value", "thresh", "other",  NULL};
  const vc_attribute *attribute = &plan->sample->attributes[index];
  plan_real(plan, index, 0);
  if (is_named(attribute, factors))
    plan_real(plan, index, attribute->value.real != 0 ? -attribute->value.real : -0.75);
}

static void plan_list(vc_planning *plan, int index, vc_ints items) {
  vc_sample *sample = vc_variation_of(plan, plan->sample);
  sample->attributes[index].value = vc_int_list(items);
  if (!vc_samples_equal(sample, plan->sample) && vc_is_accepted(plan, sample))
    vc_sweep_variation(plan, sample, 0, 2);
}

/* An order that is not its own inverse, and one more axis than was given. */
static void plan_other_lists(vc_planning *plan, int index) {
  const vc_attribute *attribute = &plan->sample->attributes[index];
  vc_ints given = attribute->value.ints;
  int rank = plan->sample->inputs[0].rank;
  if (rank == 0 || given.count == 0 || given.count > rank)
    return;
  vc_set named = 0;
  int64_t *items = vc_take(plan->request->space, rank, sizeof *items);
  for (int k = 0; k < given.count; k++) {
    named |= given.items[k] >= -rank && given.items[k] < rank
                 ? vc_only((int)(given.items[k] + rank) % rank)
                 : 0;
    items[k] = given.count == rank ? (k + 1) % rank : given.items[k];
  }
  if (named == vc_first(rank) && rank > 2)
    plan_list(plan, index, (vc_ints){items, rank});
  if (given.count < rank && attribute->role == VC_ROLE_AXIS) {
    items[given.count] = __builtin_ctzll(~named);
    plan_list(plan, index, (vc_ints){items, given.count + 1});
  }
}

/* A step of 0 or less could hang the function. */
void vc_plan_other_numbers(vc_planning *plan, int index) {
  static const char *const steps[] = {"step",   "stride",   "size", "hop",
                                      "period", "dilation", "tol",  NULL};
  const vc_attribute *attribute = &plan->sample->attributes[index];
  if (is_named(attribute, steps) || plan->sample->input_count == 0)
    return;
  if (attribute->value.kind == VC_VALUE_REAL)
    plan_zero_and_negative(plan, index);
  else if (attribute->value.kind == VC_VALUE_INTS)
    plan_other_lists(plan, index);
  else
    plan_below_one(plan, index);
}
