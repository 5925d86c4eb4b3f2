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

static const struct {
  const char *name;
  view_kind kind;
} view_ops[] = {
    {"vc::permute", REORDER}, {"vc::transpose.int", REORDER}, {"vc::movedim.int", REORDER},
    {"vc::reshape", RESHAPE}, {"vc::squeeze.dim", RESHAPE},   {"vc::unsqueeze", RESHAPE},
    {"vc::expand", EXPAND},
};

/* OTHER if the instruction must stay as it is. */
static view_kind kind_of(const vc_program *program, const vc_instruction *instruction) {
  if (!instruction->entry || instruction->loops.depth > 0)
    return OTHER;
  for (int i = 0; i < VC_LENGTH(view_ops); i++)
    if (strcmp(view_ops[i].name, instruction->entry->signature.name) == 0)
      return vc_touches_mutated(program, instruction) ? OTHER : view_ops[i].kind;
  return OTHER;
}

/* The op's own infer reorders the axes, when it is given them as a tensor's extents. */
static void reorder(vc_ctx *c, const vc_instruction *instruction, int64_t *axes, int rank) {
  vc_entry *entry = instruction->entry;
  vc_scope_begin(c);
  vc_tensor *before = vc_declare(c, VC_F32, (vc_ints){axes, rank});
  const vc_value *args = vc_with_operands(c, &entry->signature, instruction->args, &before);
  vc_tensor *after = vc_infer_results(c, entry, args).items[0];
  for (int axis = 0; axis < rank; axis++)
    axes[axis] = vc_extent(after, axis);
  vc_scope_end(c);
}

static void plan_reorder(vc_ctx *c, plan *view, const plan *operand,
                         const vc_instruction *instruction, int rank) {
  view->merged = operand->kind == REORDER;
  view->base = view->merged ? operand->base : view->base;
  for (int axis = 0; axis < rank; axis++)
    view->axes[axis] = view->merged ? operand->axes[axis] : axis;
  reorder(c, instruction, view->axes, rank);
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

static void plan_view(vc_ctx *c, const vc_program *program, const vc_instruction *instruction,
                      view_kind kind, plan *plans) {
  int result = instruction->first_result;
  plan *view = &plans[result];
  view->kind = kind;
  view->base = plans[instruction->operands[0]].same;
  const plan *operand = &plans[view->base];
  if (kind == REORDER)
    plan_reorder(c, view, operand, instruction, program->variables[result].shape.count);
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
    view_kind kind = kind_of(program, &program->instructions[i]);
    if (kind != OTHER)
      plan_view(c, program, &program->instructions[i], kind, plans);
  }
  mark_needed(program, plans);
  return vc_rewrite(c, program, follow_plan, plans);
}

const vc_pass vc_simplify_pass = {
    .name = "simplify",
    .summary = "cancel and merge chains of permutes, and of reshapes",
    .run = simplify,
};
