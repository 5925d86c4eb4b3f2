#include "autodiff/transpose.h"

#include "autodiff/loops.h"
#include "autodiff/rule.h"
#include "tensor/context.h"
#include "vmap/batch_axis.h"

typedef struct {
  const vc_program *program;
  const vc_instruction *instruction;
  bool *linear; /* for each operand */
} turn;

static vc_tensor *constant_of(const vc_program *program, int variable) {
  int definer = program->variables[variable].definer;
  return definer < 0 ? NULL : program->instructions[definer].constant;
}

/* A handle that is only the type of one lane of a variable: an operand, or VC_IN_FRONT a result. */
static vc_tensor *declare_lane(vc_ctx *c, const turn *t, int variable, int operand) {
  const vc_variable *whole = &t->program->variables[variable];
  vc_loops loops = t->instruction->loops;
  vc_ints shape = whole->shape;
  for (int k = 0; k < loops.depth; k++) {
    int dim = operand == VC_IN_FRONT ? 0 : loops.axes[k].in_dims[operand];
    shape = vc_without_batch_axis(c, shape, dim);
  }
  return vc_declare(c, whole->dtype, shape);
}

static void run_rule(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  vc_scope *frame = c->scope;
  call->entry->op.transpose(c, call, cotangents);
  vc_frame_settle(c, frame, VC_ERROR_BAD_RULE);
  for (int i = 0; i < call->differentials->operands.count; i++)
    if (call->differentials->owed[i])
      vc_fail(c, VC_ERROR_NO_DERIVATIVE,
              "it cannot be transposed: it is not linear in the tangents that it is given");
  if (vc_failed(c))
    vc_blame(call, "the transpose of");
}

/* From the operands, of which the linear ones are NULL, and then the results' cotangents, to a
 * cotangent for each linear operand. */
static void transpose_lane(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  const turn *t = user;
  const vc_instruction *instruction = t->instruction;
  int count = instruction->operand_count;
  vc_tensor **types = vc_tensor_slots(c, count + instruction->result_count);
  vc_differentials state = {
      {types, count}, vc_tensor_slots(c, count), vc_scratch(c, count, sizeof(bool)), t->linear};
  if (!types || !state.derivatives || !state.owed)
    return;
  for (int i = 0; i < count; i++) {
    types[i] = t->linear[i] ? declare_lane(c, t, instruction->operands[i], i) : in[i];
    state.owed[i] = t->linear[i];
  }
  for (int i = 0; i < instruction->result_count; i++)
    types[count + i] = declare_lane(c, t, instruction->first_result + i, VC_IN_FRONT);
  vc_call call = {.c = c,
                  .entry = instruction->entry,
                  .args =
                      vc_with_operands(c, &instruction->entry->signature, instruction->args, types),
                  .results = types + count,
                  .result_count = instruction->result_count,
                  .differentials = &state};
  if (call.args)
    run_rule(c, &call, in + count);
  for (int i = 0; i < count; i++)
    if (t->linear[i])
      *out++ = instruction->loops.depth ? vc_zeros_if_null(c, state.derivatives[i], types[i])
                                        : state.derivatives[i];
}

/* `sums` holds a reference to each variable's cotangent so far. */
static void accumulate(vc_ctx *c, vc_tensor **sums, int variable, vc_tensor *cotangent) {
  vc_tensor *sum = vc_add_derivatives(c, sums[variable], cotangent);
  if (!sum || vc_failed(c))
    return;
  vc_retain(sum);
  vc_release(c, sums[variable]);
  sums[variable] = sum;
}

static void transpose(vc_ctx *c, turn t, vc_tensor **sums) {
  const vc_instruction *instruction = t.instruction;
  int count = instruction->operand_count;
  vc_function lane = {transpose_lane, count + instruction->result_count, 0, &t};
  vc_tensor **in = vc_tensor_slots(c, lane.input_count + count);
  int *in_like = vc_scratch(c, lane.input_count + count, sizeof *in_like);
  t.linear = vc_scratch(c, count, sizeof *t.linear);
  if (!in || !in_like || !t.linear)
    return;
  vc_tensor **out = in + lane.input_count;
  int *out_like = in_like + lane.input_count;
  for (int i = 0; i < count; i++) {
    in[i] = constant_of(t.program, instruction->operands[i]);
    in_like[i] = i;
    t.linear[i] = !in[i];
    if (t.linear[i])
      out_like[lane.output_count++] = i;
  }
  for (int i = 0; i < instruction->result_count; i++) {
    in[count + i] = sums[instruction->first_result + i];
    in_like[count + i] = VC_IN_FRONT;
  }
  vc_vmap_loops(c, instruction->loops, (vc_lane_function){lane, in_like, out_like}, in, out);
  for (int i = 0; i < lane.output_count; i++)
    accumulate(c, sums, instruction->operands[out_like[i]], out[i]);
  if (vc_failed(c) && instruction->origin && instruction->origin != instruction->entry)
    vc_extend_error(c, ", which the jvp rule of %s uses", instruction->origin->signature.name);
}

static void take_turn(vc_ctx *c, turn t, vc_tensor **sums) {
  vc_tensor **own = &sums[t.instruction->first_result];
  bool is_needed = false;
  for (int i = 0; i < t.instruction->result_count; i++)
    is_needed = is_needed || own[i];
  if (is_needed && t.instruction->entry && !vc_failed(c)) {
    vc_scope frame;
    vc_frame_begin(c, &frame);
    transpose(c, t, sums);
    vc_frame_end(c, &frame);
  }
  for (int i = 0; i < t.instruction->result_count; i++)
    vc_release(c, own[i]);
}

void vc_run_transposed(vc_ctx *c, const vc_program *program, vc_tensor *const *cotangents,
                       vc_tensor **gradients) {
  vc_tensor **sums = vc_tensor_slots(c, program->variable_count);
  if (!sums)
    return;
  for (int i = 0; i < program->result_count; i++)
    accumulate(c, sums, program->results[i], cotangents[i]);
  for (int i = program->instruction_count - 1; i >= 0; i--)
    take_turn(c, (turn){program, &program->instructions[i], NULL}, sums);
  for (int i = 0; i < program->parameter_count; i++) {
    gradients[i] = sums[i] ? vc_adopt(c, sums[i]) : NULL;
    vc_release(c, sums[i]);
  }
}
