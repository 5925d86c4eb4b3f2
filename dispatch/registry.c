#include "dispatch/registry.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "base/dtype.h"
#include "base/hash.h"
#include "base/sized.h"
#include "dispatch/names.h"
#include "tensor/context.h"

vc_registry *vc_registry_new(void) { return calloc(1, sizeof(vc_registry)); }

void vc_registry_free(vc_registry *registry) {
  if (!registry)
    return;
  for (vc_library *library = registry->libraries; library; library = library->next)
    dlclose(library->handle);
  vc_arena_free(&registry->memory);
  free(registry);
}

/* The op's slot, or the empty one that it would take. */
static vc_entry **slot_of(const vc_registry *registry, const vc_op *op) {
  size_t at = vc_hash_word(0, (uintptr_t)op) >> 40;
  for (;; at++) {
    vc_entry **slot = &registry->slots[at & registry->slot_mask];
    if (!*slot || (*slot)->descriptor == op)
      return slot;
  }
}

vc_entry *vc_entry_of(const vc_registry *registry, const vc_op *op) {
  return registry->slots ? *slot_of(registry, op) : NULL;
}

static void *zeroed(vc_ctx *c, size_t bytes) {
  return vc_allocated(c, vc_arena_zeroed(&c->registry->memory, bytes));
}

static bool make_room_for_entry(vc_ctx *c) {
  vc_registry *registry = c->registry;
  size_t count = (size_t)vc_count_with_foreign(registry);
  if (count < (registry->slot_mask + 1) / 4)
    return true;
  size_t capacity = count ? 2 * count : 256;
  vc_entry **slots = zeroed(c, 4 * capacity * sizeof(vc_entry *));
  vc_entry **entries = zeroed(c, capacity * sizeof(vc_entry *));
  if (!slots || !entries)
    return false;
  for (size_t i = 0; i < count; i++)
    entries[i] = registry->entries[i];
  registry->entries = entries;
  registry->slots = slots;
  registry->slot_mask = 4 * capacity - 1;
  return true;
}

/* The foreign ops move along, so that they stay at the end. */
static void set_count(vc_registry *registry, int count) {
  if (registry->foreign_count > 0)
    memmove(registry->entries + count, registry->entries + registry->count,
            (size_t)registry->foreign_count * sizeof(vc_entry *));
  registry->count = count;
}

static void index_entries(vc_registry *registry) {
  if (!registry->slots)
    return;
  memset(registry->slots, 0, (registry->slot_mask + 1) * sizeof(vc_entry *));
  for (int i = 0; i < registry->count; i++)
    *slot_of(registry, registry->entries[i]->descriptor) = registry->entries[i];
}

#define OF_A_LATER_RELEASE "sets a field or flag of a later vmapcheck; upgrade this one"

enum {
  OP_FLAGS = VC_OP_EXACT | VC_OP_MAY_COPY | VC_OP_SURROGATE_DERIVATIVE,
  FOREIGN_FLAGS = OP_FLAGS | VC_FOREIGN_NO_NEGATIVE_STRIDES | VC_FOREIGN_FIXED_SHAPES,
};

static const char *problem_with(const vc_registry *registry, const vc_entry *entry) {
  const vc_op *op = &entry->op;
  for (int i = 0; i < vc_count_with_foreign(registry); i++)
    if (strcmp(registry->entries[i]->signature.name, entry->signature.name) == 0)
      return "is already registered";
  if (op->flags & ~(unsigned)(entry->foreign ? FOREIGN_FLAGS : OP_FLAGS))
    return OF_A_LATER_RELEASE;
  if (entry->foreign && !entry->foreign->run)
    return "has no run function";
  if (entry->foreign)
    return op->dtypes >> VC_DTYPE_COUNT ? "lists a dtype that this vmapcheck does not have" : NULL;
  if (!op->kernel && !op->decompose)
    return "has neither a kernel nor a decomposition";
  if (!op->infer && !op->decompose)
    return "needs an infer function, since it has no decomposition";
  if (!op->infer && entry->signature.results[0].is_list)
    return "needs an infer function, to say how many tensors it returns";
  if (entry->signature.result_count > VC_MAX_RESULTS)
    return "has more than 32 results";
  if (op->dtypes & ~VC_ALL_DTYPES)
    return "lists a dtype that the runtime does not have";
  return NULL;
}

