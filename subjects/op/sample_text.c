#include "subjects/op/sample.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "dispatch/schema/domain_text.h"

typedef struct {
  vc_scanner in;
  const vc_signature *signature;
  vc_dtypes known;
  vc_dtype dtype;
  vc_arena *arena;
  vc_sample_form *form;
  /* In the order written. */
  vc_input inputs[VC_MAX_INPUTS];
  int input_count;
  int item_count;
  vc_value values[VC_MAX_PARAMETERS];
  bool given[VC_MAX_PARAMETERS];
} reader;

static bool take_dtype(reader *r, vc_dtype *dtype) {
  vc_substring word = vc_scan_word(&r->in);
  vc_dtype named;
  if (!vc_dtype_from_name(word.start, (size_t)word.length, &named) ||
      !vc_dtype_in(named, r->known)) {
    r->in.at = word.start;
    return false;
  }
  *dtype = named;
  return true;
}

/* A mistake anywhere in the value is given the column at which the value begins. */
static bool read_value(reader *r, const vc_parameter *parameter, vc_value *value) {
  vc_scan_peek(&r->in);
  vc_error cause;
  vc_scanner within = {.at = r->in.at, .error = &cause};
  if (!vc_scan_value(&within, parameter, r->arena, value))
    return vc_scan_fail(&r->in, r->in.at, "%s", cause.message);
  r->in.at = within.at;
  return true;
}

static bool read_tensor(reader *r, int argument, const char *name) {
  static const vc_parameter extents = {
      .name = "a shape", .type = VC_PARAMETER_INT, .is_list = true};
  if (r->input_count == VC_MAX_INPUTS)
    return vc_scan_fail(&r->in, r->in.at, "a sample has at most %d tensors", VC_MAX_INPUTS);
  vc_input *input = &r->inputs[r->input_count++];
  *input = (vc_input){.name = name,
                      .argument = argument,
                      .dtype = r->dtype,
                      .written = r->signature->arguments[argument].written};
  input->fixed_dtype = take_dtype(r, &input->dtype);
  vc_value shape;
  if (vc_scan_peek(&r->in) != '[')
    return vc_scan_fail(&r->in, r->in.at, "expected the shape of `%s`, such as [3, 4] or i64[3]",
                        name);
  if (!read_value(r, &extents, &shape))
    return false;
  const char *problem = vc_shape_problem(shape.ints);
  if (problem)
    return vc_scan_fail(&r->in, r->in.at, "the shape of `%s` %s", name, problem);
  for (; input->rank < shape.ints.count; input->rank++)
    input->shape[input->rank] = shape.ints.items[input->rank];
  return vc_scan_domain(&r->in, r->arena, &input->domain);
}

static bool read_item(reader *r, int argument) {
  const vc_parameter *parameter = &r->signature->arguments[argument];
  int item = r->form->tensor_counts[argument]++;
  if (item == VC_MAX_INPUTS || r->item_count++ == VC_MAX_LIST_ITEMS)
    return vc_scan_fail(&r->in, r->in.at, "a list has at most %d items", VC_MAX_INPUTS);
  if (parameter->item_optional && vc_scan_take_word(&r->in, "None")) {
    r->form->holes[argument] |= UINT64_C(1) << item;
    return true;
  }
  const char *name = vc_arena_format(r->arena, "%s[%d]", parameter->name, item);
  return name ? read_tensor(r, argument, name) : vc_error_out_of_memory(r->in.error);
}

static bool read_tensors(reader *r, int argument) {
  const vc_parameter *parameter = &r->signature->arguments[argument];
  if (parameter->optional && vc_scan_take_word(&r->in, "None"))
    return true;
  r->form->tensor_counts[argument] = !parameter->is_list;
  if (!parameter->is_list)
    return read_tensor(r, argument, parameter->name);
  if (!vc_scan_take(&r->in, "("))
    return vc_scan_fail(&r->in, r->in.at, "expected the tensors of `%s`, such as ([2], [3])",
                        parameter->name);
  while (!vc_scan_take(&r->in, ")"))
    if (!read_item(r, argument) || !vc_scan_separator(&r->in, ')'))
      return false;
  return true;
}

/* The argument that a leading "name=" stands for, else `position`; -1 if there is none. */
static int read_argument_name(reader *r, int position) {
  int count = r->signature->argument_count;
  vc_substring name = vc_scan_keyword(&r->in);
  if (name.length == 0 && position < count)
    return position;
  for (int i = 0; i < count; i++)
    if (vc_substring_is(name, r->signature->arguments[i].name))
      return i;
  if (name.length == 0)
    vc_scan_fail(&r->in, name.start, "the op takes %d arguments", count);
  else
    vc_scan_fail(&r->in, name.start, "the op has no argument `%.*s`", name.length, name.start);
  return -1;
}

