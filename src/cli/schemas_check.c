/* No tree is kept. Nearly every old line is also a new one, byte for byte, and needs neither a
 * parse nor a comparison; the candidates for the few others are parsed again. */
#include "cli/schemas_check.h"

#include "base/error.h"
#include "cli/command.h"
#include "schema/print.h"

struct vc_new_schema {
  const char *line;
  vc_substring space;
  vc_substring name;
  vc_new_schema *next;
};

static vc_new_schema **bucket_of(vc_schema_check *check, const vc_schema *schema) {
  uint32_t hash = (uint32_t)schema->space.length;
  for (int i = 0; i < schema->name.length; i++)
    hash = hash * 31 + (unsigned char)schema->name.start[i];
  return &check->buckets[hash % VC_SCHEMA_BUCKETS];
}

static void cut_comment(char *line) {
  if (!strchr(line, '#'))
    return;
  char quote = 0;
  for (char *at = line; *at; at++) {
    if (quote && *at == '\\' && at[1]) {
      at++;
    } else if (*at == quote) {
      quote = 0;
    } else if (!quote && (*at == '"' || *at == '\'')) {
      quote = *at;
    } else if (!quote && *at == '#') {
      while (at > line && (at[-1] == ' ' || at[-1] == '\t'))
        at--;
      *at = '\0';
      return;
    }
  }
}

static const char *next_schema(vc_text_file *file) {
  for (char *line; (line = vc_next_line(file));) {
    cut_comment(line);
    if (*line)
      return line;
  }
  return NULL;
}

/* Parses the line last read, and reports it if it is bad. */
static bool parse_line(vc_schema_check *check, const vc_text_file *file, const char *line,
                       vc_schema *schema) {
  /* Columns count the indentation. */
  while (line > file->text && (line[-1] == ' ' || line[-1] == '\t'))
    line--;
  vc_error error;
  if (strlen(line) > VC_SCHEMA_MOST_BYTES)
    vc_error_set(&error, VC_ERROR_ARGUMENT,
                 "column %d: the line is longer than the limit of %d bytes",
                 VC_SCHEMA_MOST_BYTES + 1, VC_SCHEMA_MOST_BYTES);
  else if (vc_schema_parse(line, &check->arena, schema, &error))
    return true;
  vc_cannot_run("%s:%d: %s", file->name, file->line_number, error.message);
  check->bad_lines++;
  return false;
}

static bool add_named(vc_schema_check *check, const char *line, const vc_schema *schema,
                      vc_error *error) {
  vc_new_schema *added = vc_arena_alloc(&check->arena, sizeof *added);
  if (!added)
    return vc_error_out_of_memory(error);
  vc_new_schema **bucket = bucket_of(check, schema);
  *added = (vc_new_schema){line, schema->space, schema->name, *bucket};
  *bucket = added;
  return true;
}

bool vc_add_new_schema(vc_schema_check *check, const char *line, vc_error *error) {
  vc_schema schema;
  return vc_schema_parse_name(line, &schema, error) && add_named(check, line, &schema, error);
}

bool vc_add_new_schemas(vc_schema_check *check, vc_text_file *file, vc_error *error) {
  for (const char *line; (line = next_schema(file));) {
    vc_arena_mark mark = check->arena.top;
    vc_schema schema;
    bool parsed = parse_line(check, file, line, &schema);
    vc_arena_rewind(&check->arena, mark);
    if (parsed && !add_named(check, line, &schema, error))
      return false;
  }
  return true;
}

static bool is_unchanged(vc_schema_check *check, const char *line) {
  vc_schema schema;
  vc_error ignored;
  if (!vc_schema_parse_name(line, &schema, &ignored))
    return false;
  for (const vc_new_schema *entry = *bucket_of(check, &schema); entry; entry = entry->next)
    if (strcmp(entry->line, line) == 0)
      return true;
  return false;
}

/* A bucket has the last line first, so this restores the order of the file. */
static void prepend(vc_candidate **first, vc_candidate *candidate) {
  while (!candidate->same_overload && *first && (*first)->same_overload)
    first = &(*first)->next;
  candidate->next = *first;
  *first = candidate;
}

