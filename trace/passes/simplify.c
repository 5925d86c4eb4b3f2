/* simplify: a chain of views that reorder axes becomes one permute, a chain that only changes the
 * shape becomes one reshape, and either becomes nothing if it ends where it began. */
#include <vmapcheck/ops.h>

#include "base/array.h"
#include "base/common.h"
#include "trace/passes/list.h"

typedef enum { OTHER, REORDER, RESHAPE, EXPAND } view_kind;

/* How a variable is to be made. */
typedef struct {
  view_kind kind;
  int same;   /* the earliest variable that it equals; if that is another, the rest is unused */
  int base;   /* what a view is made from, in one step */
  int origin; /* where a chain of reshapes began, which may be before `base` */
  int64_t axes[VC_MAX_RANK]; /* of `base`, for REORDER */
  bool merged;               /* `base` is not the instruction's own operand */
  int uses;
  bool needed; /* by what is kept */
} plan;

/* Each of these applies an op's attributes to a list of axes. */
typedef void reorder_fn(const vc_value *args, int rank, int64_t *axes);

static int from_zero(int64_t axis, int rank) { return (int)(axis < 0 ? axis + rank : axis); }

static void permute(const vc_value *args, int rank, int64_t *axes) {
  int64_t before[VC_MAX_RANK];
  memcpy(before, axes, sizeof before);
  for (int i = 0; i < rank; i++)
    axes[i] = before[from_zero(args[1].ints.items[i], rank)];
}

static void transpose(const vc_value *args, int rank, int64_t *axes) {
  vc_exchange(&axes[from_zero(args[1].integer, rank)], &axes[from_zero(args[2].integer, rank)]);
}

static void movedim(const vc_value *args, int rank, int64_t *axes) {
  int at = from_zero(args[1].integer, rank);
  int destination = from_zero(args[2].integer, rank);
  for (int step = at < destination ? 1 : -1; at != destination; at += step)
    vc_exchange(&axes[at], &axes[at + step]);
}

typedef struct {
  const char *name;
  view_kind kind;
  reorder_fn *reorder;
} view_op;

static const view_op view_ops[] = {
    {"vc::permute", REORDER, permute},     {"vc::transpose.int", REORDER, transpose},
    {"vc::movedim.int", REORDER, movedim}, {"vc::reshape", RESHAPE, NULL},
    {"vc::squeeze.dim", RESHAPE, NULL},    {"vc::unsqueeze", RESHAPE, NULL},
    {"vc::expand", EXPAND, NULL},
};

/* NULL if the instruction must stay as it is. */
static const view_op *view_op_of(const vc_program *program, const vc_instruction *instruction) {
  if (!instruction->entry || instruction->loops.depth > 0)
    return NULL;
  for (int i = 0; i < VC_LENGTH(view_ops); i++)
    if (strcmp(view_ops[i].name, instruction->entry->signature.name) == 0)
      return vc_touches_mutated(program, instruction) ? NULL : &view_ops[i];
  return NULL;
}

static void plan_reorder(plan *view, const plan *operand, const view_op *op, const vc_value *args,
                         int rank) {
  view->merged = operand->kind == REORDER;
  view->base = view->merged ? operand->base : view->base;
  for (int axis = 0; axis < rank; axis++)
    view->axes[axis] = view->merged ? operand->axes[axis] : axis;
  if (rank > 0)
    op->reorder(args, rank, view->axes);
  int in_place = 0;
  while (in_place < rank && view->axes[in_place] == in_place)
    in_place++;
  if (in_place == rank)
    view->same = view->base;
}

static void plan_reshape(plan *view, const plan *operand, const vc_variable *variables) {
  int own_operand = view->base;
  bool continues = view->kind == RESHAPE && operand->kind == RESHAPE;
  view->origin = continues ? operand->origin : own_operand;
  /* A reshape may copy, so to bypass one that others need could make a second copy. */
  view->merged = continues && operand->uses == 1;
  view->base = view->merged ? operand->base : own_operand;
  const int earlier[] = {view->origin, continues ? operand->base : own_operand, own_operand};
  for (int i = 0; i < VC_LENGTH(earlier); i++)
    if (vc_ints_equal(variables[earlier[i]].shape, variables[view->same].shape)) {
      view->same = earlier[i];
      return;
    }
}

