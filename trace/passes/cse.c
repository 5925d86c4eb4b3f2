/* cse: an instruction that repeats an earlier one takes its results. Each is spelled as bytes, so
 * that one description serves to hash and to compare, and reals are equal only bit for bit. */
#include "base/array.h"
#include "base/symbols.h"
#include "tensor/context.h"
#include "trace/passes/list.h"

/* Larger constants are not worth reading through. */
enum { MOST_CONSTANT_ELEMENTS = 1024 };

enum { CONSTANTS };

typedef struct {
  char *bytes; /* NULL while the key is only measured */
  size_t length;
} key;

static void add_bytes(key *k, const void *bytes, size_t count) {
  if (k->bytes && count > 0)
    memcpy(k->bytes + k->length, bytes, count);
  k->length += count;
}

static void add_number(key *k, int64_t number) { add_bytes(k, &number, sizeof number); }

static void add_list(key *k, const void *items, int64_t count, size_t item_size) {
  add_number(k, count);
  add_bytes(k, items, (size_t)count * item_size);
}

static void add_value(key *k, const vc_value *value) {
  add_number(k, value->kind);
  if (value->kind == VC_VALUE_BOOL || value->kind == VC_VALUE_INT)
    add_number(k, value->integer);
  else if (value->kind == VC_VALUE_REAL)
    add_bytes(k, &value->real, sizeof value->real);
  else if (value->kind == VC_VALUE_INTS)
    add_list(k, value->ints.items, value->ints.count, sizeof(int64_t));
  else if (value->kind == VC_VALUE_TEXT)
    add_list(k, value->text, (int64_t)strlen(value->text), 1);
  else if (value->kind == VC_VALUE_TENSORS) /* the marks, which tell where an item is None */
    add_list(k, value->tensors.items, value->tensors.count, sizeof(vc_tensor *));
}

static void add_constant(key *k, const vc_tensor *constant) {
  const vc_array *array = &constant->array;
  add_number(k, array->dtype);
  add_list(k, array->shape, array->rank, sizeof(int64_t));
  for (int64_t i = 0, count = vc_count(constant); i < count; i++)
    add_bytes(k, vc_array_at(array, i), (size_t)vc_dtype_size(array->dtype));
}

/* `first_equal` gives each variable the earliest that is known to equal it. */
static void add_instruction(key *k, const vc_instruction *instruction, const int *first_equal) {
  add_number(k, (intptr_t)instruction->entry);
  if (instruction->constant) {
    add_constant(k, instruction->constant);
    return;
  }
  for (int i = 0; i < instruction->entry->signature.argument_count; i++)
    add_value(k, &instruction->args[i]);
  for (int i = 0; i < instruction->operand_count; i++)
    add_number(k, first_equal[instruction->operands[i]]);
  for (int i = 0; i < instruction->loops.depth; i++) {
    add_number(k, instruction->loops.axes[i].size);
    add_list(k, instruction->loops.axes[i].in_dims, instruction->operand_count, sizeof(int));
  }
}

static bool may_merge(const vc_program *program, const vc_instruction *instruction) {
  const vc_tensor *constant = instruction->constant;
  if (constant)
    return constant->storage && vc_count(constant) <= MOST_CONSTANT_ELEMENTS;
  return !vc_touches_mutated(program, instruction);
}

static void find_repeats(vc_ctx *c, const vc_program *program, bool merges_constants,
                         int *first_equal) {
  vc_symbols seen = {0}; /* the meaning of a key is its first result */
  for (int i = 0; i < program->instruction_count && !vc_failed(c); i++) {
    const vc_instruction *instruction = &program->instructions[i];
    if ((instruction->constant && !merges_constants) || !may_merge(program, instruction))
      continue;
    key k = {0};
    add_instruction(&k, instruction, first_equal);
    k = (key){vc_scratch(c, (int64_t)k.length, 1), 0};
    if (!k.bytes)
      break;
    add_instruction(&k, instruction, first_equal);
    vc_substring name = {k.bytes, (int)k.length};
    const vc_symbol *earlier = vc_find_symbol(&seen, name);
    for (int result = 0; earlier && result < instruction->result_count; result++)
      first_equal[instruction->first_result + result] = earlier->meaning + result;
    if (!earlier)
      vc_allocated(c, vc_add_symbol(&seen, name, instruction->first_result));
  }
  vc_symbols_free(&seen);
}

static void reuse_or_execute(const vc_step *step, vc_tensor **out) {
  const int *first_equal = step->user;
  int first = step->instruction->first_result;
  if (step->instruction->result_count == 0 || first_equal[first] == first) {
    vc_execute(step, out);
    return;
  }
  for (int i = 0; i < step->instruction->result_count; i++)
    out[i] = step->values[first_equal[first + i]];
}

static vc_program *merge_repeats(vc_ctx *c, const vc_program *program,
                                 const vc_literal *const *options) {
  int *first_equal = vc_scratch(c, program->variable_count, sizeof *first_equal);
  if (!first_equal)
    return NULL;
  for (int i = 0; i < program->variable_count; i++)
    first_equal[i] = i;
  vc_scope_begin(c);
  find_repeats(c, program, options[CONSTANTS]->integer, first_equal);
  vc_scope_end(c);
  return vc_failed(c) ? NULL : vc_rewrite(c, program, reuse_or_execute, first_equal);
}

const vc_pass vc_cse_pass = {
    .name = "cse",
    .summary = "compute equal instructions, and equal small constants, only once",
    .run = merge_repeats,
    .options = {[CONSTANTS] = {"constants", VC_PASS_FLAG, "True"}},
};
