#include "trace/interpreter.h"

#include <vmapcheck/ops.h>

#include "tensor/context.h"
#include "vmap/function.h"
#include "vmap/loop.h"

vc_value *vc_step_args(const vc_step *step) {
  const vc_instruction *instruction = step->instruction;
  vc_tensor **operands = vc_tensor_slots(step->c, instruction->operand_count);
  for (int i = 0; operands && i < instruction->operand_count; i++)
    if (!(operands[i] = step->values[instruction->operands[i]]))
      vc_fail(step->c, VC_ERROR_BAD_RULE, "an operand has not been defined");
  return vc_with_operands(step->c, &instruction->entry->signature, instruction->args, operands);
}

void vc_execute(const vc_step *step, vc_tensor **out) {
  vc_ctx *c = step->c;
  const vc_instruction *instruction = step->instruction;
  vc_tensor *constant = instruction->constant;
  if (constant) {
    out[0] = step->tracer ? vc_capture(step->tracer, constant) : constant;
    return;
  }
  const vc_value *args = vc_step_args(step);
  if (!args)
    return;
  vc_tensors results = vc_apply_looped(c, instruction->entry, args, instruction->loops);
  if (results.count != instruction->result_count)
    vc_fail(c, VC_ERROR_BAD_RULE, "%s gave %d results, not %d", instruction->entry->signature.name,
            results.count, instruction->result_count);
  for (int i = 0; i < results.count && !vc_failed(c); i++)
    out[i] = results.items[i];
}

static void check_input(vc_ctx *c, const vc_program *program, int index, const vc_tensor *input) {
  const vc_variable *parameter = &program->variables[index];
  if (!vc_require_live(c, input, "a program's input") || vc_has_type_of(input, parameter))
    return;
  const char *name = parameter->name;
  vc_fail(c, VC_ERROR_ARGUMENT, "input %d of `%s` is %s, but the parameter is %s%s%s", index,
          program->name, vc_spell_type(&input->array).text,
          name ? vc_spell("%%%s: ", name).text : "", vc_dtype_name(parameter->dtype),
          vc_spell_ints(parameter->shape).text);
}

static void drop_if_last(const vc_step *step, int variable, int instruction) {
  if (step->program->variables[variable].last_use == instruction)
    vc_drop(step->c, &step->values[variable]);
}

static void take_step(vc_step *step, vc_step_fn *run, int index) {
  vc_ctx *c = step->c;
  const vc_program *program = step->program;
  const vc_instruction *instruction = step->instruction = &program->instructions[index];
  bool may_look_back = step->tracer && run != vc_execute;
  vc_tensor **out = vc_tensor_slots(c, instruction->result_count);
  if (step->tracer)
    step->tracer->line = instruction->line;
  if (out)
    run(step, out);
  for (int i = 0; out && i < instruction->result_count && !vc_failed(c); i++) {
    int variable = instruction->first_result + i;
    step->values[variable] = out[i] ? vc_retain(out[i]) : NULL;
    if (step->tracer)
      vc_name_variable(step->tracer, out[i], program->variables[variable].name);
    if (!may_look_back)
      drop_if_last(step, variable, index);
  }
  for (int i = 0; i < instruction->operand_count && !may_look_back; i++)
    drop_if_last(step, instruction->operands[i], index);
  if (vc_failed(c) && instruction->line)
    vc_extend_error(c, ", at %s:%d", program->file ? program->file : "line", instruction->line);
}

vc_tensor *vc_hand_over(vc_ctx *c, const vc_program *program, int variable, vc_tensor *value) {
  int definer = vc_maker_of(program, variable);
  bool is_constant = definer >= 0 && program->instructions[definer].constant;
  return is_constant ? vc_clone(c, value) : vc_adopt(c, value);
}

static vc_tensor *hand_over(const vc_step *step, int variable) {
  vc_ctx *c = step->c;
  vc_tensor *value = step->values[variable];
  if (!value)
    return vc_fail(c, VC_ERROR_BAD_RULE, "a result of `%s` has not been defined",
                   step->program->name);
  return step->tracer ? vc_adopt(c, value) : vc_hand_over(c, step->program, variable, value);
}

void vc_interpret(vc_ctx *c, const vc_program *program, vc_interpretation how, vc_tensor *const *in,
                  vc_tensor **out) {
  vc_scope_begin(c);
  vc_tensor **values = vc_tensor_slots(c, program->variable_count);
  vc_step step = {c, program, NULL, values, how.tracer, how.user};
  for (int i = 0; i < program->parameter_count && !vc_failed(c); i++) {
    check_input(c, program, i, in[i]);
    if (values && !vc_failed(c))
      values[i] = vc_retain(in[i]);
  }
  for (int i = 0; values && i < program->instruction_count && !vc_failed(c); i++) {
    vc_scope_begin(c);
    take_step(&step, how.step, i);
    vc_scope_end(c);
  }
  if (how.tracer)
    how.tracer->line = 0;
  for (int i = 0; values && i < program->result_count && !vc_failed(c); i++)
    out[i] = vc_keep(c, hand_over(&step, program->results[i]));
  for (int i = 0; values && i < program->variable_count; i++)
    vc_drop(c, &values[i]);
  vc_scope_end(c);
  vc_poison_if_failed(c, out, program->result_count);
}

void vc_run_program(vc_ctx *c, const vc_program *program, vc_tensor *const *in, vc_tensor **out) {
  if (!program)
    vc_fail(c, VC_ERROR_ARGUMENT, "the program to run is NULL");
  else if (program->c != c)
    vc_fail(c, VC_ERROR_ARGUMENT, "the program belongs to another context");
  if (!program)
    return;
  if (vc_require_function(c, program->name, vc_program_function(program), in, out))
    vc_interpret(c, program, (vc_interpretation){.step = vc_execute}, in, out);
  vc_poison_if_failed(c, out, program->result_count);
}

static void run_program(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *program) {
  vc_run_program(c, program, in, out);
}

vc_function vc_program_function(const vc_program *program) {
  return (vc_function){run_program, program ? program->parameter_count : 0,
                       program ? program->result_count : 0, (void *)program};
}

vc_program *vc_rewrite(vc_ctx *c, const vc_program *program, vc_step_fn *step, void *user) {
  vc_tracer tracer;
  vc_scope_begin(c);
  vc_tracer_begin(c, &tracer, program->name, program->file);
  vc_tensor **in = vc_tensor_slots(c, program->parameter_count);
  vc_tensor **out = vc_tensor_slots(c, program->result_count);
  for (int i = 0; in && i < program->parameter_count; i++)
    in[i] = vc_add_parameter(&tracer, &program->variables[i]);
  if (in && out)
    vc_interpret(c, program, (vc_interpretation){step, user, &tracer}, in, out);
  vc_program *rewritten = vc_tracer_end(&tracer, (vc_tensors){out, program->result_count});
  vc_scope_end(c);
  return rewritten;
}
