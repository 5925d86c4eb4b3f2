#include "subjects/program/subject.h"

#include <math.h>

#include "base/common.h"
#include "base/dtype.h"
#include "base/error.h"
#include "tensor/context.h"
#include "trace/interpreter.h"

static bool describe_input(const vc_program *program, int index, vc_arena *memory,
                           vc_input *input) {
  const vc_variable *parameter = &program->variables[index];
  *input =
      (vc_input){.name = parameter->name ? parameter->name : vc_arena_format(memory, "%%%d", index),
                 .argument = index,
                 .dtype = parameter->dtype,
                 .rank = parameter->shape.count,
                 .domain = parameter->domain,
                 .fixed_dtype = true,
                 .written = parameter->writes > 0};
  for (int axis = 0; axis < input->rank; axis++)
    input->shape[axis] = parameter->shape.items[axis];
  return input->name;
}

static void describe_intermediates(const vc_program *program, vc_sample *sample) {
  for (int i = program->parameter_count; i < program->variable_count; i++) {
    const vc_variable *variable = &program->variables[i];
    sample->largest_intermediate =
        vc_larger(sample->largest_intermediate, vc_shape_count(variable->shape));
    int maker = vc_maker_of(program, i);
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
  for (int i = 0; described && i < sample->input_count; i++) {
    described = describe_input(program, i, memory, &sample->inputs[i]);
    sample->inputs[i].never_batched = subject->in_dims && subject->in_dims[i] == VC_UNBATCHED;
  }
  return described || vc_error_out_of_memory(error);
}

/* The plain loops of the runtime's own ops compute in f64, and a program can blow that difference
 * up without bound. Each is held against its tuned kernel when it is verified alone. */
static void execute_for_reference(const vc_step *step, vc_tensor **out) {
  const vc_entry *entry = step->instruction->entry;
  step->c->device = entry && vc_is_built_in(entry->signature.name) ? VC_CPU : VC_REF;
  vc_execute(step, out);
}

static vc_tensors call_program(vc_ctx *c, const vc_op_request *request, vc_tensor *const *in) {
  const vc_program *program = request->subject->program;
  vc_tensor **out = vc_tensor_slots(c, program->result_count);
  if (request->call->on_reference && out)
    vc_interpret(c, program, (vc_interpretation){.step = execute_for_reference}, in, out);
  else
    vc_run_program(c, program, in, out);
  return (vc_tensors){out, out ? program->result_count : 0};
}

/* The engine sizes its long batches by the inputs, which say little of a program's work. */
static unsigned costly_dimensions(const vc_program *program) {
  int64_t largest_input = 1;
  double elements = 0;
  for (int i = 0; i < program->variable_count; i++) {
    if (i < program->parameter_count)
      largest_input = vc_larger(largest_input, vc_shape_count(program->variables[i].shape));
    elements += (double)vc_shape_count(program->variables[i].shape);
  }
  return (elements > 200 * (double)largest_input ? VC_DIMENSION_BIT(VC_DIMENSION_LARGE) : 0) |
         (elements > 200000 ? VC_DIMENSION_BIT(VC_DIMENSION_WIDE_BATCH) : 0);
}

/* The dtype that case ids and reports name for the program. */
static vc_dtype main_dtype(const vc_program *program) {
  for (int i = 0; i < program->parameter_count; i++)
    if (vc_dtype_is_float(program->variables[i].dtype))
      return program->variables[i].dtype;
  return program->parameter_count > 0 ? program->variables[0].dtype : VC_F32;
}

void vc_program_subject_init(vc_op_subject *subject, vc_op_host *host, const vc_program *program,
                             const char *name) {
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
                                  .is_function = true,
                                  .is_program = true,
                                  .describe = describe,
                                  .call = vc_call_on_host,
                                  .ran_short = &host->c->ran_short},
                      .host = host,
                      .program = program,
                      .lane = call_program,
                      .evaluate = vc_evaluate_directly,
                      .writes_an_input = program->writes_parameter};
}
