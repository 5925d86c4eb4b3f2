#include "dispatch/names.h"

#include <fnmatch.h>
#include <string.h>

#include "tensor/context.h"

/* From the most exact. */
typedef enum { IN_FULL, NO_NAMESPACE, NO_VARIANT, NEITHER, SPELLING_COUNT } spelling;

static vc_phrase spell(const vc_entry *entry, spelling how) {
  const char *name = entry->signature.name;
  const char *separator = strstr(name, "::");
  if (separator && (how == NO_NAMESPACE || how == NEITHER))
    name = separator + 2;
  size_t length = how >= NO_VARIANT ? strcspn(name, ".") : strlen(name);
  return vc_spell("%.*s", (int)length, name);
}

bool vc_entry_matches(const vc_entry *entry, const char *pattern) {
  for (spelling how = IN_FULL; how < SPELLING_COUNT; how++)
    if (fnmatch(pattern, spell(entry, how).text, 0) == 0)
      return true;
  return strcmp(pattern, entry->signature.name) == 0;
}

static void offer_names(const vc_registry *registry, int count, vc_nearest *nearest) {
  for (int i = 0; i < count; i++) {
    const vc_entry *entry = registry->entries[i];
    for (spelling how = IN_FULL; how < SPELLING_COUNT; how++)
      vc_nearest_offer(nearest, spell(entry, how).text, entry->signature.name);
  }
}

void vc_offer_op_names(const vc_registry *registry, vc_nearest *nearest) {
  offer_names(registry, registry->count, nearest);
}

bool vc_refuse_foreign(vc_ctx *c, const char *pattern) {
  for (int i = c->registry->count; i < vc_count_with_foreign(c->registry); i++) {
    const vc_entry *entry = c->registry->entries[i];
    if (vc_entry_matches(entry, pattern)) {
      vc_fail(c, VC_ERROR_ARGUMENT, "%s belongs to another library, so it can only be verified",
              entry->signature.name);
      return true;
    }
  }
  return false;
}

void vc_fail_unknown_op(vc_ctx *c, const char *name, bool with_foreign) {
  if (!with_foreign && vc_refuse_foreign(c, name))
    return;
  const vc_registry *registry = c->registry;
  vc_nearest nearest = {.wanted = name};
  offer_names(registry, with_foreign ? vc_count_with_foreign(registry) : registry->count, &nearest);
  vc_fail(c, VC_ERROR_ARGUMENT, "unknown op '%.200s'%s", name, vc_spell_nearest(&nearest).text);
}

vc_entry *vc_find_entry(vc_ctx *c, const char *name) {
  for (spelling how = IN_FULL; name && how < SPELLING_COUNT; how++) {
    vc_entry *found = NULL;
    for (int i = 0; i < c->registry->count; i++) {
      vc_entry *entry = c->registry->entries[i];
      if (strcmp(name, how == IN_FULL ? entry->signature.name : spell(entry, how).text) != 0)
        continue;
      if (found) {
        vc_fail(c, VC_ERROR_ARGUMENT, "'%s' could be %s or %s", name, found->signature.name,
                entry->signature.name);
        return NULL;
      }
      found = entry;
    }
    if (found)
      return found;
  }
  vc_fail_unknown_op(c, name ? name : "", false);
  return NULL;
}

vc_entry *vc_find_foreign_entry(const vc_registry *registry, const char *name, size_t length) {
  for (int i = registry->count; i < vc_count_with_foreign(registry); i++)
    if (vc_substring_is((vc_substring){name, (int)length}, registry->entries[i]->signature.name))
      return registry->entries[i];
  return NULL;
}

const vc_op *vc_find_op(vc_ctx *c, const char *name) {
  const vc_entry *entry = vc_find_entry(c, name);
  return entry ? entry->descriptor : NULL;
}
