#include "subjects/op/sample_text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/text.h"
#include "dispatch/schema/domain_text.h"

typedef struct {
  const char *text;
  const char *at;
  const vc_signature *signature;
  vc_dtypes known;
  vc_dtype dtype;
  vc_arena *arena;
  vc_error *error;
  vc_sample_form *form;
  /* In the order written. */
  vc_input inputs[VC_MAX_INPUTS];
  int input_count;
  int item_count;
  vc_value values[VC_MAX_PARAMETERS];
  bool given[VC_MAX_PARAMETERS];
} reader;

static bool fail(const reader *in, const char *format, ...) VC_PRINTF(2, 3);
static bool fail(const reader *in, const char *format, ...) {
  va_list values;
  va_start(values, format);
  vc_phrase cause = vc_phrase_of(format, values);
  va_end(values);
  return vc_error_set(in->error, VC_ERROR_ARGUMENT, "column %d: %s", (int)(in->at - in->text) + 1,
                      cause.text);
}

static char peek(reader *in) {
  while (isspace((unsigned char)*in->at))
    in->at++;
  return *in->at;
}

static bool skip(reader *in, const char *token) {
  peek(in);
  if (strncmp(in->at, token, strlen(token)) != 0)
    return false;
  in->at += strlen(token);
  return true;
}

static bool expect(reader *in, const char *token) {
  return skip(in, token) || fail(in, "expected '%s'", token);
}

static size_t word_length(reader *in) {
  peek(in);
  size_t length = 0;
  while (isalnum((unsigned char)in->at[length]) || in->at[length] == '_')
    length++;
  return length;
}

static bool skip_word(reader *in, const char *word) {
  return word_length(in) == strlen(word) && skip(in, word);
}

static bool skip_dtype(reader *in, vc_dtype *dtype) {
  size_t length = word_length(in);
  vc_dtype named;
  if (!vc_dtype_from_name(in->at, length, &named) || !vc_dtype_in(named, in->known))
    return false;
  in->at += length;
  *dtype = named;
  return true;
}

static bool read_value(reader *in, const vc_parameter *parameter, vc_value *value) {
  peek(in);
  const char *start = in->at;
  if (vc_signature_parse_value(&in->at, parameter, in->arena, value, in->error))
    return true;
  in->at = start;
  return fail(in, "%s", in->error->message);
}

static bool read_domain(reader *in, vc_domain *domain) {
  vc_scanner scanner = {.at = in->at, .line = in->text, .error = in->error};
  bool was_read = vc_scan_domain(&scanner, in->arena, domain);
  in->at = scanner.at;
  return was_read;
}

static bool read_tensor(reader *in, int argument, const char *name) {
  static const vc_parameter extents = {
      .name = "a shape", .type = VC_PARAMETER_INT, .is_list = true};
  if (in->input_count == VC_MAX_INPUTS)
    return fail(in, "a sample has at most %d tensors", VC_MAX_INPUTS);
  vc_input *input = &in->inputs[in->input_count++];
  *input = (vc_input){.name = name,
                      .argument = argument,
                      .dtype = in->dtype,
                      .written = in->signature->arguments[argument].written};
  input->fixed_dtype = skip_dtype(in, &input->dtype);
  vc_value shape;
  if (peek(in) != '[')
    return fail(in, "expected the shape of `%s`, such as [3, 4] or i64[3]", name);
  if (!read_value(in, &extents, &shape))
    return false;
  const char *problem = vc_shape_problem(shape.ints);
  if (problem)
    return fail(in, "the shape of `%s` %s", name, problem);
  for (; input->rank < shape.ints.count; input->rank++)
    input->shape[input->rank] = shape.ints.items[input->rank];
  return read_domain(in, &input->domain);
}

static bool read_item(reader *in, int argument) {
  const vc_parameter *parameter = &in->signature->arguments[argument];
  int item = in->form->tensor_counts[argument]++;
  if (item == VC_MAX_INPUTS || in->item_count++ == VC_MAX_LIST_ITEMS)
    return fail(in, "a list has at most %d items", VC_MAX_INPUTS);
  if (parameter->item_optional && skip_word(in, "None")) {
    in->form->holes[argument] |= UINT64_C(1) << item;
    return true;
  }
  size_t size = strlen(parameter->name) + sizeof "[64]";
  char *name = vc_arena_alloc(in->arena, size);
  if (!name)
    return vc_error_out_of_memory(in->error);
  snprintf(name, size, "%s[%d]", parameter->name, item);
  return read_tensor(in, argument, name);
}

static bool read_tensors(reader *in, int argument) {
  const vc_parameter *parameter = &in->signature->arguments[argument];
  if (parameter->optional && skip_word(in, "None"))
    return true;
  in->form->tensor_counts[argument] = !parameter->is_list;
  if (!parameter->is_list)
    return read_tensor(in, argument, parameter->name);
  if (!skip(in, "("))
    return fail(in, "expected the tensors of `%s`, such as ([2], [3])", parameter->name);
  while (!skip(in, ")"))
    if (!read_item(in, argument) || (peek(in) != ')' && !expect(in, ",")))
      return false;
  return true;
}

