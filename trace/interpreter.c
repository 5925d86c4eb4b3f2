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

/* A value is held by a reference of its own, so that its buffer is free again after its last use.
 */
typedef struct {
  vc_interpretation how;
  vc_step step;
  vc_tensor **values;
} machine;

static void drop(machine *m, int variable) {
  vc_release(m->step.c, m->values[variable]);
  m->values[variable] = NULL;
}

static void drop_if_last(machine *m, int variable, int instruction) {
  bool may_look_back = m->how.tracer && m->how.step != vc_execute;
  if (!may_look_back && m->step.program->variables[variable].last_use == instruction)
    drop(m, variable);
}

static void take_step(machine *m, int index) {
  vc_ctx *c = m->step.c;
  const vc_program *program = m->step.program;
  const vc_instruction *instruction = m->step.instruction = &program->instructions[index];
  vc_tensor **out = vc_tensor_slots(c, instruction->result_count);
  if (m->how.tracer)
    m->how.tracer->line = instruction->line;
  if (out)
    m->how.step(&m->step, out);
  for (int i = 0; out && i < instruction->result_count && !vc_failed(c); i++) {
    int variable = instruction->first_result + i;
    m->values[variable] = out[i] ? vc_retain(out[i]) : NULL;
    if (m->how.tracer)
      vc_name_variable(m->how.tracer, out[i], program->variables[variable].name);
    drop_if_last(m, variable, index);
  }
  for (int i = 0; i < instruction->operand_count; i++)
    drop_if_last(m, instruction->operands[i], index);
  if (vc_failed(c) && instruction->line)
    vc_extend_error(c, ", at %s:%d", program->file ? program->file : "line", instruction->line);
}

vc_tensor *vc_hand_over(vc_ctx *c, const vc_program *program, int variable, vc_tensor *value) {
  int definer = vc_maker_of(program, variable);
  bool is_constant = definer >= 0 && program->instructions[definer].constant;
  return is_constant ? vc_clone(c, value) : vc_adopt(c, value);
}

static vc_tensor *hand_over(machine *m, int variable) {
  vc_ctx *c = m->step.c;
  const vc_program *program = m->step.program;
  vc_tensor *value = m->values[variable];
  if (!value)
    return vc_fail(c, VC_ERROR_BAD_RULE, "a result of `%s` has not been defined", program->name);
  return m->how.tracer ? vc_adopt(c, value) : vc_hand_over(c, program, variable, value);
}

void vc_interpret(vc_ctx *c, const vc_program *program, vc_interpretation how, vc_tensor *const *in,
                  vc_tensor **out) {
  vc_scope_begin(c);
  vc_tensor **values = vc_tensor_slots(c, program->variable_count);
  machine m = {how, {c, program, NULL, values, how.tracer, how.user}, values};
  for (int i = 0; i < program->parameter_count && !vc_failed(c); i++) {
    check_input(c, program, i, in[i]);
    if (values && !vc_failed(c))
      values[i] = vc_retain(in[i]);
  }
  for (int i = 0; values && i < program->instruction_count && !vc_failed(c); i++) {
    vc_scope_begin(c);
    take_step(&m, i);
    vc_scope_end(c);
  }
  if (how.tracer)
    how.tracer->line = 0;
  for (int i = 0; values && i < program->result_count && !vc_failed(c); i++)
    out[i] = vc_keep(c, hand_over(&m, program->results[i]));
  for (int i = 0; values && i < program->variable_count; i++)
    drop(&m, i);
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
