#include "cli/library.h"

#include "dispatch/names.h"
#include "tensor/context.h"

void vc_require_no_error(vc_ctx *c) { vc_require(!vc_failed(c), &c->error); }

void vc_require_match(vc_ctx *c, const char *pattern, bool with_foreign) {
  int count = with_foreign ? vc_count_with_foreign(c->registry) : c->registry->count;
  for (int i = 0; i < count; i++)
    if (vc_entry_matches(c->registry->entries[i], pattern))
      return;
  vc_fail_unknown_op(c, pattern, with_foreign);
  vc_require_no_error(c);
}

static void withhold_rules(vc_ctx *c, const char *pattern) {
  vc_require_match(c, pattern, false);
  bool found = false;
  for (int i = 0; i < c->registry->count; i++) {
    vc_entry *entry = c->registry->entries[i];
    if (!vc_entry_matches(entry, pattern))
      continue;
    if (entry->op.rule)
      entry->withheld_rule = entry->op.rule;
    entry->op.rule = NULL;
    found = found || entry->withheld_rule;
  }
  if (!found)
    vc_cannot_run("--without-rule: '%.200s' has no rule to take away; see `vmapcheck coverage`",
                  pattern);
}

static void destroy_context(void *c) { vc_ctx_destroy(c); }

vc_ctx *vc_open_library(const vc_library_settings *library) {
  vc_ctx *c = vc_ctx_create();
  vc_require_memory(c);
  vc_release_at_end(c, destroy_context);
  int saved_output = vc_divert_output();
  for (int i = 0; i < library->plugins.count; i++)
    vc_load_plugin(c, library->plugins.items[i]);
  vc_restore_output(saved_output);
  vc_require_no_error(c);
  for (int i = 0; i < library->without_rules.count; i++)
    withhold_rules(c, library->without_rules.items[i]);
  return c;
}

const char **vc_list_op_names(const vc_registry *registry, bool with_foreign, int spare) {
  int count = with_foreign ? vc_count_with_foreign(registry) : registry->count;
  const char **names = vc_lasting(count + spare + 1, sizeof *names);
  for (int i = 0; i < count; i++)
    names[i] = registry->entries[i]->signature.name;
  return names;
}
