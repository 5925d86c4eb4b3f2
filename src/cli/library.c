#include "cli/library.h"

#include <stdlib.h>

#include "dispatch/names.h"
#include "tensor/context.h"

vc_exit vc_cannot_run_for(vc_ctx *c) { return vc_cannot_run("%s", vc_take_error(c).message); }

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
  if (!vc_failed(c))
    return c;
  vc_cannot_run_for(c);
  vc_close_context(c);
  return NULL;
}

void vc_close_context(vc_ctx *c) {
  int saved_output = vc_divert_output();
  vc_ctx_destroy(c);
  vc_restore_output(saved_output);
}

static bool matches_any(const vc_entry *entry, char *const *patterns, int pattern_count) {
  for (int i = 0; i < pattern_count; i++)
    if (vc_entry_matches(entry, patterns[i]))
      return true;
  return pattern_count == 0;
}

static void require_match(vc_ctx *c, const char *pattern) {
  for (int i = 0; i < c->registry->count; i++)
    if (vc_entry_matches(c->registry->entries[i], pattern))
      return;
  vc_fail_unknown_op(c, pattern);
}

bool vc_select_ops(vc_selection *selection, const vc_words *plugins, char *const *patterns,
                   int pattern_count) {
  *selection = (vc_selection){0};
  vc_ctx *c = vc_open_context(plugins);
  if (!c)
    return false;
  vc_op_host_open(&selection->host, c);
  for (int i = 0; i < pattern_count; i++)
    require_match(c, patterns[i]);
  selection->subjects = calloc((size_t)c->registry->count, sizeof *selection->subjects);
  if (!selection->subjects)
    vc_fail_out_of_memory(c);
  for (int i = 0; i < c->registry->count && !vc_failed(c); i++) {
    vc_entry *entry = c->registry->entries[i];
    vc_error error;
    if (matches_any(entry, patterns, pattern_count) &&
        !vc_op_subject_init(&selection->subjects[selection->count++], &selection->host, entry,
                            &error))
      vc_fail_with(c, &error);
  }
  if (!vc_failed(c))
    return true;
  vc_cannot_run_for(c);
  return false;
}

void vc_close_selection(vc_selection *selection) {
  if (selection->host.c)
    vc_op_host_close(&selection->host);
  vc_close_context(selection->host.c);
  free(selection->subjects);
}
