#include "dispatch/registry.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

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
  size_t at = (size_t)(((uint64_t)(uintptr_t)op * UINT64_C(0x9E3779B97F4A7C15)) >> 40);
  for (;; at++) {
    vc_entry **slot = &registry->slots[at & registry->slot_mask];
    if (!*slot || (*slot)->descriptor == op)
      return slot;
  }
}

vc_entry *vc_entry_of(const vc_registry *registry, const vc_op *op) {
  return registry->slots ? *slot_of(registry, op) : NULL;
}

static bool reserve(vc_registry *registry, int added) {
  size_t slot_count = 16;
  while (slot_count < 4 * (size_t)(registry->count + added))
    slot_count *= 2;
  if (slot_count == registry->slot_mask + 1)
    return true;
  vc_entry **slots = vc_arena_zeroed(&registry->memory, slot_count * sizeof(vc_entry *));
  vc_entry **entries = vc_arena_alloc(&registry->memory, slot_count / 4 * sizeof(vc_entry *));
  if (!slots || !entries)
    return false;
  for (int i = 0; i < registry->count; i++)
    entries[i] = registry->entries[i];
  registry->entries = entries;
  registry->slots = slots;
  registry->slot_mask = slot_count - 1;
  return true;
}

static void index_entries(vc_registry *registry) {
  if (!registry->slots)
    return;
  memset(registry->slots, 0, (registry->slot_mask + 1) * sizeof(vc_entry *));
  for (int i = 0; i < registry->count; i++)
    *slot_of(registry, registry->entries[i]->descriptor) = registry->entries[i];
}

static const char *problem_with(const vc_registry *registry, const vc_entry *entry) {
  const vc_op *op = &entry->op;
  for (int i = 0; i < registry->count; i++)
    if (strcmp(registry->entries[i]->signature.name, entry->signature.name) == 0)
      return "is already registered";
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

static void add_op(vc_ctx *c, const vc_op *descriptor, size_t op_size) {
  vc_registry *registry = c->registry;
  vc_entry *entry = vc_arena_zeroed(&registry->memory, sizeof *entry);
  if (!entry) {
    vc_fail_out_of_memory(c);
    return;
  }
  entry->descriptor = descriptor;
  memcpy(&entry->op, descriptor, op_size < sizeof(vc_op) ? op_size : sizeof(vc_op));
  const char *schema = entry->op.schema;
  vc_error error;
  if (!schema) {
    vc_fail(c, VC_ERROR_ARGUMENT, "an op has no schema");
  } else if (!vc_signature_parse(schema, &registry->memory, &entry->signature, &error)) {
    vc_fail(c, error.kind, "in the schema \"%s\": %s", schema, error.message);
  } else {
    const char *problem = problem_with(registry, entry);
    if (problem)
      vc_fail(c, VC_ERROR_ARGUMENT, "%s %s", entry->signature.name, problem);
    else
      registry->entries[registry->count++] = entry;
  }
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

static bool require_this_abi(vc_ctx *c, const vc_plugin *plugin) {
  if (!plugin)
    vc_fail(c, VC_ERROR_ARGUMENT, "the plugin table is NULL");
  else if (plugin->abi_version != VC_ABI_VERSION)
    vc_fail(
        c, VC_ERROR_ARGUMENT,
        "the plugin has ABI version %u, and this vmapcheck has %d; rebuild it with these headers",
        (unsigned)plugin->abi_version, VC_ABI_VERSION);
  else if (plugin->plugin_size < offsetof(vc_plugin, derivatives) || plugin->op_size == 0)
    vc_fail(c, VC_ERROR_ARGUMENT, "the plugin table gives no sizes; make it with VC_PLUGIN");
  return !vc_failed(c);
}

void vc_register(vc_ctx *c, const vc_plugin *plugin) {
  if (!require_this_abi(c, plugin))
    return;
  int added = 0;
  while (plugin->ops && plugin->ops[added])
    added++;
  int before = c->registry->count;
  if (!reserve(c->registry, added))
    vc_fail_out_of_memory(c);
  for (int i = 0; i < added && !vc_failed(c); i++)
    add_op(c, plugin->ops[i], plugin->op_size);
  vc_plugin whole = {0};
  memcpy(&whole, plugin, plugin->plugin_size < sizeof whole ? plugin->plugin_size : sizeof whole);
  check_overrides(c, &whole);
  if (vc_failed(c))
    c->registry->count = before;
  else
    apply_overrides(c, &whole);
  index_entries(c->registry);
}