static bool read_arguments(reader *r) {
  for (int position = 0; vc_scan_peek(&r->in) && strncmp(r->in.at, "->", 2) != 0; position++) {
    if (position > 0 && !vc_scan_require(&r->in, ","))
      return false;
    position = read_argument_name(r, position);
    if (position < 0)
      return false;
    const vc_parameter *parameter = &r->signature->arguments[position];
    if (r->given[position])
      return vc_scan_fail(&r->in, r->in.at, "`%s` is given twice", parameter->name);
    r->given[position] = true;
    if (!(parameter->type == VC_PARAMETER_TENSOR ? read_tensors(r, position)
                                                 : read_value(r, parameter, &r->values[position])))
      return false;
  }
  return true;
}

static void read_dtype_prefix(reader *r) {
  vc_dtypes dtypes = 0;
  vc_dtype dtype;
  while (take_dtype(r, &dtype)) {
    dtypes |= VC_DTYPE_BIT(dtype);
    if (vc_scan_take(&r->in, ":")) {
      r->form->dtypes = dtypes;
      return;
    }
    if (!vc_scan_take(&r->in, ","))
      break;
  }
  r->in.at = r->in.line;
}

static bool read_error_name(reader *r, vc_sample *sample) {
  if (!vc_scan_take(&r->in, "->"))
    return true;
  vc_scan_peek(&r->in);
  size_t length = (size_t)vc_word_length(r->in.at);
  sample->error = vc_arena_string(r->arena, r->in.at, length);
  r->in.at += length;
  if (length == 0 || vc_scan_peek(&r->in))
    return vc_scan_fail(&r->in, r->in.at,
                        "expected one word for the error's name, such as axis_out_of_range");
  return sample->error || vc_error_out_of_memory(r->in.error);
}

static const vc_role roles[VC_PARAMETER_TEXT + 1] = {
    [VC_PARAMETER_EXTENT] = VC_ROLE_EXTENT, [VC_PARAMETER_AXIS] = VC_ROLE_AXIS,
    [VC_PARAMETER_DTYPE] = VC_ROLE_DTYPE,   [VC_PARAMETER_REAL] = VC_ROLE_NUMBER,
    [VC_PARAMETER_SCALAR] = VC_ROLE_NUMBER,
};

/* Puts the arguments in the schema's order. A tensor that is None becomes an attribute. */
static bool assemble(reader *r, vc_sample *sample) {
  int count = r->signature->argument_count;
  sample->inputs = vc_arena_alloc(r->arena, (size_t)r->input_count * sizeof(vc_input));
  sample->attributes = vc_arena_alloc(r->arena, (size_t)count * sizeof(vc_attribute));
  if (!sample->inputs || !sample->attributes)
    return vc_error_out_of_memory(r->in.error);
  for (int i = 0; i < count; i++) {
    const vc_parameter *parameter = &r->signature->arguments[i];
    if (!r->given[i] && !parameter->has_default)
      return vc_scan_fail(&r->in, r->in.at, "`%s` is missing, and has no default", parameter->name);
    for (int k = 0; k < r->input_count; k++)
      if (r->inputs[k].argument == i)
        sample->inputs[sample->input_count++] = r->inputs[k];
    if (r->form->tensor_counts[i] == VC_ABSENT)
      sample->attributes[sample->attribute_count++] =
          (vc_attribute){.name = parameter->name,
                         .argument = i,
                         .role = roles[parameter->type],
                         .value = r->given[i] ? r->values[i] : parameter->default_value,
                         .has_default = parameter->has_default,
                         .default_value = parameter->default_value};
  }
  return true;
}

bool vc_parse_sample(const char *text, const vc_signature *signature, vc_dtypes known,
                     vc_dtype dtype, vc_arena *arena, vc_sample *sample, vc_error *error) {
  reader r = {.in = {.at = text, .line = text, .error = error},
              .signature = signature,
              .known = known,
              .dtype = dtype,
              .arena = arena,
              .form = vc_arena_zeroed(arena, sizeof(vc_sample_form))};
  if (!r.form)
    return vc_error_out_of_memory(error);
  r.form->dtype = dtype;
  r.form->dtypes = known;
  for (int i = 0; i < signature->argument_count; i++)
    r.form->tensor_counts[i] = VC_ABSENT;
  *sample = (vc_sample){.user = r.form, .other_dtypes = known};
  read_dtype_prefix(&r);
  return read_arguments(&r) && read_error_name(&r, sample) && assemble(&r, sample);
}