/* The argument that a leading "name=" stands for, else `position`; -1 if there is none. */
static int read_argument_name(reader *in, int position) {
  const char *start = in->at + strspn(in->at, " ");
  size_t length = word_length(in);
  in->at += length;
  if (length == 0 || !skip(in, "=")) {
    in->at = start;
    if (position < in->signature->argument_count)
      return position;
    fail(in, "the op takes %d arguments", in->signature->argument_count);
    return -1;
  }
  for (int i = 0; i < in->signature->argument_count; i++) {
    const char *name = in->signature->arguments[i].name;
    if (strlen(name) == length && strncmp(name, start, length) == 0)
      return i;
  }
  in->at = start;
  fail(in, "the op has no argument `%.*s`", (int)length, start);
  return -1;
}

static bool read_arguments(reader *in) {
  for (int position = 0; peek(in) && strncmp(in->at, "->", 2) != 0; position++) {
    if (position > 0 && !expect(in, ","))
      return false;
    peek(in);
    position = read_argument_name(in, position);
    if (position < 0)
      return false;
    const vc_parameter *parameter = &in->signature->arguments[position];
    if (in->given[position])
      return fail(in, "`%s` is given twice", parameter->name);
    in->given[position] = true;
    if (!(parameter->type == VC_PARAMETER_TENSOR
              ? read_tensors(in, position)
              : read_value(in, parameter, &in->values[position])))
      return false;
  }
  return true;
}

static void read_dtype_prefix(reader *in) {
  vc_dtypes dtypes = 0;
  vc_dtype dtype;
  while (skip_dtype(in, &dtype)) {
    dtypes |= VC_DTYPE_BIT(dtype);
    if (skip(in, ":")) {
      in->form->dtypes = dtypes;
      return;
    }
    if (!skip(in, ","))
      break;
  }
  in->at = in->text;
}

static bool read_error_name(reader *in, vc_sample *sample) {
  if (!skip(in, "->"))
    return true;
  size_t length = word_length(in);
  sample->error = vc_arena_string(in->arena, in->at, length);
  in->at += length;
  if (length == 0 || peek(in))
    return fail(in, "expected one word for the error's name, such as axis_out_of_range");
  return sample->error || vc_error_out_of_memory(in->error);
}

static vc_role role_of(vc_parameter_type type) {
  static const vc_role roles[VC_PARAMETER_TEXT + 1] = {
      [VC_PARAMETER_EXTENT] = VC_ROLE_EXTENT, [VC_PARAMETER_AXIS] = VC_ROLE_AXIS,
      [VC_PARAMETER_DTYPE] = VC_ROLE_DTYPE,   [VC_PARAMETER_REAL] = VC_ROLE_NUMBER,
      [VC_PARAMETER_SCALAR] = VC_ROLE_NUMBER,
  };
  return roles[type];
}

/* Puts the arguments in the schema's order. A tensor that is None becomes an attribute. */
static bool assemble(reader *in, vc_sample *sample) {
  int count = in->signature->argument_count;
  sample->inputs = vc_arena_alloc(in->arena, (size_t)in->input_count * sizeof(vc_input));
  sample->attributes = vc_arena_alloc(in->arena, (size_t)count * sizeof(vc_attribute));
  if (!sample->inputs || !sample->attributes)
    return vc_error_out_of_memory(in->error);
  for (int i = 0; i < count; i++) {
    const vc_parameter *parameter = &in->signature->arguments[i];
    if (!in->given[i] && !parameter->has_default)
      return fail(in, "`%s` is missing, and has no default", parameter->name);
    for (int k = 0; k < in->input_count; k++)
      if (in->inputs[k].argument == i)
        sample->inputs[sample->input_count++] = in->inputs[k];
    if (in->form->tensor_counts[i] == VC_ABSENT)
      sample->attributes[sample->attribute_count++] =
          (vc_attribute){.name = parameter->name,
                         .argument = i,
                         .role = role_of(parameter->type),
                         .value = in->given[i] ? in->values[i] : parameter->default_value,
                         .has_default = parameter->has_default,
                         .default_value = parameter->default_value};
  }
  return true;
}

bool vc_parse_sample(const char *text, const vc_signature *signature, vc_dtypes known,
                     vc_dtype dtype, vc_arena *arena, vc_sample *sample, vc_error *error) {
  reader in = {.text = text,
               .at = text,
               .signature = signature,
               .known = known,
               .dtype = dtype,
               .arena = arena,
               .error = error,
               .form = vc_arena_zeroed(arena, sizeof(vc_sample_form))};
  if (!in.form)
    return vc_error_out_of_memory(error);
  in.form->dtypes = known;
  for (int i = 0; i < signature->argument_count; i++)
    in.form->tensor_counts[i] = VC_ABSENT;
  *sample = (vc_sample){.user = in.form};
  read_dtype_prefix(&in);
  return read_arguments(&in) && read_error_name(&in, sample) && assemble(&in, sample);
}
