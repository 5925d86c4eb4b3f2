/* decompose: a level in front of the tracer, which sees every call and runs its decomposition. The
 * calls that this makes come to the same level, so one walk expands to any depth. */
#include <vmapcheck/ops.h>

#include "dispatch/names.h"
#include "tensor/context.h"
#include "trace/passes/list.h"

enum { OPS, KEEP_KERNELS };

typedef struct op_list {
  const vc_entry *entry;
  const struct op_list *next;
} op_list;

typedef struct {
  vc_level level;
  vc_tracer *tracer;
  bool takes_all;
  bool keeps_kernels;
  const op_list *chosen;
  const op_list *expanding; /* an op that meets itself again stays a call, so this ends */
} decomposer;

static bool holds(const op_list *list, const vc_entry *entry) {
  while (list && list->entry != entry)
    list = list->next;
  return list != NULL;
}

/* Whether the tensor's memory was made by the instructions from number `first` on. */
static bool is_fresh(const vc_tracer *tracer, const vc_tensor *tensor, int first) {
  const vc_program *program = tracer->program;
  int variable = vc_variable_of(tracer, tensor);
  int definer = variable < 0 ? -1 : vc_maker_of(program, variable);
  return definer >= first && !program->instructions[definer].constant;
}

static void expand(decomposer *d, const vc_call *call, vc_tensor **out) {
  int first = d->tracer->program->instruction_count;
  op_list expanding = {call->entry, d->expanding};
  d->expanding = &expanding;
  vc_run_decomposition(call, out);
  /* A decomposition may return its argument, where the schema promises new memory. */
  for (int i = 0; i < call->result_count && !vc_failed(call->c); i++)
    if (vc_result_parameter(&call->entry->signature, i)->alias_of < 0 &&
        !is_fresh(d->tracer, out[i], first))
      out[i] = vc_clone(call->c, out[i]);
  d->expanding = expanding.next;
}

static void handle_call(vc_level *level, const vc_call *call, vc_tensor **out) {
  decomposer *d = (decomposer *)level;
  const vc_entry *entry = call->entry;
  if (entry->op.decompose && (d->takes_all || holds(d->chosen, entry)) &&
      !(d->keeps_kernels && entry->op.kernel) && !holds(d->expanding, entry))
    expand(d, call, out);
  else
    d->tracer->level.transform->handle(&d->tracer->level, call, out);
}

static void handle_loop(vc_level *level, const vc_looped *call, vc_tensor **out) {
  vc_level *tracing = &((decomposer *)level)->tracer->level;
  tracing->transform->handle_looped(tracing, call, out);
}

static void decompose_step(const vc_step *step, vc_tensor **out) {
  static const vc_transform decomposing = {handle_call, handle_loop};
  if (vc_touches_mutated(step->program, step->instruction)) {
    vc_execute(step, out);
    return;
  }
  vc_ctx *c = step->c;
  decomposer *d = step->user;
  d->tracer = step->tracer;
  vc_level_push(c, &d->level, &decomposing);
  c->stage = &d->level;
  vc_execute(step, out);
  c->stage = &step->tracer->level;
  vc_level_pop(c);
}

static vc_program *decompose(vc_ctx *c, const vc_program *program,
                             const vc_literal *const *options) {
  decomposer d = {.takes_all = options[OPS]->kind == VC_LITERAL_NONE,
                  .keeps_kernels = options[KEEP_KERNELS]->integer};
  for (const vc_literal *name = d.takes_all ? NULL : options[OPS]->items; name; name = name->next) {
    const vc_entry *entry = vc_find_entry(c, name->text.start);
    op_list *chosen = entry ? vc_scratch(c, 1, sizeof *chosen) : NULL;
    if (!chosen)
      return NULL;
    if (!entry->op.decompose)
      vc_fail(c, VC_ERROR_ARGUMENT, "%s has no decomposition", entry->signature.name);
    *chosen = (op_list){entry, d.chosen};
    d.chosen = chosen;
  }
  return vc_failed(c) ? NULL : vc_rewrite(c, program, decompose_step, &d);
}

const vc_pass vc_decompose_pass = {
    .name = "decompose",
    .summary = "replace ops by their decompositions, to any depth",
    .run = decompose,
    .options = {[OPS] = {"ops", VC_PASS_OPS, "None"},
                [KEEP_KERNELS] = {"keep_kernels", VC_PASS_FLAG, "False"}},
};
