/* Other values of the arguments that are not tensors. */
#include <limits.h>
#include <string.h>

#include "verify/plan/variation.h"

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

static void plan_special_value(vc_planning *plan, int index) {
  vc_sample *sample = vc_variation_of(plan, plan->sample);
  if (make_special(&sample->attributes[index]) && vc_is_accepted(plan, sample))
    vc_sweep_variation(plan, sample, 0, 2);
}

static const char WORD_CHARACTERS[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";

static vc_sample *with_text(vc_planning *plan, int index, const char *text) {
  vc_sample *sample = vc_variation_of(plan, plan->sample);
  sample->attributes[index].value = vc_text(text);
  return sample;
}

typedef struct {
  const char *items[48];
  int count;
} texts;

/* A case's id must be able to hold it. */
static void add_text(texts *known, const char *text) {
  bool is_new = text[strspn(text, WORD_CHARACTERS)] == '\0' && strcmp(text, "default") != 0;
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
  }
  if (changes > 1 && vc_is_accepted(plan, together))
    vc_sweep_variation(plan, together, 0, plan->sweep / 4);
}