/* Stops at the first that is compatible. False if memory is short. */
static bool try_candidates(vc_schema_check *check, const vc_schema *older, vc_candidate **failed,
                           bool *compatible) {
  for (const vc_new_schema *entry = *bucket_of(check, older); entry && !*compatible;
       entry = entry->next) {
    if (!vc_substrings_equal(entry->name, older->name) ||
        !vc_substrings_equal(entry->space, older->space))
      continue;
    vc_schema newer;
    vc_error error;
    vc_candidate *candidate = vc_arena_alloc(&check->arena, sizeof *candidate);
    if (!candidate || !vc_schema_parse_name(entry->line, &newer, &error))
      return false;
    candidate->line = entry->line;
    candidate->same_overload = vc_substrings_equal(older->overload, newer.overload);
    if ((candidate->same_overload &&
         !vc_schema_parse(entry->line, &check->arena, &newer, &error)) ||
        !vc_schema_compare(older, &newer, &check->arena, &candidate->reasons))
      return false;
    *compatible = !candidate->reasons;
    prepend(failed, candidate);
  }
  return true;
}

/* NULL if memory is short. */
static vc_break *new_break(vc_arena *arena, const vc_schema *older, const char *line,
                           const vc_candidate *candidates) {
  static const vc_reason op_is_gone = {"the op is gone", NULL};
  static const vc_reason overload_is_gone = {"the overload is gone", NULL};
  size_t capacity = strlen(line) + 1;
  char *name = vc_arena_alloc(arena, capacity);
  const char *printed = vc_schema_print(older, line, arena);
  vc_break *found = vc_arena_alloc(arena, sizeof *found);
  if (!name || !printed || !found)
    return NULL;
  vc_writer writer = vc_writer_over(name, capacity);
  vc_put_op_name(&writer, older);
  *found = (vc_break){{name, line, printed}, older->overload, .candidates = candidates};
  if (!candidates || !candidates->same_overload)
    found->gone = candidates ? &overload_is_gone : &op_is_gone;
  return found;
}

/* `found` stays NULL if the line is bad, or has a compatible schema. */
static bool check_line(vc_schema_check *check, const vc_text_file *file, const char *line,
                       vc_break **found, vc_error *error) {
  vc_arena_mark mark = check->arena.top;
  vc_schema older;
  vc_candidate *candidates = NULL;
  bool compatible = false;
  bool parsed = parse_line(check, file, line, &older);
  if (parsed && !try_candidates(check, &older, &candidates, &compatible))
    return vc_error_out_of_memory(error);
  if (!parsed || compatible) {
    vc_arena_rewind(&check->arena, mark);
    return true;
  }
  *found = new_break(&check->arena, &older, line, candidates);
  if (!*found)
    return vc_error_out_of_memory(error);
  (*found)->line_number = file->line_number;
  return vc_find_excuse(&check->allow_list, &(*found)->text, &(*found)->excuse, error);
}

bool vc_check_old_schemas(vc_schema_check *check, vc_text_file *file, vc_error *error) {
  check->old_name = file->name;
  const vc_break **link = &check->breaks;
  for (const char *line; (line = next_schema(file));) {
    const vc_allowance *skip = NULL;
    vc_break *found = NULL;
    if (!vc_find_dont_parse(&check->allow_list, line, &skip, error) ||
        (!skip && !is_unchanged(check, line) && !check_line(check, file, line, &found, error)))
      return false;
    ++*(skip ? &check->skipped : &check->checked);
    if (found) {
      ++*(found->excuse ? &check->excused : &check->broken);
      *link = found;
      link = &found->next;
    }
  }
  return check->checked + check->skipped > 0 ||
         vc_error_set(
             error, VC_ERROR_ARGUMENT,
             "%s is empty: it has no schemas to check; `vmapcheck schemas dump` prints them",
             file->name);
}

void vc_schema_check_free(vc_schema_check *check) {
  vc_allow_list_free(&check->allow_list);
  vc_arena_free(&check->arena);
}
