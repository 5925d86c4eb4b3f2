/* Following a schedule. It is only read, so that many contexts can follow it at once. */
#include "dispatch/level.h"
#include "tensor/context.h"
#include "trace/interpreter.h"
#include "trace/prepared/fusion.h"
#include "trace/prepared/schedule.h"

/* The call as binding and infer would leave it. They passed when it was traced, on the same types.
 */
static vc_call make_call(const vc_step *step) {
  const vc_instruction *instruction = step->instruction;
  vc_call call = {.c = step->c,
                  .entry = instruction->entry,
                  .args = vc_step_args(step),
                  .results = vc_tensor_slots(step->c, instruction->result_count),
                  .result_count = instruction->result_count};
  const vc_variable *types = &step->program->variables[instruction->first_result];
  for (int i = 0; call.results && i < call.result_count; i++)
    call.results[i] = vc_declare(step->c, types[i].dtype, types[i].shape);
  return call;
}

static void run_alone(vc_ctx *c, const vc_program *program, int index, vc_tensor **values) {
  const vc_instruction *instruction = &program->instructions[index];
  vc_step step = {.c = c, .program = program, .instruction = instruction, .values = values};
  vc_tensor **out = vc_tensor_slots(c, instruction->result_count);
  if (!out)
    return;
  if (instruction->entry && instruction->entry->op.kernel && instruction->loops.depth == 0) {
    vc_call call = make_call(&step);
    if (!vc_failed(c))
      vc_run_kernel(&call, out);
  } else {
    vc_execute(&step, out);
  }
  for (int i = 0; i < instruction->result_count && !vc_failed(c); i++)
    values[instruction->first_result + i] = vc_retain(out[i]);
}

static void run_chain(vc_ctx *c, const vc_schedule *s, int host, vc_tensor **values) {
  vc_call links[VC_MOST_LINKS];
  int count = 0;
  vc_step step = {.c = c, .program = s->program, .values = values};
  for (int i = s->turns[host].first_link; i >= 0; i = s->turns[i].next_link) {
    step.instruction = &s->program->instructions[i];
    vc_call *link = &links[count++];
    *link = make_call(&step);
    if (!link->results)
      return;
    if (i == host)
      vc_allocate_result(c, link->results[0]);
    if (vc_failed(c))
      return;
    values[step.instruction->first_result] = vc_retain(link->results[0]);
  }
  c->fusion->run(c, links, count);
}

static void drop_spent(vc_ctx *c, const vc_schedule *s, int host, vc_tensor **values) {
  for (int i = s->turns[host].first_link; i >= 0; i = s->turns[i].next_link) {
    const vc_instruction *instruction = &s->program->instructions[i];
    for (int k = 0; k < instruction->operand_count; k++)
      if (s->last_turns[instruction->operands[k]] == host)
        vc_drop(c, &values[instruction->operands[k]]);
    for (int k = 0; k < instruction->result_count; k++)
      if (s->last_turns[instruction->first_result + k] == host)
        vc_drop(c, &values[instruction->first_result + k]);
  }
}

void vc_run_stage(vc_ctx *c, const vc_schedule *s, vc_schedule_stage stage, vc_tensor **values,
                  vc_tensor *const *places) {
  for (int i = 0; i < s->program->instruction_count && !vc_failed(c); i++) {
    const vc_turn *turn = &s->turns[i];
    if (turn->host != i || vc_stage_of(s, i) != stage)
      continue;
    vc_scope frame;
    vc_frame_begin(c, &frame);
    c->destination = places && turn->output >= 0 ? places[turn->output] : NULL;
    if (turn->first_link == i)
      run_alone(c, s->program, i, values);
    else
      run_chain(c, s, i, values);
    c->destination = NULL;
    drop_spent(c, s, i, values);
    vc_frame_end(c, &frame);
  }
}

void vc_drop_stage(vc_ctx *c, const vc_schedule *s, vc_schedule_stage stage, vc_tensor **values) {
  for (int i = 0; i < s->program->variable_count; i++)
    if (s->stages[i] == stage && values[i])
      vc_drop(c, &values[i]);
}
