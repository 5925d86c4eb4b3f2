#include "subjects/op/sample.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "verify/case/sample.h"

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
    bool is_absent = attribute && attribute->value.kind == VC_VALUE_NONE;
    if (signature->arguments[i].optional) {
      note_form(survey, i, VC_LEFT_OUT, index, is_absent);
      note_form(survey, i, VC_GIVEN, index, !is_absent);
    }
    if (!signature->arguments[i].is_list || length < 1 || form->holes[i])
      continue;
    note_form(survey, i, VC_ONE_ITEM, index, length == 1);
    /* Three items show all that more would: a first, a last and one between. */
    note_form(survey, i, VC_ONE_MORE_ITEM, index,
              length > 2 || sample->input_count == VC_MAX_INPUTS);
  }
}

enum { SHAPE_GUESSES = 6, NUMBER_GUESSES = 2 };

/* The plan itself guesses texts. */
static int guess_count(const vc_parameter *parameter) {
  if (parameter->is_list || parameter->type == VC_PARAMETER_TEXT)
    return 0;
  return parameter->type == VC_PARAMETER_TENSOR ? SHAPE_GUESSES : NUMBER_GUESSES;
}

/* A stored id names a sample by its number, so new kinds go after the others. */
int vc_missing_forms(const vc_form_survey *survey, const vc_signature *signature,
                     vc_reform *reforms) {
  int count = 0;
  for (int i = 0; i < signature->argument_count; i++)
    for (vc_reform_kind kind = 0; kind < VC_GIVEN && count < VC_MOST_REFORMS; kind++)
      if (survey->forms[i][kind].base && !survey->forms[i][kind].is_sampled)
        reforms[count++] = (vc_reform){survey->forms[i][kind].base - 1, i, kind, 0};
  for (int i = 0; i < signature->argument_count; i++)
    for (int guess = 0; guess < guess_count(&signature->arguments[i]); guess++)
      if (survey->forms[i][VC_GIVEN].base && !survey->forms[i][VC_GIVEN].is_sampled &&
          count < VC_MOST_REFORMS)
        reforms[count++] = (vc_reform){survey->forms[i][VC_GIVEN].base - 1, i, VC_GIVEN, guess};
  return count;
}

/* That of the first input, or a vector along one end of the first or the last, or a scalar. */
static vc_ints guessed_shape(const vc_sample *sample, int guess) {
  if (sample->input_count == 0 || guess == SHAPE_GUESSES - 1)
    return VC_NO_INTS;
  vc_ints shape = vc_input_shape(&sample->inputs[guess > 2 ? sample->input_count - 1 : 0]);
  if (guess == 0 || shape.count == 0)
    return shape;
  return (vc_ints){shape.items + (guess % 2 ? shape.count - 1 : 0), 1};
}

static bool give_tensor(vc_reform reform, const vc_parameter *parameter, vc_arena *arena,
                        vc_sample *sample, vc_error *error) {
  vc_ints shape = guessed_shape(sample, reform.guess);
  for (int guess = 0; guess < reform.guess; guess++)
    if (vc_ints_equal(shape, guessed_shape(sample, guess)))
      return false;
  vc_input *inputs = vc_arena_alloc(arena, (size_t)(sample->input_count + 1) * sizeof *inputs);
  if (!inputs)
    return vc_error_out_of_memory(error);
  vc_sample_form *form = (vc_sample_form *)sample->user;
  bool is_mask = strstr(parameter->name, "mask");
  int place = 0;
  for (int i = 0; i < sample->input_count; i++) {
    place += sample->inputs[i].argument < reform.argument;
    inputs[i + (sample->inputs[i].argument > reform.argument)] = sample->inputs[i];
  }
  inputs[place] = (vc_input){.name = parameter->name,
                             .argument = reform.argument,
                             .dtype = is_mask ? VC_BOOL : form->dtype,
                             .rank = shape.count,
                             .fixed_dtype = is_mask,
                             .written = parameter->written};
  for (int axis = 0; axis < shape.count; axis++)
    inputs[place].shape[axis] = shape.items[axis];
  sample->inputs = inputs;
  form->tensor_counts[reform.argument] = 1;
  vc_attribute *absent = vc_attribute_for(sample, reform.argument);
  *absent = sample->attributes[--sample->attribute_count];
  return sample->input_count++ < VC_MAX_INPUTS;
}

static vc_value guessed_number(const vc_parameter *parameter, int guess) {
  if (parameter->type == VC_PARAMETER_DTYPE)
    return vc_int(guess ? VC_F64 : VC_F32);
  if (parameter->kind == VC_VALUE_REAL)
    return vc_real(guess ? 2.5 : 0.25);
  return parameter->kind == VC_VALUE_BOOL ? vc_bool(guess) : vc_int(guess);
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
                     vc_sample *sample, vc_error *error) {
  const vc_parameter *parameter = &signature->arguments[reform.argument];
  sample->is_guess = true;
  if (reform.kind == VC_GIVEN && parameter->type == VC_PARAMETER_TENSOR)
    return give_tensor(reform, parameter, arena, sample, error);
  if (reform.kind == VC_GIVEN) {
    vc_attribute_for(sample, reform.argument)->value = guessed_number(parameter, reform.guess);
    return true;
  }
  int *length = &((vc_sample_form *)sample->user)->tensor_counts[reform.argument];
  *length = reform.kind == VC_LEFT_OUT ? VC_ABSENT : reform.kind == VC_ONE_ITEM ? 1 : *length + 1;
  if (reform.kind == VC_LEFT_OUT)
    set_to_none(sample, parameter, reform.argument);
  return set_length(sample, parameter, reform.argument, *length, arena) ||
         vc_error_out_of_memory(error);
}
