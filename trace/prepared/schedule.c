#include "trace/prepared/schedule.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/common.h"
#include "tensor/context.h"
#include "trace/prepared/fusion.h"

/* Memory that is written to is made anew for each tile. */
static void assign_stages(vc_schedule *s, const int *in_dims) {
  const vc_program *program = s->program;
  for (int i = 0; i < program->parameter_count; i++)
    s->stages[i] = in_dims[i] == VC_UNBATCHED ? VC_STAGE_SHARED : VC_STAGE_LANES;
  for (int i = 0; i < program->instruction_count; i++) {
    const vc_instruction *instruction = &program->instructions[i];
    bool varies = vc_touches_mutated(program, instruction);
    for (int k = 0; k < instruction->operand_count; k++)
      varies = varies || s->stages[instruction->operands[k]] == VC_STAGE_LANES;
    for (int k = 0; k < instruction->result_count; k++)
      s->stages[instruction->first_result + k] = varies ? VC_STAGE_LANES : VC_STAGE_SHARED;
  }
}

typedef struct {
  vc_link_role role; /* of its last link */
  vc_dtype dtype;
  vc_ints shape;
  int links;
} chain;

static chain chain_of_one(vc_ctx *c, const vc_program *program, const vc_instruction *instruction) {
  chain alone = {.links = 1};
  if (!instruction->entry || instruction->loops.depth > 0 ||
      vc_touches_mutated(program, instruction))
    return alone;
  vc_scope_begin(c);
  vc_tensor **operands = vc_tensor_slots(c, instruction->operand_count);
  for (int i = 0; operands && i < instruction->operand_count; i++) {
    const vc_variable *operand = &program->variables[instruction->operands[i]];
    operands[i] = vc_declare(c, operand->dtype, operand->shape);
  }
  vc_call call = {.c = c, .entry = instruction->entry};
  call.args = vc_with_operands(c, &call.entry->signature, instruction->args, operands);
  alone.role = vc_failed(c) ? VC_NO_LINK : c->fusion->role_of(&call, &alone.dtype);
  vc_scope_end(c);
  if (alone.role == VC_POINTWISE_LINK)
    alone.shape = program->variables[instruction->first_result].shape;
  if (alone.role == VC_REDUCING_LINK)
    alone.shape = program->variables[instruction->operands[0]].shape;
  return alone;
}

/* How many different variables the chain would read that it does not make, if `link` came first. */
static int leaves_with(const vc_schedule *s, int link, int host) {
  int known[VC_MOST_LEAVES + VC_MOST_LINKS + 1];
  int count = 0, leaves = 0;
  for (int i = link; i >= 0; i = i == link ? s->turns[host].first_link : s->turns[i].next_link) {
    const vc_instruction *instruction = &s->program->instructions[i];
    for (int k = 0; k < instruction->operand_count; k++) {
      int at = 0;
      while (at < count && known[at] != instruction->operands[k])
        at++;
      if (at == count && ++leaves > VC_MOST_LEAVES)
        return leaves;
      if (at == count)
        known[count++] = instruction->operands[k];
    }
    known[count++] = instruction->first_result;
  }
  return leaves;
}

/* A link of a smaller shape would be computed again for each element that it is broadcast to. */
static bool can_join(const vc_schedule *s, const chain *chains, int link, int host) {
  return chains[host].role != VC_NO_LINK && chains[host].dtype == chains[link].dtype &&
         chains[host].links < VC_MOST_LINKS && leaves_with(s, link, host) <= VC_MOST_LEAVES &&
         vc_stage_of(s, host) == vc_stage_of(s, link) &&
         vc_ints_equal(chains[host].shape, chains[link].shape);
}

/* From the end, each instruction joins a chain if that is all that reads its result. */
static void form_chains(vc_ctx *c, vc_schedule *s) {
  enum { UNREAD = -1, MANY_READERS = -2 };
  const vc_program *program = s->program;
  chain *chains = vc_scratch(c, program->instruction_count, sizeof *chains);
  int *readers = vc_scratch(c, program->variable_count, sizeof *readers);
  if (!chains || !readers)
    return;
  for (int i = 0; i < program->variable_count; i++)
    readers[i] =
        program->variables[i].last_use == program->instruction_count ? MANY_READERS : UNREAD;
  for (int i = program->instruction_count - 1; i >= 0; i--) {
    const vc_instruction *instruction = &program->instructions[i];
    chains[i] = chain_of_one(c, program, instruction);
    s->turns[i] = (vc_turn){.host = i, .first_link = i, .next_link = -1, .output = -1};
    int host = chains[i].role == VC_POINTWISE_LINK ? readers[instruction->first_result] : UNREAD;
    if (host >= 0 && can_join(s, chains, i, host)) {
      chains[host].links++;
      s->turns[i].host = host;
      s->turns[i].next_link = s->turns[host].first_link;
      s->turns[host].first_link = i;
    }
    for (int k = 0; k < instruction->operand_count; k++) {
      int *reader = &readers[instruction->operands[k]];
      *reader = *reader == UNREAD || *reader == s->turns[i].host ? s->turns[i].host : MANY_READERS;
    }
  }
}