static void plan_view(const vc_program *program, const vc_instruction *instruction,
                      const view_op *op, plan *plans) {
  int result = instruction->first_result;
  plan *view = &plans[result];
  view->kind = op->kind;
  view->base = plans[instruction->operands[0]].same;
  const plan *operand = &plans[view->base];
  if (op->reorder)
    plan_reorder(view, operand, op, instruction->args, program->variables[result].shape.count);
  else
    plan_reshape(view, operand, program->variables);
  if (view->same != result)
    plans[view->same].uses += view->uses - 1;
}

static void count_uses(const vc_program *program, plan *plans) {
  for (int i = 0; i < program->variable_count; i++)
    plans[i] = (plan){.same = i};
  for (int i = 0; i < program->instruction_count; i++)
    for (int k = 0; k < program->instructions[i].operand_count; k++)
      plans[program->instructions[i].operands[k]].uses++;
  for (int i = 0; i < program->result_count; i++)
    plans[program->results[i]].uses++;
}

/* NULL if the instruction is no view that may change. */
static plan *plan_of(const vc_instruction *instruction, plan *plans) {
  plan *first = instruction->result_count > 0 ? &plans[instruction->first_result] : NULL;
  return first && first->kind != OTHER ? first : NULL;
}

/* The one variable that the view's new form reads. */
static int source_of(const plan *view, const vc_instruction *instruction) {
  if (view->same != instruction->first_result)
    return view->same;
  return view->merged ? view->base : instruction->operands[0];
}

static void mark_needed(const vc_program *program, plan *plans) {
  for (int i = 0; i < program->result_count; i++)
    plans[program->results[i]].needed = true;
  for (int i = program->instruction_count - 1; i >= 0; i--) {
    const vc_instruction *instruction = &program->instructions[i];
    int result = instruction->first_result;
    plan *view = plan_of(instruction, plans);
    for (int k = 0; !view && k < instruction->operand_count; k++)
      plans[instruction->operands[k]].needed = true;
    /* What was dead from the start is left to dce. */
    if (view && program->variables[result].last_use == i)
      view->needed = true;
    if (view && view->needed)
      plans[source_of(view, instruction)].needed = true;
  }
}

static void follow_plan(const vc_step *step, vc_tensor **out) {
  const plan *view = plan_of(step->instruction, step->user);
  int result = step->instruction->first_result;
  if (view && !view->needed)
    return;
  if (view && view->same != result) {
    out[0] = step->values[view->same];
  } else if (!view || !view->merged) {
    vc_execute(step, out);
  } else if (view->kind == RESHAPE) {
    out[0] = vc_reshape(step->c, step->values[view->base], step->program->variables[result].shape);
  } else {
    vc_tensor *base = step->values[view->base];
    out[0] = vc_permute(step->c, base, (vc_ints){view->axes, vc_rank(base)});
  }
}

static vc_program *simplify(vc_ctx *c, const vc_program *program,
                            const vc_literal *const *options) {
  plan *plans = vc_scratch(c, program->variable_count, sizeof *plans);
  if (!plans)
    return NULL;
  count_uses(program, plans);
  for (int i = 0; i < program->instruction_count; i++) {
    const view_op *op = view_op_of(program, &program->instructions[i]);
    if (op)
      plan_view(program, &program->instructions[i], op, plans);
  }
  mark_needed(program, plans);
  return vc_rewrite(c, program, follow_plan, plans);
}

const vc_pass vc_simplify_pass = {
    .name = "simplify",
    .summary = "cancel and merge chains of permutes, and of reshapes",
    .run = simplify,
};
