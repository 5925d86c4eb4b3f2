#include "subjects/program/coverage.h"

#include <string.h>

#include <vmapcheck/ops.h>

#include "tensor/context.h"
#include "trace/interpreter.h"
#include "vmap/lanes.h"

/* The copies that a call makes are found by watching the kernels that run under it. A copy is a
 * result that holds the very elements of an operand, in other memory. */

enum { MOST_COPIES = 1024 }; /* that are recorded of one call */

typedef struct {
  const vc_entry *entry;
  vc_tensor *source; /* these two are held, so that their storage goes to no other tensor */
  vc_tensor *result;
} seen_copy;

typedef struct {
  vc_kernel_probe probe;
  int64_t fallback_uses; /* when it began */
  seen_copy copies[MOST_COPIES];
  int count;
} copy_watch;

static bool is_copy_of(const vc_tensor *source, const vc_tensor *result) {
  int64_t count = vc_count(result);
  if (count == 0 || count != vc_count(source) || vc_dtype_of(result) != vc_dtype_of(source) ||
      vc_shares_storage(result, source))
    return false;
  size_t size = vc_dtype_size(vc_dtype_of(result));
  for (int64_t i = 0; i < count; i++)
    if (memcmp(vc_array_at(&source->array, i), vc_array_at(&result->array, i), size) != 0)
      return false;
  return true;
}

/* If one kernel calls another to make its copy, the copy is charged to the outer one. */
static void record(copy_watch *watch, seen_copy copy) {
  seen_copy *latest = watch->count ? &watch->copies[watch->count - 1] : NULL;
  if (latest && latest->source == copy.source && vc_shares_storage(latest->result, copy.result))
    latest->entry = copy.entry;
  else if (watch->count < MOST_COPIES)
    watch->copies[watch->count++] =
        (seen_copy){copy.entry, vc_retain(copy.source), vc_retain(copy.result)};
}

/* The watch lapses once an op falls back: a loop stacks its lanes by copying them. */
static void observe(vc_kernel_probe *probe, const vc_call *call, vc_tensor *const *out) {
  copy_watch *watch = (copy_watch *)probe;
  if (call->c->registry->fallback_uses != watch->fallback_uses)
    return;
  /* Arithmetic gives back an operand only by chance, as in a product with ones. */
  if (!(call->entry->op.flags & VC_OP_EXACT))
    return;
  vc_tensors operands = vc_operands_of(call->c, &call->entry->signature, call->args);
  for (int i = 0; i < call->result_count; i++) {
    int k = 0;
    while (k < operands.count && !is_copy_of(operands.items[k], out[i]))
      k++;
    if (k < operands.count)
      record(watch, (seen_copy){call->entry, operands.items[k], out[i]});
  }
}

typedef struct {
  const vc_program *program;
  const char *text; /* the program's, from the line of the latest instruction on */
  vc_program_coverage coverage;
  vc_instruction_coverage *current;
  int64_t *fallback_uses; /* of each op, before the current instruction */
  copy_watch watch;
} survey;

static const char *keep_line(vc_ctx *c, survey *s, const char *text) {
  return vc_allocated(c, vc_arena_string(&s->coverage.memory, text, strcspn(text, "\n")));
}

static void charge(vc_ctx *c, survey *s, vc_cost_kind kind, const vc_entry *entry, int64_t bytes) {
  const char *op = entry->signature.name;
  vc_cost **link = &s->current->costs;
  while (*link && ((*link)->kind != kind || (*link)->op != op))
    link = &(*link)->next;
  if (!*link)
    *link = vc_arena_zeroed(&s->coverage.memory, sizeof **link);
  if (vc_allocated(c, *link))
    **link = (vc_cost){kind, op, (*link)->bytes + bytes, (*link)->next};
}

static void charge_loops(vc_ctx *c, survey *s) {
  for (int i = 0; i < c->registry->count; i++) {
    const vc_entry *entry = c->registry->entries[i];
    if (entry->fallback_uses > s->fallback_uses[i]) {
      s->current->status = VC_STATUS_FALLBACK;
      charge(c, s, VC_COST_LOOP, entry, 0);
    }
    s->fallback_uses[i] = entry->fallback_uses;
  }
}

static bool is_operand(const vc_step *step, const vc_tensor *tensor) {
  for (int i = 0; i < step->instruction->operand_count; i++)
    if (vc_shares_storage(tensor, step->values[step->instruction->operands[i]]))
      return true;
  return false;
}

/* Whether the copy is what the instruction is there to make, as for clone. A view never is. */
static bool is_own_result(const vc_step *step, vc_tensor *const *out, seen_copy copy) {
  for (int i = 0; i < step->instruction->result_count; i++) {
    const vc_parameter *result = vc_result_parameter(&step->instruction->entry->signature, i);
    if (vc_shares_storage(out[i], copy.result) && (result->alias_of < 0 || result->written))
      return is_operand(step, copy.source);
  }
  return false;
}