static void find_last_turns(vc_schedule *s) {
  const vc_program *program = s->program;
  int end = program->instruction_count;
  for (int i = 0; i < program->variable_count; i++)
    s->last_turns[i] = program->variables[i].definer;
  for (int i = 0; i < end; i++) {
    const vc_instruction *instruction = &program->instructions[i];
    for (int k = 0; k < instruction->operand_count; k++) {
      int operand = instruction->operands[k];
      int turn = s->stages[operand] == vc_stage_of(s, i) ? s->turns[i].host : end;
      s->last_turns[operand] = (int)vc_larger(s->last_turns[operand], turn);
    }
  }
  for (int i = 0; i < program->result_count; i++) {
    s->last_turns[program->results[i]] = end;
    int definer = vc_maker_of(program, program->results[i]);
    if (definer >= 0)
      s->turns[definer].output = i;
  }
}

static double bytes_of(const vc_variable *variable) {
  return (double)vc_shape_count(variable->shape) * (double)vc_dtype_size(variable->dtype);
}

/* A result that is only a part of its root, such as a diagonal, leaves the rest an intermediate. */
static bool is_returned_whole(const vc_program *program, int root) {
  for (int i = 0; i < program->result_count; i++) {
    const vc_variable *result = &program->variables[program->results[i]];
    if (result->root == root && bytes_of(result) >= bytes_of(&program->variables[root]))
      return true;
  }
  return false;
}

/* A root's memory lasts as long as any view of it. */
static void weigh(vc_ctx *c, vc_schedule *s) {
  const vc_program *program = s->program;
  int end = program->instruction_count;
  int *ends = vc_scratch(c, program->variable_count, sizeof *ends);
  double *changes = vc_scratch(c, end + 2, sizeof *changes);
  if (!ends || !changes)
    return;
  memset(changes, 0, ((size_t)end + 2) * sizeof *changes);
  for (int i = 0; i < program->variable_count; i++) {
    int root = program->variables[i].root;
    ends[root] = root == i ? s->last_turns[i] : (int)vc_larger(ends[root], s->last_turns[i]);
  }
  for (int i = 0; i < program->variable_count; i++) {
    const vc_variable *variable = &program->variables[i];
    int definer = variable->definer;
    if (variable->root != i)
      continue;
    if (s->stages[i] == VC_STAGE_SHARED) {
      s->shared_bytes += ends[i] == end ? bytes_of(variable) : 0;
    } else if (definer >= 0 && s->turns[definer].host == definer &&
               (ends[i] < end || !is_returned_whole(program, i))) {
      changes[definer] += bytes_of(variable);
      changes[ends[i] + 1] -= bytes_of(variable);
    }
  }
  double live = 0;
  for (int i = 0; i < end; i++) {
    live += changes[i];
    s->peak_bytes = fmax(s->peak_bytes, live);
  }
}

void vc_make_schedule(vc_ctx *c, vc_schedule *s, vc_program *program, const int *in_dims) {
  *s = (vc_schedule){.program = program};
  if (!program)
    return;
  s->turns = calloc((size_t)program->instruction_count + 1, sizeof *s->turns);
  s->stages = calloc((size_t)program->variable_count + 1, sizeof *s->stages);
  s->last_turns = calloc((size_t)program->variable_count + 1, sizeof *s->last_turns);
  if (!s->turns || !s->stages || !s->last_turns) {
    vc_fail_out_of_memory(c);
    return;
  }
  vc_scope_begin(c);
  assign_stages(s, in_dims);
  form_chains(c, s);
  if (!vc_failed(c)) {
    find_last_turns(s);
    weigh(c, s);
  }
  vc_scope_end(c);
}

void vc_schedule_free(vc_schedule *s) {
  vc_program_free(s->program);
  free(s->turns);
  free(s->stages);
  free(s->last_turns);
  *s = (vc_schedule){0};
}
