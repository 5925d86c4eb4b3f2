/* A program as a subject. Its types are fixed, so the engine varies only batching and values. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/common.h"
#include "base/dtype.h"
#include "base/error.h"
#include "ops/lines.h"
#include "subjects/op/host.h"
#include "tensor/context.h"

static int64_t count_of(const vc_variable *variable) {
  return vc_count_along(variable->shape, ~0U);
}

vc_input vc_parameter_as_input(const vc_program *program, int index) {
  const vc_variable *parameter = &program->variables[index];
  vc_input input = {.name = parameter->name,
                    .argument = index,
                    .dtype = parameter->dtype,
                    .rank = parameter->shape.count,
                    .domain = parameter->domain,
                    .fixed_dtype = true,
                    .written = parameter->writes > 0};
  for (int axis = 0; axis < input.rank; axis++)
    input.shape[axis] = parameter->shape.items[axis];
  return input;
}

static bool describe_input(const vc_program *program, int index, vc_arena *memory,
                           vc_input *input) {
  char number[16];
  snprintf(number, sizeof number, "%%%d", index);
  *input = vc_parameter_as_input(program, index);
  if (!input->name)
    input->name = vc_arena_string(memory, number, strlen(number));
  return input->name;
}

static void describe_intermediates(const vc_program *program, vc_sample *sample) {
  for (int i = program->parameter_count; i < program->variable_count; i++) {
    const vc_variable *variable = &program->variables[i];
    sample->largest_intermediate = vc_larger(sample->largest_intermediate, count_of(variable));
    int maker = program->variables[variable->root].definer;
    if (maker >= 0 && !program->instructions[maker].constant)
      sample->coarsest_epsilon =
          fmax(sample->coarsest_epsilon, vc_dtype_table[variable->dtype].epsilon);
  }
}

static bool rounds_nothing(const vc_program *program) {
  for (int i = 0; i < program->instruction_count; i++)
    if (program->instructions[i].entry && !vc_rounds_nothing(program->instructions[i].entry))
      return false;
  return true;
}

static bool describe(void *self, int index, vc_dtype dtype, vc_sample *sample, vc_error *error) {
  const vc_op_subject *subject = self;
  const vc_program *program = subject->program;
  vc_arena *memory = &subject->host->sample_memory;
  vc_arena_rewind(memory, (vc_arena_mark){0});
  *sample = (vc_sample){
      .inputs = vc_arena_alloc(memory, (size_t)program->parameter_count * sizeof(vc_input)),
      .input_count = program->parameter_count,
      .is_exact = rounds_nothing(program)};
  describe_intermediates(program, sample);
  bool described = sample->inputs;
  for (int i = 0; described && i < sample->input_count; i++)
    described = describe_input(program, i, memory, &sample->inputs[i]);
  return described || vc_error_out_of_memory(error);
}

/* The engine sizes its long batches by the inputs, which say little of a program's work. */
static unsigned costly_dimensions(const vc_program *program) {
  int64_t largest_input = 1;
  double elements = 0;
  for (int i = 0; i < program->variable_count; i++) {
    if (i < program->parameter_count)
      largest_input = vc_larger(largest_input, count_of(&program->variables[i]));
    elements += (double)count_of(&program->variables[i]);
  }
  return (elements > 200 * (double)largest_input ? VC_DIMENSION_BIT(VC_DIMENSION_LARGE) : 0) |
         (elements > 200000 ? VC_DIMENSION_BIT(VC_DIMENSION_WIDE_BATCH) : 0);
}

/* The dtype that its cases go by. */
static vc_dtype main_dtype(const vc_program *program) {
  for (int i = 0; i < program->parameter_count; i++)
    if (vc_dtype_is_float(program->variables[i].dtype))
      return program->variables[i].dtype;
  return program->parameter_count > 0 ? program->variables[0].dtype : VC_F32;
}

bool vc_program_subject_init(vc_op_subject *subject, vc_op_host *host, const vc_program *program,
                             const char *name, vc_error *error) {
  *subject =
      (vc_op_subject){.subject = {.name = name,
                                  .self = subject,
                                  .sample_count = 1,
                                  .dtypes = VC_DTYPE_BIT(main_dtype(program)),
                                  .dimensions_left_out = VC_DIMENSION_BIT(VC_DIMENSION_EXTENTS) |
                                                         VC_DIMENSION_BIT(VC_DIMENSION_RANKS) |
                                                         VC_DIMENSION_BIT(VC_DIMENSION_ATTRIBUTES) |
                                                         VC_DIMENSION_BIT(VC_DIMENSION_DTYPES) |
                                                         costly_dimensions(program),
                                  .fixed_shapes = true,
                                  .is_program = true,
                                  .describe = describe,
                                  .run = vc_run_on_host,
                                  .ran_short = &host->c->ran_short},
                      .host = host,
                      .program = program,
                      .call = vc_call_op_or_program,
                      .evaluate = vc_evaluate_directly};
  return program->parameter_count <= VC_MAX_INPUTS ||
         vc_error_set(error, VC_ERROR_ARGUMENT,
                      "%s has %d parameters, but at most %d can be checked", name,
                      program->parameter_count, VC_MAX_INPUTS);
}
