/* The .npy files that `run` gives a program. A mistake in one names its parameter. */
#include <inttypes.h>
#include <unistd.h>

#include "base/array.h"
#include "cli/output.h"
#include "cli/program.h"
#include "tensor/context.h"
#include "verify/expect/dtype_names.h"

/* With N for the batch. */
static void put_batched_type(vc_writer *writer, const vc_variable *lane, int in_dim) {
  int rank = lane->shape.count + (in_dim != VC_UNBATCHED);
  vc_put(writer, "%s[", vc_dtype_name(lane->dtype));
  for (int axis = 0, lane_axis = 0; axis < rank; axis++) {
    vc_put_text(writer, axis ? ", " : "");
    if (axis == in_dim)
      vc_put_text(writer, "N");
    else
      vc_put_int(writer, lane->shape.items[lane_axis++]);
  }
  vc_put_text(writer, "]");
}

_Noreturn static void refuse_operands(const vc_program *program, vc_phrase cause) {
  char parameters[VC_MESSAGE_SIZE / 2];
  vc_writer writer = VC_WRITER(parameters);
  for (int i = 0; i < program->parameter_count; i++) {
    vc_put(&writer, "%s%s: ", i ? ", " : "", vc_spell_parameter(program, i).text);
    vc_put_type(&writer, program->variables[i].dtype, program->variables[i].shape);
  }
  vc_cannot_run("%s; the function is %s(%s)", cause.text, program->name, parameters);
}

/* The parameter that NAME=PATH or %NAME=PATH is for, or -1. */
static int parameter_named_in(const vc_program *program, const char *operand) {
  const char *name = operand + (operand[0] == '%');
  vc_substring given = {name, (int)strcspn(name, "=")};
  return name[given.length] ? vc_find_parameter(program, given) : -1;
}

/* A file may have '=' in its own name. */
static bool names_unknown_parameter(const char *operand) {
  return operand[strcspn(operand, "=/")] == '=' && access(operand, F_OK) != 0;
}

static void assign_named(const vc_program *program, const char *operand, const char **paths) {
  int index = parameter_named_in(program, operand);
  if (index >= 0 && paths[index])
    refuse_operands(program,
                    vc_spell("%s is given twice", vc_spell_parameter(program, index).text));
  if (index >= 0)
    paths[index] = strchr(operand, '=') + 1;
  else if (names_unknown_parameter(operand))
    refuse_operands(program,
                    vc_spell("no parameter is called '%.*s'", (int)strcspn(operand, "="), operand));
}

static const char **assign_paths(const vc_program *program, char *const *operands,
                                 int operand_count) {
  int count = program->parameter_count;
  const char **paths = vc_lasting(count, sizeof *paths);
  for (int k = 0; k < operand_count; k++)
    assign_named(program, operands[k], paths);
  if (operand_count > count)
    refuse_operands(program, vc_spell("there %s %d input%s for %d parameter%s",
                                      operand_count == 1 ? "is" : "are", operand_count,
                                      vc_plural(operand_count), count, vc_plural(count)));
  for (int i = 0, k = 0; i < count; i++) {
    while (k < operand_count && parameter_named_in(program, operands[k]) >= 0)
      k++;
    if (!paths[i] && k == operand_count)
      refuse_operands(program,
                      vc_spell("there is no input for %s", vc_spell_parameter(program, i).text));
    paths[i] = paths[i] ? paths[i] : operands[k++];
  }
  return paths;
}

static bool has_lanes_of(vc_array array, int in_dim, vc_ints shape) {
  if (in_dim != VC_UNBATCHED && in_dim >= array.rank)
    return false;
  if (in_dim != VC_UNBATCHED)
    vc_array_remove_axis(&array, in_dim);
  return vc_ints_equal(vc_array_shape(&array), shape);
}

static void suggest_in_dim(vc_writer *advice, const vc_array *array, vc_ints shape) {
  if (has_lanes_of(*array, VC_UNBATCHED, shape))
    vc_put(advice, "; if all lanes share it, give it None in --in-dims");
  int axis = 0;
  while (axis < array->rank && !has_lanes_of(*array, axis, shape))
    axis++;
  if (axis < array->rank)
    vc_put(advice, "; if its axis %d is the batch, give it %d in --in-dims", axis, axis);
}

static void check_type(vc_ctx *c, const vc_program *program, int index, int in_dim,
                       vc_inputs inputs) {
  const vc_variable *parameter = &program->variables[index];
  const vc_array *array = vc_array_of(c, inputs.tensors[index]);
  bool has_shape = has_lanes_of(*array, in_dim, parameter->shape);
  if (has_shape && array->dtype == parameter->dtype)
    return;
  char wanted[VC_MESSAGE_SIZE];
  vc_writer writer = VC_WRITER(wanted);
  put_batched_type(&writer, parameter, in_dim);
  if (in_dim != VC_UNBATCHED)
    vc_put(&writer, " for N lanes at in-dim %d", in_dim);
  if (array->dtype != parameter->dtype)
    vc_put(&writer, "; in NumPy, save it with .astype('%s')",
           vc_torch_dtype_name(vc_dtype_name(parameter->dtype)));
  if (!has_shape)
    suggest_in_dim(&writer, array, parameter->shape);
  vc_cannot_run("%s holds %s, but %s needs %s", inputs.paths[index], vc_spell_type(array).text,
                vc_spell_parameter(program, index).text, wanted);
}

static void check_batch_sizes(const vc_program *program, const int *in_dims, vc_inputs inputs) {
  int first = 0;
  while (in_dims[first] == VC_UNBATCHED)
    first++;
  int64_t size = vc_extent(inputs.tensors[first], in_dims[first]);
  for (int i = first + 1; i < program->parameter_count; i++)
    if (in_dims[i] != VC_UNBATCHED && vc_extent(inputs.tensors[i], in_dims[i]) != size)
      vc_cannot_run("batch sizes differ: %" PRId64 " for %s (%s), but %" PRId64 " for %s (%s)",
                    size, vc_spell_parameter(program, first).text, inputs.paths[first],
                    vc_extent(inputs.tensors[i], in_dims[i]), vc_spell_parameter(program, i).text,
                    inputs.paths[i]);
}

vc_inputs vc_load_inputs(vc_ctx *c, const vc_program *program, const int *in_dims,
                         char *const *operands, int operand_count) {
  int count = program->parameter_count;
  vc_inputs inputs = {assign_paths(program, operands, operand_count),
                      vc_lasting(count, sizeof(vc_tensor *))};
  for (int i = 0; i < count; i++) {
    if (strcmp(inputs.paths[i], "-") == 0)
      inputs.paths[i] = "/dev/stdin";
    inputs.tensors[i] = vc_load_npy(c, inputs.paths[i]);
    if (vc_failed(c))
      vc_cannot_run("%s (the input for %s)", c->error.message, vc_spell_parameter(program, i).text);
    check_type(c, program, i, in_dims ? in_dims[i] : VC_UNBATCHED, inputs);
  }
  if (in_dims)
    check_batch_sizes(program, in_dims, inputs);
  return inputs;
}