static bool has_repeats(const vc_array *array) {
  for (int axis = 0; axis < array->rank; axis++)
    if (array->strides[axis] == 0 && array->shape[axis] > 1)
      return true;
  return false;
}

static void charge_copies(const vc_step *step, survey *s, vc_tensor *const *out) {
  for (int i = 0; i < s->watch.count; i++) {
    seen_copy copy = s->watch.copies[i];
    if (!is_own_result(step, out, copy))
      charge(step->c, s, has_repeats(&copy.source->array) ? VC_COST_REPEAT : VC_COST_COPY,
             copy.entry, vc_count(copy.result) * (int64_t)vc_dtype_size(vc_dtype_of(copy.result)));
  }
}

/* Batched zeros stand in for the results, so that the instructions to come are judged too. */
static void pass_over(const vc_step *step, survey *s, vc_tensor **out) {
  vc_ctx *c = step->c;
  s->current->status = VC_STATUS_UNBATCHABLE;
  vc_error refusal = vc_take_error(c);
  s->current->refusal = keep_line(c, s, refusal.message);
  for (int i = 0; i < step->instruction->result_count; i++) {
    const vc_variable *lane = &step->program->variables[step->instruction->first_result + i];
    vc_tensor *zeros = vc_full(c, vc_ints_insert(c, lane->shape, 0, s->coverage.batch_size),
                               vc_int(0), lane->dtype);
    out[i] = vc_wrap_batched(c, c->level, (vc_batched){zeros, 0});
  }
}

static bool has_batched_operand(const vc_step *step) {
  for (int i = 0; i < step->instruction->operand_count; i++)
    if (step->values[step->instruction->operands[i]]->level)
      return true;
  return false;
}

static void begin_row(const vc_step *step, survey *s) {
  const vc_instruction *instruction = step->instruction;
  const vc_entry *entry = instruction->entry;
  bool batched = has_batched_operand(step);
  s->current = &s->coverage.instructions[s->coverage.count++];
  *s->current = (vc_instruction_coverage){
      .op = entry->signature.name,
      .text = keep_line(step->c, s, s->text + strspn(s->text, " ")),
      .line = instruction->line,
      .batched = batched,
      .status = batched && !entry->op.rule ? VC_STATUS_COMPOSITE : VC_STATUS_RULE};
}

static void survey_step(const vc_step *step, vc_tensor **out) {
  vc_ctx *c = step->c;
  survey *s = step->user;
  s->text = strchr(s->text, '\n') + 1;
  if (step->instruction->constant) {
    vc_execute(step, out);
    return;
  }
  begin_row(step, s);
  s->watch.fallback_uses = c->registry->fallback_uses;
  c->kernel_probe = &s->watch.probe;
  vc_execute(step, out);
  if (c->registry->fallback_uses > s->watch.fallback_uses)
    charge_loops(c, s);
  else if (!vc_failed(c) && step->instruction->loops.depth == 0)
    charge_copies(step, s, out);
  c->kernel_probe = NULL;
  while (s->watch.count > 0) {
    seen_copy copy = s->watch.copies[--s->watch.count];
    vc_release(c, copy.source);
    vc_release(c, copy.result);
  }
  /* With the fallback on, a rule is missed only by a write to what should have been a view. */
  if (c->error.kind == VC_ERROR_UNBATCHABLE || c->error.kind == VC_ERROR_NO_RULE)
    pass_over(step, s, out);
}

static void survey_lanes(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  survey *s = user;
  s->coverage.batch_size = ((const vc_batch_level *)c->level)->size;
  vc_interpret(c, s->program, (vc_interpretation){.step = survey_step, .user = s}, in, out);
}

vc_program_coverage vc_cover_program(vc_ctx *c, const vc_program *program, const int *in_dims,
                                     vc_tensor *const *in) {
  survey s = {.program = program,
              .watch.probe = {observe},
              .coverage = {.file = program->file ? program->file : "", .function = program->name}};
  size_t bytes = (size_t)program->instruction_count * sizeof(vc_instruction_coverage);
  s.coverage.instructions = vc_allocated(c, vc_arena_alloc(&s.coverage.memory, bytes));
  vc_scope_begin(c);
  s.text = vc_program_text(c, program);
  s.fallback_uses = vc_scratch(c, c->registry->count, sizeof *s.fallback_uses);
  for (int i = 0; s.fallback_uses && i < c->registry->count; i++)
    s.fallback_uses[i] = c->registry->entries[i]->fallback_uses;
  vc_vmap(c, (vc_function){survey_lanes, program->parameter_count, program->result_count, &s},
          (vc_vmap_options){.in_dims = in_dims}, in, vc_tensor_slots(c, program->result_count));
  vc_scope_end(c);
  return s.coverage;
}
