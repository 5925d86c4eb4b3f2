/* Following a schedule. It is only read, so that many contexts can follow it at once. */
#include "tensor/context.h"
#include "trace/interpreter.h"
#include "trace/prepared/fusion.h"
#include "trace/prepared/schedule.h"

static void run_alone(vc_ctx *c, const vc_program *program, int index, vc_tensor **values) {
  const vc_instruction *instruction = &program->instructions[index];
  vc_tensor **out = vc_tensor_slots(c, instruction->result_count);
  if (out)
    vc_execute(&(vc_step){.c = c, .program = program, .instruction = instruction, .values = values},
               out);
  for (int i = 0; out && i < instruction->result_count && !vc_failed(c); i++)
    values[instruction->first_result + i] = vc_retain(out[i]);
}

static void run_chain(vc_ctx *c, const vc_schedule *s, int host, vc_tensor **values) {
  vc_call links[VC_MOST_LINKS];
  int count = 0;
  vc_step step = {.c = c, .program = s->program, .values = values};
  for (int i = s->turns[host].first_link; i >= 0; i = s->turns[i].next_link) {
    step.instruction = &s->program->instructions[i];
    int variable = step.instruction->first_result;
    links[count++] = (vc_call){.c = c,
                               .entry = step.instruction->entry,
                               .args = vc_step_args(&step),
                               .results = &values[variable],
                               .result_count = 1};
    const vc_variable *type = &s->program->variables[variable];
    vc_tensor *result = vc_declare(c, type->dtype, type->shape);
    if (i == host)
      vc_allocate_result(c, result);
    if (vc_failed(c))
      return;
    values[variable] = vc_retain(result);
  }
  c->fusion->run(c, links, count);
}

static void drop(vc_ctx *c, vc_tensor **value) {
  vc_release(c, *value);
  *value = NULL;
}

static void drop_spent(vc_ctx *c, const vc_schedule *s, int host, vc_tensor **values) {
  for (int i = s->turns[host].first_link; i >= 0; i = s->turns[i].next_link) {
    const vc_instruction *instruction = &s->program->instructions[i];
    for (int k = 0; k < instruction->operand_count; k++)
      if (s->last_turns[instruction->operands[k]] == host)
        drop(c, &values[instruction->operands[k]]);
    for (int k = 0; k < instruction->result_count; k++)
      if (s->last_turns[instruction->first_result + k] == host)
        drop(c, &values[instruction->first_result + k]);
  }
}

void vc_run_stage(vc_ctx *c, const vc_schedule *s, vc_stage stage, vc_tensor **values,
                  vc_tensor *const *places) {
  for (int i = 0; i < s->program->instruction_count && !vc_failed(c); i++) {
    const vc_turn *turn = &s->turns[i];
    if (turn->host != i || vc_stage_of(s, i) != stage)
      continue;
    vc_scope_begin(c);
    c->destination = places && turn->output >= 0 ? places[turn->output] : NULL;
    if (turn->first_link == i)
      run_alone(c, s->program, i, values);
    else
      run_chain(c, s, i, values);
    c->destination = NULL;
    drop_spent(c, s, i, values);
    vc_scope_end(c);
  }
}

void vc_drop_stage(vc_ctx *c, const vc_schedule *s, vc_stage stage, vc_tensor **values) {
  for (int i = 0; i < s->program->variable_count; i++)
    if (s->stages[i] == stage && values[i])
      drop(c, &values[i]);
}
