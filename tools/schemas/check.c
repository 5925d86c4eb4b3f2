/* No tree is kept. Nearly every old line is also a new one, byte for byte, and needs neither a
 * parse nor a comparison; the candidates for the few others are parsed again. */
#include "tools/schemas/check.h"

#include "base/error.h"
#include "base/quoted.h"
#include "dispatch/schema/print.h"

/* A break lists every new schema of its name, so a report grows with the square of this. */
enum { MOST_OVERLOADS = 512 };

typedef enum { OLD, NEW, SIDES } side;

typedef struct overload {
  const char *line;
  vc_substring name; /* the part after the dot */
  const struct overload *previous;
} overload;

typedef struct vc_overloads {
  const overload *last[SIDES];
  int count[SIDES];
} vc_overloads;

/* NULL if memory is short. */
static vc_overloads *overloads_of(vc_schema_check *check, const vc_schema *named) {
  vc_substring space = named->space, name = named->name;
  int prefix = space.length > 0 ? space.length + (int)strlen("::") : 0;
  vc_substring key = {name.start - prefix, prefix + name.length};
  if (prefix > 0 && key.start != space.start) /* There are spaces around the colons. */
    key.start = vc_arena_format(&check->arena, "%.*s::%.*s", space.length, space.start, name.length,
                                name.start);
  vc_symbol *op = key.start ? vc_symbol_for(&check->ops, key) : NULL;
  if (op && !op->object)
    op->object = vc_arena_zeroed(&check->arena, sizeof(vc_overloads));
  return op ? op->object : NULL;
}

/* `named` has at least the line's name. Gives all the lines of its op, or NULL after an error. */
static const vc_overloads *index_line(vc_schema_check *check, side to, const char *line,
                                      const vc_schema *named, vc_error *error) {
  overload *added = vc_arena_alloc(&check->arena, sizeof *added);
  vc_overloads *op = added ? overloads_of(check, named) : NULL;
  if (op && ++op->count[to] <= MOST_OVERLOADS) {
    *added = (overload){line, named->overload, op->last[to]};
    op->last[to] = added;
    return op;
  }
  if (op)
    vc_error_set(error, VC_ERROR_RESOURCE, "%.*s has more than the limit of %d schemas",
                 (int)strcspn(line, ".("), line, MOST_OVERLOADS);
  else
    vc_error_out_of_memory(error);
  return NULL;
}

static void cut_comment(char *line) {
  const char *at = strchr(line, '#') ? strpbrk(line, "#'\"") : NULL;
  while (at && *at != '#') {
    at = vc_quoted_end(at, false);
    at = at ? strpbrk(at, "#'\"") : NULL;
  }
  while (at && at > line && (at[-1] == ' ' || at[-1] == '\t'))
    at--;
  if (at)
    line[at - line] = '\0';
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
  check->on_bad_line(file, error.message);
  check->bad_lines++;
  return false;
}

bool vc_add_new_schema(vc_schema_check *check, const char *line, vc_error *error) {
  vc_schema named;
  return vc_schema_parse_name(line, &named, error) && index_line(check, NEW, line, &named, error);
}

bool vc_add_new_schemas(vc_schema_check *check, vc_text_file *file, vc_error *error) {
  for (const char *line; (line = next_schema(file));) {
    vc_arena_mark mark = check->arena.top;
    vc_schema schema;
    bool parsed = parse_line(check, file, line, &schema);
    vc_arena_rewind(&check->arena, mark);
    if (parsed && !vc_add_new_schema(check, line, error))
      return vc_line_error(file, error, "%s", error->message);
  }
  return true;
}

static bool is_unchanged(const vc_overloads *op, const char *line) {
  for (const overload *entry = op->last[NEW]; entry; entry = entry->previous)
    if (strcmp(entry->line, line) == 0)
      return true;
  return false;
}

/* The index has the last line first, so this restores the order of the file. */
static void prepend(vc_schema_candidate **first, vc_schema_candidate *candidate) {
  while (!candidate->same_overload && *first && (*first)->same_overload)
    first = &(*first)->next;
  candidate->next = *first;
  *first = candidate;
}

