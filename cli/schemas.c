#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/json.h"
#include "cli/library.h"
#include "dispatch/schema/print.h"
#include "tensor/context.h"
#include "tools/schemas/report.h"

typedef struct {
  vc_words plugins;
  const char *old_path;
  const char *new_path;
  const char *allow_path;
  const char *today;
  bool suggest;
  bool json;
} settings;

/* The registry's schemas, printed and sorted. */
typedef struct {
  const char **lines;
  int count;
  vc_arena arena;
} listing;

static int by_text(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool print_entries(const vc_registry *registry, listing *list) {
  list->lines = vc_arena_alloc(&list->arena, (size_t)registry->count * sizeof *list->lines);
  if (!list->lines)
    return false;
  for (; list->count < registry->count; list->count++) {
    const char *source = registry->entries[list->count]->op.schema;
    vc_schema schema;
    vc_error error;
    if (!vc_schema_parse(source, &list->arena, &schema, &error) ||
        !(list->lines[list->count] = vc_schema_print(&schema, source, &list->arena)))
      return false;
  }
  qsort(list->lines, (size_t)list->count, sizeof *list->lines, by_text);
  return true;
}

/* False, with the cause printed. */
static bool list_registry(const vc_words *plugins, listing *list) {
  vc_ctx *c = vc_open_context(plugins);
  if (!c)
    return false;
  bool listed = print_entries(c->registry, list);
  vc_close_context(c);
  if (!listed)
    vc_cannot_run("out of memory");
  return listed;
}

static vc_exit dump(const settings *s, listing *registry) {
  if (s->old_path || s->new_path || s->allow_path || s->today || s->suggest)
    return vc_cannot_run("schemas dump takes only --plugin and --json");
  if (!list_registry(&s->plugins, registry))
    return VC_EXIT_CANNOT_RUN;
  if (!s->json) {
    for (int i = 0; i < registry->count; i++)
      puts(registry->lines[i]);
    return VC_EXIT_OK;
  }
  json_t *lines = json_array();
  for (int i = 0; i < registry->count; i++)
    lines = vc_json_append(lines, vc_json_text(registry->lines[i]));
  return vc_answer_in_json(json_pack("{so}", "schemas", lines), VC_EXIT_OK);
}

/* All that a check's findings point into. */
typedef struct {
  vc_text_file older;
  vc_text_file newer;
  vc_text_file allowed;
  vc_schema_check check;
} workspace;

static bool read_and_check(const settings *s, vc_date today, const listing *registry, workspace *w,
                           vc_error *error) {
  if (!vc_text_file_read(&w->older, s->old_path ? s->old_path : "schemas.txt", error))
    return false;
  if (s->allow_path &&
      !(vc_text_file_read(&w->allowed, s->allow_path, error) &&
        vc_parse_allow_list(&w->check.allow_list, w->allowed.name, w->allowed.text, today, error)))
    return false;
  if (s->new_path && !(vc_text_file_read(&w->newer, s->new_path, error) &&
                       vc_add_new_schemas(&w->check, &w->newer, error)))
    return false;
  for (int i = 0; i < registry->count; i++)
    if (!vc_add_new_schema(&w->check, registry->lines[i], error))
      return false;
  return vc_check_old_schemas(&w->check, &w->older, error);
}

static vc_exit report(const settings *s, const vc_schema_check *check, vc_date today) {
  if (check->bad_lines > 0)
    return VC_EXIT_CANNOT_RUN;
  vc_exit status = check->broken > 0 ? VC_EXIT_FOUND : VC_EXIT_OK;
  if (s->json)
    return vc_answer_in_json(vc_schema_check_json(check), status);
  if (s->suggest) {
    vc_suggest_allowances(stdout, check, today);
  } else {
    vc_terminal terminal = vc_terminal_on(stdout);
    vc_show_schema_check(&terminal, check);
  }
  return status;
}

static void print_bad_line(const vc_text_file *file, const char *cause) {
  vc_cannot_run("%s:%d: %s", file->name, file->line_number, cause);
}

static bool is_input(const char *path) { return path && strcmp(path, "-") == 0; }

static vc_exit check(const settings *s, listing *registry) {
  if (s->new_path && s->plugins.count > 0)
    return vc_cannot_run("give --new-schemas or --plugin, not both");
  if (s->suggest && s->json)
    return vc_cannot_run("give --suggest-allow or --json, not both");
  if (is_input(s->old_path) + is_input(s->new_path) + is_input(s->allow_path) > 1)
    return vc_cannot_run("only one file can be standard input");
  vc_date today = vc_today();
  if (s->today && !vc_parse_date(s->today, &today))
    return vc_cannot_run("--today takes a date such as 2027-03-01, not '%s'", s->today);
  if (!s->new_path && !list_registry(&s->plugins, registry))
    return VC_EXIT_CANNOT_RUN;

  workspace w = {.check.on_bad_line = print_bad_line};
  vc_error error;
  vc_exit status = read_and_check(s, today, registry, &w, &error)
                       ? report(s, &w.check, today)
                       : vc_cannot_run("%s", error.message);
  vc_schema_check_free(&w.check);
  vc_text_file_free(&w.older);
  vc_text_file_free(&w.newer);
  vc_text_file_free(&w.allowed);
  return status;
}

static vc_exit run(vc_invocation *invocation) {
  settings s = {0};
  const vc_option options[] = {
      VC_PLUGIN_OPTION(&s.plugins),
      {"existing-schemas", "OLD", "for check: what callers rely on (default schemas.txt)",
       .text = &s.old_path},
      {"new-schemas", "NEW", "for check: hold them against this file, not the registry",
       .text = &s.new_path},
      {"allow", "FILE", "for check: the breaks to excuse, and the lines not to parse",
       .text = &s.allow_path},
      {"suggest-allow", NULL, "for check: print entries that excuse the current breaks",
       .flag = &s.suggest},
      {"today", "DATE", "for check: judge the entries' dates as on this day", .text = &s.today},
      VC_JSON_OPTION(&s.json),
  };
  if (!vc_parse_options(invocation, options, VC_LENGTH(options)))
    return invocation->status;
  const char *action = invocation->argument_count == 1 ? invocation->arguments[0] : "";
  bool dumps = strcmp(action, "dump") == 0;
  if (!dumps && strcmp(action, "check") != 0)
    return vc_cannot_run("schemas takes `dump` or `check`, and files only through options; see "
                         "`vmapcheck schemas --help`");
  listing registry = {0};
  vc_exit status = (dumps ? dump : check)(&s, &registry);
  vc_arena_free(&registry.arena);
  return status;
}

const vc_command vc_schemas_command = {
    .name = "schemas",
    .operands = "dump|check",
    .summary = "print signatures, or check them against older ones",
    .examples = "  vmapcheck schemas dump --plugin ./demo.so > schemas.txt\n"
                "  vmapcheck schemas check --plugin ./demo.so --allow allow.txt\n"
                "  vmapcheck schemas check --existing-schemas old.txt --new-schemas new.txt\n",
    .run = run,
};
