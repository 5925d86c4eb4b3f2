#include "trace/program.h"

#include <stdlib.h>

#include "tensor/scope.h"

void vc_program_free(vc_program *program) {
  if (!program)
    return;
  for (int i = 0; i < program->instruction_count; i++)
    vc_release(program->c, program->instructions[i].constant);
  vc_arena_free(&program->memory);
  free(program->variables);
  free(program->instructions);
  free(program);
}

bool vc_has_type_of(const vc_tensor *tensor, const vc_variable *variable) {
  return vc_has_type(tensor, variable->dtype, variable->shape);
}

bool vc_touches_mutated(const vc_program *program, const vc_instruction *instruction) {
  for (int i = 0; i < instruction->operand_count; i++)
    if (vc_is_mutated(program, instruction->operands[i]))
      return true;
  for (int i = 0; i < instruction->result_count; i++)
    if (vc_is_mutated(program, instruction->first_result + i))
      return true;
  return false;
}
