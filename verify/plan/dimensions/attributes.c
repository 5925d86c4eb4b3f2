/* Other values of the arguments that are not tensors. */
#include <limits.h>
#include <string.h>

#include "verify/plan/variation.h"

/* An example shows one value of an int, and not whether that is an axis. So it is spelled as one
 * from the other end, which the subject can hold against the first spelling. */
static bool respell_as_axis(vc_sample *sample, int index) {
  vc_attribute *attribute = &sample->attributes[index];
  if (!sample->example || attribute->role != VC_ROLE_OTHER)
    return false;
  attribute->role = VC_ROLE_AXIS;
  bool changed = vc_respell_axes(sample, index, true) || vc_respell_axes(sample, index, false);
  attribute->role = VC_ROLE_OTHER;
  return changed;
}

/* False if there is no telling what else the attribute could be. */
static bool vary(vc_sample *sample, int index, int choice) {
  vc_attribute *attribute = &sample->attributes[index];
  vc_value *value = &attribute->value;
  if (attribute->role == VC_ROLE_AXIS)
    return vc_respell_axes(sample, index, choice);
  if (choice == 0)
    return respell_as_axis(sample, index);
  bool is_untried =
      (sample->example || vc_is_at_default(attribute)) && attribute->role != VC_ROLE_DTYPE;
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

static void plan_special_value(vc_planning *plan, int index) {
  vc_sample *sample = vc_variation_of(plan, plan->sample);
  if (make_special(&sample->attributes[index]) && vc_is_accepted(plan, sample))
    vc_sweep_variation(plan, sample, 0, 2);
}

/* The example's may be the largest that the plain call takes. */
static void plan_smaller_int(vc_planning *plan, int index) {
  vc_sample *sample = vc_variation_of(plan, plan->sample);
  vc_value *value = &sample->attributes[index].value;
  if (value->kind == VC_VALUE_INT && value->integer-- > 1 && vc_is_accepted(plan, sample))
    vc_sweep_variation(plan, sample, 0, 2);
}

/* A rule may always work on the axis that the example names. With one axis there is no other, so
 * the inputs get a second. */
static void plan_next_axes(vc_planning *plan, int index) {
  vc_sample *sample = vc_variation_of(plan, plan->sample);
  int64_t unused = vc_plain_batch(sample, 0).sizes[0];
  for (int i = 0; vc_greatest_rank(plan->sample) < 2 && i < sample->input_count; i++)
    if (!sample->inputs[i].fixed_shape && sample->inputs[i].rank > 0)
      vc_add_leading_axis(sample, i, unused);
  vc_attribute *attribute = &sample->attributes[index];
  int rank = vc_greatest_rank(sample);
  int64_t *axes = vc_editable_ints(attribute);
  for (int k = 0; rank > 1 && k < vc_attribute_ints(attribute).count; k++)
    axes[k] = (axes[k] + 2 * (int64_t)rank + 1) % rank;
  if (rank < 2 || !vc_is_accepted(plan, sample))
    return;
  vc_sweep_variation(plan, sample, 0, plan->sweep);
  sample = vc_variation_of(plan, sample);
  if (vc_respell_axes(sample, index, true) && vc_is_accepted(plan, sample))
    vc_sweep_variation(plan, sample, 0, 2);
}

static const char WORD_CHARACTERS[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";

/* For a function whose error names none. */
static const char *const USUAL_CHOICES[] = {
    "none",     "sum",   "mean",    "max",       "min",      "prod",  "left", "right",
    "constant", "zeros", "reflect", "replicate", "circular", "wrap",  "clip", "nearest",
    "linear",   "same",  "valid",   "full",      "tanh",     "floor", "trunc"};

static vc_sample *with_text(vc_planning *plan, int index, const char *text) {
  vc_sample *sample = vc_variation_of(plan, plan->sample);
  sample->attributes[index].value = vc_text(text);
  return sample;
}

typedef struct {
  const char *items[96];
  int count;
} texts;

/* A case's id must be able to hold it. */
static void add_text(texts *known, const char *text) {
  bool is_new = !text[strcspn(text, "/ '\"\\\n")] && strcmp(text, "default") != 0;
  for (int i = 0; i < known->count; i++)
    is_new = is_new && strcmp(text, known->items[i]) != 0;
  if (is_new && known->count < VC_LENGTH(known->items))
    known->items[known->count++] = text;
}

/* A function that rejects a text mostly names those that it takes, so each word of that is tried.
 */
static void plan_other_texts(vc_planning *plan, int index) {
  const vc_attribute *attribute = &plan->sample->attributes[index];
  texts known = {.count = 0};
  for (const char *const *choice = attribute->choices; choice && *choice; choice++)
    add_text(&known, *choice);
  vc_answer answer = vc_ask(plan, with_text(plan, index, "?"));
  for (const char *at = answer.rejection ? answer.message : ""; *at;) {
    size_t length = strspn(at, WORD_CHARACTERS);
    if (length > 0)
      add_text(&known, vc_kept_text(plan->request->space, at, length));
    at += vc_larger((int64_t)length, 1);
  }
  for (int i = 0; answer.rejection && i < VC_LENGTH(USUAL_CHOICES); i++)
    add_text(&known, USUAL_CHOICES[i]);
  for (int i = 0; i < known.count; i++) {
    vc_sample *sample = with_text(plan, index, known.items[i]);
    if (vc_samples_equal(sample, plan->sample) || !vc_is_accepted(plan, sample))
      continue;
    vc_sweep_variation(plan, sample, 0, vc_larger(plan->sweep / 4, 2));
    vc_cross_variation(plan, sample);
  }
}

/* One attribute at a time, and then all at once, so that each pair of changes meets. */
void vc_plan_attributes(vc_planning *plan) {
  vc_sample *together = vc_variation_of(plan, plan->sample);
  int changes = 0;
  for (int i = 0; i < plan->sample->attribute_count; i++) {
    plan_special_value(plan, i);
    if (vc_takes_text(&plan->sample->attributes[i]))
      plan_other_texts(plan, i);
    for (int choice = 0; choice < 2; choice++) {
      vc_sample *sample = vc_variation_of(plan, plan->sample);
      if (!vary(sample, i, choice) || !vc_is_accepted(plan, sample))
        continue;
      vc_sweep_variation(plan, sample, 0, plan->sweep);
      if (sample->attributes[i].role != VC_ROLE_AXIS)
        vc_cross_variation(plan, sample);
      changes += vary(together, i, choice);
    }
    if (plan->sample->example)
      (plan->sample->attributes[i].role == VC_ROLE_AXIS ? plan_next_axes : plan_smaller_int)(plan,
                                                                                             i);
  }
  if (changes > 1 && vc_is_accepted(plan, together))
    vc_sweep_variation(plan, together, 0, plan->sweep / 4);
}