/* Parses the entry's schema, and is true if the entry may be added. */
static bool admit(vc_ctx *c, vc_entry *entry, bool was_read_whole) {
  const char *schema = entry->op.schema;
  vc_error error;
  if (!schema) {
    vc_fail(c, VC_ERROR_ARGUMENT, "an op has no schema");
  } else if (!vc_signature_parse(schema, &c->registry->memory, &entry->signature, &error)) {
    vc_fail(c, error.kind, "in the schema \"%s\": %s", schema, error.message);
  } else {
    const char *problem = was_read_whole ? problem_with(c->registry, entry) : OF_A_LATER_RELEASE;
    if (problem)
      vc_fail(c, VC_ERROR_ARGUMENT, "%s %s", entry->signature.name, problem);
  }
  return !vc_failed(c) && make_room_for_entry(c);
}

static void add_op(vc_ctx *c, const vc_op *given, size_t size) {
  vc_entry *entry = zeroed(c, sizeof *entry);
  if (!entry || !admit(c, entry, vc_read_sized(&entry->op, sizeof entry->op, given, size)))
    return;
  entry->descriptor = given;
  set_count(c->registry, c->registry->count + 1);
  c->registry->entries[c->registry->count - 1] = entry;
}

static void add_foreign_op(vc_ctx *c, const vc_foreign_op *given, size_t size) {
  vc_entry *entry = zeroed(c, sizeof *entry);
  vc_foreign_op *op = zeroed(c, sizeof *op);
  if (!entry || !op)
    return;
  bool was_read_whole = vc_read_sized(op, sizeof *op, given, size);
  entry->foreign = op;
  entry->op = (vc_op){
      .schema = op->schema, .samples = op->samples, .dtypes = op->dtypes, .flags = op->flags};
  if (admit(c, entry, was_read_whole))
    c->registry->entries[c->registry->count + c->registry->foreign_count++] = entry;
}

static void check_overrides(vc_ctx *c, const vc_plugin *plugin) {
  for (const vc_rule_override *rule = plugin->rules; rule && rule->op; rule++)
    if (vc_find_entry(c, rule->op) && !rule->rule)
      vc_fail(c, VC_ERROR_ARGUMENT, "the rule for %s is NULL", rule->op);
  for (const vc_derivative_override *given = plugin->derivatives; given && given->op; given++)
    if (vc_find_entry(c, given->op) && !given->jvp && !given->transpose)
      vc_fail(c, VC_ERROR_ARGUMENT, "the jvp and the transpose for %s are both NULL", given->op);
}

static void apply_overrides(vc_ctx *c, const vc_plugin *plugin) {
  for (const vc_rule_override *rule = plugin->rules; rule && rule->op; rule++)
    vc_find_entry(c, rule->op)->op.rule = rule->rule;
  for (const vc_derivative_override *given = plugin->derivatives; given && given->op; given++) {
    vc_op *op = &vc_find_entry(c, given->op)->op;
    op->jvp = given->jvp ? given->jvp : op->jvp;
    op->transpose = given->transpose ? given->transpose : op->transpose;
  }
}

static bool read_table(vc_ctx *c, const vc_plugin *given, vc_plugin *plugin) {
  enum { FIRST_SIZE = offsetof(vc_plugin, foreign_ops) + sizeof(void *) };
  if (!given)
    vc_fail(c, VC_ERROR_ARGUMENT, "the plugin table is NULL");
  else if (given->abi_version != VC_ABI_VERSION)
    vc_fail(
        c, VC_ERROR_ARGUMENT,
        "the plugin has ABI version %u, and this vmapcheck has %d; rebuild it with these headers",
        (unsigned)given->abi_version, VC_ABI_VERSION);
  else if (given->plugin_size < FIRST_SIZE || !given->op_size || !given->foreign_op_size)
    vc_fail(c, VC_ERROR_ARGUMENT, "the plugin table's sizes are wrong; make it with VC_PLUGIN");
  else if (!vc_read_sized(plugin, sizeof *plugin, given, given->plugin_size))
    vc_fail(c, VC_ERROR_ARGUMENT, "the plugin table " OF_A_LATER_RELEASE);
  return !vc_failed(c);
}

void vc_register(vc_ctx *c, const vc_plugin *plugin) {
  vc_registry *registry = c->registry;
  vc_plugin whole = {0};
  if (!read_table(c, plugin, &whole))
    return;
  int count = registry->count;
  int foreign_count = registry->foreign_count;
  for (const vc_op *const *op = whole.ops; op && *op && !vc_failed(c); op++)
    add_op(c, *op, whole.op_size);
  for (const vc_foreign_op *const *op = whole.foreign_ops; op && *op && !vc_failed(c); op++)
    add_foreign_op(c, *op, whole.foreign_op_size);
  check_overrides(c, &whole);
  if (vc_failed(c)) {
    registry->foreign_count = foreign_count;
    set_count(registry, count);
  } else {
    apply_overrides(c, &whole);
  }
  index_entries(registry);
}