/* Stops at the first that is compatible. False if memory is short. */
static bool try_candidates(vc_schema_check *check, const vc_schema *older, const vc_overloads *op,
                           vc_schema_candidate **failed, bool *compatible) {
  for (const overload *entry = op->last[NEW]; entry && !*compatible; entry = entry->previous) {
    vc_schema newer = {.overload = entry->name};
    vc_error error;
    vc_schema_candidate *candidate = vc_arena_alloc(&check->arena, sizeof *candidate);
    if (!candidate)
      return false;
    candidate->line = entry->line;
    candidate->same_overload = vc_substrings_equal(older->overload, entry->name);
    if ((candidate->same_overload &&
         !vc_schema_parse(entry->line, &check->arena, &newer, &error)) ||
        !vc_schema_compare(older, &newer, &check->arena, &candidate->reasons))
      return false;
    *compatible = !candidate->reasons;
    prepend(failed, candidate);
  }
  return true;
}

/* False if memory is short. */
static bool spell_schema(const vc_schema *schema, const char *line, vc_arena *arena,
                         vc_schema_text *text) {
  const char *printed = vc_schema_print(schema, line, arena);
  if (!printed)
    return false;
  *text = (vc_schema_text){.name = vc_arena_string(arena, printed, strcspn(printed, ".(")),
                           .full_name = vc_arena_string(arena, printed, strcspn(printed, "(")),
                           .line = line,
                           .printed = printed};
  return text->name && text->full_name;
}

/* `found` stays NULL if the line is bad, or has a compatible schema. */
static bool check_changed_line(vc_schema_check *check, const vc_text_file *file, const char *line,
                               const vc_overloads *op, vc_break **found, vc_error *error) {
  static const vc_reason op_is_gone = {"the op is gone", NULL};
  static const vc_reason overload_is_gone = {"the overload is gone", NULL};
  vc_arena_mark mark = check->arena.top;
  vc_schema older;
  vc_schema_candidate *candidates = NULL;
  bool compatible = false;
  bool parsed = parse_line(check, file, line, &older);
  if (parsed && !try_candidates(check, &older, op, &candidates, &compatible))
    return vc_error_out_of_memory(error);
  if (!parsed || compatible) {
    vc_arena_rewind(&check->arena, mark);
    return true;
  }
  vc_schema_text text;
  *found = vc_arena_alloc(&check->arena, sizeof **found);
  if (!*found || !spell_schema(&older, line, &check->arena, &text))
    return vc_error_out_of_memory(error);
  **found = (vc_break){.text = text,
                       .op = op,
                       .overload = older.overload,
                       .line_number = file->line_number,
                       .candidates = candidates,
                       .gone = !candidates                 ? &op_is_gone
                               : candidates->same_overload ? NULL
                                                           : &overload_is_gone};
  return vc_find_excuse(&check->allow_list, &text, &(*found)->excuse, error);
}

static bool check_line(vc_schema_check *check, const vc_text_file *file, const char *line,
                       vc_break **found, vc_error *error) {
  vc_schema named;
  if (!vc_schema_parse_name(line, &named, error)) {
    parse_line(check, file, line, &named); /* to report it */
    return true;
  }
  const vc_overloads *op = index_line(check, OLD, line, &named, error);
  if (!op)
    return vc_line_error(file, error, "%s", error->message);
  return is_unchanged(op, line) || check_changed_line(check, file, line, op, found, error);
}

bool vc_check_old_schemas(vc_schema_check *check, vc_text_file *file, vc_error *error) {
  check->old_name = file->name;
  const vc_break **link = &check->breaks;
  for (const char *line; (line = next_schema(file));) {
    const vc_allowance *skip = NULL;
    vc_break *found = NULL;
    if (!vc_find_dont_parse(&check->allow_list, line, &skip, error) ||
        (!skip && !check_line(check, file, line, &found, error)))
      return false;
    ++*(skip ? &check->skipped : &check->checked);
    if (found) {
      ++*(found->excuse ? &check->excused : &check->broken);
      *link = found;
      link = &found->next;
    }
  }
  if (check->checked > 0)
    return true;
  return vc_error_set(
      error, VC_ERROR_ARGUMENT,
      check->skipped > 0
          ? "nothing was checked: dont_parse skips every line of %s"
          : "%s is empty: it has no schemas to check; `vmapcheck schemas dump` prints them",
      file->name);
}

bool vc_break_has_namesake(const vc_break *found) {
  for (const overload *entry = found->op->last[OLD]; entry; entry = entry->previous)
    if (vc_substrings_equal(entry->name, found->overload) &&
        strcmp(entry->line, found->text.line) != 0)
      return true;
  return false;
}

void vc_schema_check_free(vc_schema_check *check) {
  vc_symbols_free(&check->ops);
  vc_allow_list_free(&check->allow_list);
  vc_arena_free(&check->arena);
}
