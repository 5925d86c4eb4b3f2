#include "cli/library.h"

#include "dispatch/names.h"
#include "tensor/context.h"

vc_exit vc_cannot_run_for(vc_ctx *c) { return vc_cannot_run("%s", vc_take_error(c).message); }

static vc_ctx *unless_failed(vc_ctx *c) {
  if (!vc_failed(c))
    return c;
  vc_cannot_run_for(c);
  vc_close_context(c);
  return NULL;
}

vc_ctx *vc_open_context(const vc_words *plugins) {
  vc_ctx *c = vc_ctx_create();
  if (!c) {
    vc_cannot_run("out of memory");
    return NULL;
  }
  int saved_output = vc_divert_output();
  for (int i = 0; i < plugins->count; i++)
    vc_load_plugin(c, plugins->items[i]);
  vc_restore_output(saved_output);
  return unless_failed(c);
}

void vc_close_context(vc_ctx *c) {
  int saved_output = vc_divert_output();
  vc_ctx_destroy(c);
  vc_restore_output(saved_output);
}

void vc_require_match(vc_ctx *c, const char *pattern, bool with_foreign) {
  int count = with_foreign ? vc_count_with_foreign(c->registry) : c->registry->count;
  for (int i = 0; i < count; i++)
    if (vc_entry_matches(vc_entry_at(c->registry, i), pattern))
      return;
  vc_fail_unknown_op(c, pattern, with_foreign);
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
    vc_fail(c, VC_ERROR_ARGUMENT,
            "--without-rule: '%.200s' has no rule to take away; see `vmapcheck coverage`", pattern);
}

vc_ctx *vc_open_library(const vc_library_settings *library) {
  vc_ctx *c = vc_open_context(&library->plugins);
  for (int i = 0; c && i < library->without_rules.count; i++)
    withhold_rules(c, library->without_rules.items[i]);
  return c ? unless_failed(c) : NULL;
}
