#include "subjects/op/sample.h"

vc_attribute *vc_attribute_for(const vc_sample *sample, int argument) {
  for (int i = 0; i < sample->attribute_count; i++)
    if (sample->attributes[i].argument == argument)
      return &sample->attributes[i];
  return NULL;
}

static void note_form(vc_form_survey *survey, int argument, vc_reform_kind kind, int index,
                      bool has_it) {
  if (has_it)
    survey->forms[argument][kind].is_sampled = true;
  else if (!survey->forms[argument][kind].base)
    survey->forms[argument][kind].base = index + 1;
}

void vc_survey_sample(vc_form_survey *survey, const vc_signature *signature, int index,
                      const vc_sample *sample) {
  const vc_sample_form *form = sample->user;
  for (int i = 0; i < signature->argument_count && !sample->error; i++) {
    int length = form->tensor_counts[i];
    const vc_attribute *attribute = vc_attribute_for(sample, i);
    if (signature->arguments[i].optional)
      note_form(survey, i, VC_LEFT_OUT, index, attribute && attribute->value.kind == VC_VALUE_NONE);
    if (!signature->arguments[i].is_list || length < 1 || form->holes[i])
      continue;
    note_form(survey, i, VC_ONE_ITEM, index, length == 1);
    /* Three items show all that more would: a first, a last and one between. */
    note_form(survey, i, VC_ONE_MORE_ITEM, index,
              length > 2 || sample->input_count == VC_MAX_INPUTS);
  }
}

int vc_missing_forms(const vc_form_survey *survey, vc_reform *reforms) {
  int count = 0;
  for (int i = 0; i < VC_MAX_PARAMETERS; i++)
    for (vc_reform_kind kind = 0; kind < VC_REFORM_KINDS && count < VC_MOST_REFORMS; kind++)
      if (survey->forms[i][kind].base && !survey->forms[i][kind].is_sampled)
        reforms[count++] = (vc_reform){survey->forms[i][kind].base - 1, i, kind};
  return count;
}

/* Gives the argument `length` tensors, repeating its last one if it has too few. */
static bool set_length(vc_sample *sample, const vc_parameter *parameter, int argument, int length,
                       vc_arena *arena) {
  vc_input *inputs = vc_arena_alloc(arena, (size_t)(sample->input_count + 1) * sizeof *inputs);
  const char *name = vc_arena_format(arena, "%s[%d]", parameter->name, length - 1);
  if (!inputs || !name)
    return false;
  int count = 0;
  for (int i = 0, item = 0; i < sample->input_count; i++) {
    const vc_input *input = &sample->inputs[i];
    if (input->argument != argument || item++ < length)
      inputs[count++] = *input;
    bool is_last = i + 1 == sample->input_count || input[1].argument != argument;
    if (input->argument == argument && is_last && item < length) {
      inputs[count] = *input;
      inputs[count++].name = name;
    }
  }
  sample->inputs = inputs;
  sample->input_count = count;
  return true;
}

/* The parser leaves room for an attribute for every argument. */
static void set_to_none(vc_sample *sample, const vc_parameter *parameter, int argument) {
  if (!vc_attribute_for(sample, argument))
    sample->attributes[sample->attribute_count++] =
        (vc_attribute){.name = parameter->name,
                       .argument = argument,
                       .has_default = parameter->has_default,
                       .default_value = parameter->default_value};
  vc_attribute_for(sample, argument)->value = vc_none();
}

bool vc_apply_reform(vc_reform reform, const vc_signature *signature, vc_arena *arena,
                     vc_sample *sample) {
  const vc_parameter *parameter = &signature->arguments[reform.argument];
  int *length = &((vc_sample_form *)sample->user)->tensor_counts[reform.argument];
  *length = reform.kind == VC_LEFT_OUT ? VC_ABSENT : reform.kind == VC_ONE_ITEM ? 1 : *length + 1;
  if (reform.kind == VC_LEFT_OUT)
    set_to_none(sample, parameter, reform.argument);
  sample->is_guess = true;
  return set_length(sample, parameter, reform.argument, *length, arena);
}
