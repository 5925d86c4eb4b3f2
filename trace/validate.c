/* Checking a program without trusting how it was made. */
#include "tensor/context.h"
#include "trace/interpreter.h"
#include "trace/pipeline.h"

static bool is_numbered_in_order(const vc_program *program) {
  int defined = program->parameter_count;
  for (int i = 0; i < program->instruction_count; i++) {
    const vc_instruction *instruction = &program->instructions[i];
    for (int k = 0; k < instruction->operand_count; k++) {
      int operand = instruction->operands[k];
      if (operand < 0 || operand >= defined || program->variables[operand].last_use < i)
        return false;
    }
    if (instruction->first_result != defined)
      return false;
    defined += instruction->result_count;
  }
  for (int i = 0; i < program->result_count; i++)
    if (program->results[i] < 0 || program->results[i] >= defined)
      return false;
  return defined == program->variable_count;
}

static void check_types(const vc_step *step, vc_tensor **out) {
  const vc_instruction *instruction = step->instruction;
  vc_execute(step, out);
  for (int i = 0; i < instruction->result_count && !vc_failed(step->c); i++)
    if (!vc_has_type_of(out[i], &step->program->variables[instruction->first_result + i]))
      vc_fail(step->c, VC_ERROR_BAD_RULE, "result %d of %s should be %s", i,
              instruction->entry ? instruction->entry->signature.name : "a constant",
              vc_spell_type(&out[i]->array).text);
}

bool vc_validate_program(vc_ctx *c, const vc_program *program) {
  if (!is_numbered_in_order(program)) {
    vc_fail(c, VC_ERROR_BAD_RULE, "`%s` uses a variable where it is not defined", program->name);
    return false;
  }
  vc_begin_shapes_only(c);
  vc_scope_begin(c);
  vc_tensor **in = vc_tensor_slots(c, program->parameter_count);
  vc_tensor **out = vc_tensor_slots(c, program->result_count);
  for (int i = 0; in && i < program->parameter_count; i++)
    in[i] = vc_declare(c, program->variables[i].dtype, program->variables[i].shape);
  if (in && out)
    vc_interpret(c, program, (vc_interpretation){.step = check_types}, in, out);
  vc_scope_end(c);
  vc_end_shapes_only(c);
  return !vc_failed(c);
}
