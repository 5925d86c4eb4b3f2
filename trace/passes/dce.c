/* dce: drops the instructions that no result depends on. */
#include "trace/passes/list.h"

static bool is_live(const vc_program *program, const vc_instruction *instruction,
                    const bool *needed) {
  for (int i = 0; i < instruction->result_count; i++)
    if (needed[instruction->first_result + i])
      return true;
  return vc_touches_mutated(program, instruction);
}

static void keep_if_live(const vc_step *step, vc_tensor **out) {
  if (is_live(step->program, step->instruction, step->user))
    vc_execute(step, out);
}

static vc_program *drop_dead_code(vc_ctx *c, const vc_program *program,
                                  const vc_literal *const *options) {
  bool *needed = vc_scratch(c, program->variable_count, sizeof *needed);
  if (!needed)
    return NULL;
  for (int i = 0; i < program->variable_count; i++)
    needed[i] = program->variables[i].last_use == program->instruction_count;
  for (int i = program->instruction_count - 1; i >= 0; i--) {
    const vc_instruction *instruction = &program->instructions[i];
    bool live = is_live(program, instruction, needed);
    for (int k = 0; live && k < instruction->operand_count; k++)
      needed[instruction->operands[k]] = true;
  }
  return vc_rewrite(c, program, keep_if_live, needed);
}

const vc_pass vc_dce_pass = {
    .name = "dce",
    .summary = "drop the instructions that no result depends on",
    .run = drop_dead_code,
};
