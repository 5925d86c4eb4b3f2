#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/json.h"
#include "cli/files.h"
#include "cli/library.h"
#include "dispatch/schema/print.h"
#include "tensor/context.h"
#include "tools/schemas/report.h"

typedef struct {
  vc_library_settings library;
  const char *old_path;
  const char *new_path;
  const char *allow_path;
  const char *today;
  bool suggest;
  bool json;
} settings;

static int by_text(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* The registry's schemas, printed and sorted, and then NULL. */
static const char **list_schemas(const vc_library_settings *library) {
  vc_ctx *c = vc_open_library(library);
  const char **lines = vc_lasting(c->registry->count + 1, sizeof *lines);
  for (int i = 0; i < c->registry->count; i++) {
    const char *source = c->registry->entries[i]->op.schema;
    vc_schema schema;
    vc_error error;
    vc_require(vc_schema_parse(source, &c->scratch, &schema, &error), &error);
    lines[i] = vc_schema_print(&schema, source, &c->scratch);
    vc_require_memory(lines[i]);
  }
  qsort(lines, (size_t)c->registry->count, sizeof *lines, by_text);
  return lines;
}

static vc_exit dump(const settings *s) {
  if (s->old_path || s->new_path || s->allow_path || s->today || s->suggest)
    vc_cannot_run("schemas dump takes only --plugin and --json");
  json_t *lines = s->json ? json_array() : NULL;
  for (const char **line = list_schemas(&s->library); *line; line++) {
    if (s->json)
      lines = vc_json_append(lines, vc_json_text(*line));
    else
      puts(*line);
  }
  if (s->json)
    vc_answer_in_json(json_pack("{so}", "schemas", lines));
  return VC_EXIT_OK;
}

static void print_bad_line(const vc_text_file *file, const char *cause) {
  vc_complain(vc_spell("%s:%d: %s", file->name, file->line_number, cause).text);
}

static bool is_input(const char *path) { return path && strcmp(path, "-") == 0; }

static void free_check(void *check) { vc_schema_check_free(check); }

static vc_exit compare(const settings *s, vc_date today) {
  const char **registered = s->new_path ? (const char *[]){NULL} : list_schemas(&s->library);
  vc_text_file *older = vc_read_input(s->old_path ? s->old_path : "schemas.txt");
  vc_text_file *allowed = s->allow_path ? vc_read_input(s->allow_path) : NULL;
  vc_text_file *newer = s->new_path ? vc_read_input(s->new_path) : NULL;
  vc_schema_check *check = vc_lasting_object(sizeof *check, free_check);
  check->on_bad_line = print_bad_line;
  vc_error error;
  if (allowed)
    vc_require(vc_parse_allow_list(&check->allow_list, allowed->name, allowed->text, today, &error),
               &error);
  vc_require(!newer || vc_add_new_schemas(check, newer, &error), &error);
  for (; *registered; registered++)
    vc_require(vc_add_new_schema(check, *registered, &error), &error);
  vc_require(vc_check_old_schemas(check, older, &error), &error);
  if (check->bad_lines > 0)
    return VC_EXIT_CANNOT_RUN;
  if (s->json)
    vc_answer_in_json(vc_schema_check_json(check));
  else if (s->suggest)
    vc_suggest_allowances(stdout, check, today);
  else
    vc_show_schema_check(VC_TERMINAL(stdout), check);
  return check->broken > 0 ? VC_EXIT_FOUND : VC_EXIT_OK;
}

static vc_exit check_schemas(const settings *s) {
  if (s->new_path && s->library.plugins.count > 0)
    vc_cannot_run("give --new-schemas or --plugin, not both");
  if (s->suggest && s->json)
    vc_cannot_run("give --suggest-allow or --json, not both");
  if (is_input(s->old_path) + is_input(s->new_path) + is_input(s->allow_path) > 1)
    vc_cannot_run("only one file can be standard input");
  vc_date today = vc_today();
  if (s->today && !vc_parse_date(s->today, &today))
    vc_cannot_run("--today takes a date such as 2027-03-01, not '%s'", s->today);
  return compare(s, today);
}

static vc_exit run(vc_invocation *invocation) {
  settings s = {0};
  const vc_option options[] = {
      VC_PLUGIN_OPTION(&s.library.plugins),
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
  vc_parse_options(invocation, options, VC_LENGTH(options));
  const char *action = invocation->argument_count == 1 ? invocation->arguments[0] : "";
  bool dumps = strcmp(action, "dump") == 0;
  if (!dumps && strcmp(action, "check") != 0)
    vc_cannot_run("schemas takes `dump` or `check`, and files only through options; see "
                  "`vmapcheck schemas --help`");
  return dumps ? dump(&s) : check_schemas(&s);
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
