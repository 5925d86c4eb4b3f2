#include "tools/schemas/allow_list.h"

#include <string.h>

#include "base/error.h"

enum { PATTERN, UNTIL, ARGS, MOST_PARAMETERS = 4 };

static const vc_parameters allow_form = {
    (const char *const[]){"pattern", "until", "args", "reason"}, 4, 1, 4};
static const vc_parameters dont_parse_form = {(const char *const[]){"pattern", "until", "reason"},
                                              3, 1, 3};
/* The last item tells PyTorch that the op is outside its core set, and means nothing here. */
static const vc_parameters pasted_form = {
    (const char *const[]){"pattern", "until", "args", "not_core"}, 4, 2, 4};

/* Leaves the results as they are if the argument is NULL. */
static bool read_pattern(const vc_entries *entries, const vc_literal *argument, const char **source,
                         vc_pattern **pattern, vc_error *error) {
  if (!argument)
    return true;
  if (!vc_string_argument(entries, argument, "a pattern", source, error))
    return false;
  *pattern = vc_pattern_compile(*source, error);
  return *pattern || vc_entries_error(entries, argument, error, "%s", error->message);
}

static bool read_allowance(const vc_entries *entries, const vc_parameters *form,
                           vc_allowance *allowance, vc_error *error) {
  const vc_literal *given[MOST_PARAMETERS] = {0};
  const char *arguments_source = NULL;
  return vc_bind_entry(entries, &allowance->entry->value, form, given, error) &&
         read_pattern(entries, given[PATTERN], &allowance->source, &allowance->pattern, error) &&
         vc_date_argument(entries, given[UNTIL], &allowance->until, error) &&
         read_pattern(entries, form == &dont_parse_form ? NULL : given[ARGS], &arguments_source,
                      &allowance->arguments, error) &&
         vc_string_argument(entries, form == &pasted_form ? NULL : given[form->count - 1],
                            "the reason", &allowance->reason, error);
}

/* NULL for what is no entry of this list. */
static const vc_parameters *form_of(const vc_term *term) {
  if (term->kind != VC_TERM_ENTRY)
    return NULL;
  if (term->value.kind == VC_LITERAL_LIST)
    return &pasted_form;
  if (vc_substring_is(term->value.text, "allow"))
    return &allow_form;
  return vc_substring_is(term->value.text, "dont_parse") ? &dont_parse_form : NULL;
}

bool vc_parse_allow_list(vc_allow_list *list, const char *name, const char *text, vc_date today,
                         vc_error *error) {
  *list = (vc_allow_list){0};
  if (!vc_parse_entries(&list->entries, name, text, error))
    return false;
  vc_allowance **excuse_link = &list->excuses;
  vc_allowance **skip_link = &list->skips;
  bool in_skip_list = false;
  for (const vc_term *term = list->entries.first; term; term = term->next) {
    bool is_bracket = term->kind == VC_TERM_LIST || term->kind == VC_TERM_LIST_END;
    if (is_bracket)
      in_skip_list = vc_substring_is(term->value.text, "dont_parse_list");
    if (is_bracket || term->kind == VC_TERM_COMMENT)
      continue;
    const vc_parameters *form = form_of(term);
    if (!form)
      return vc_entries_error(&list->entries, &term->value, error,
                              "expected allow(...), dont_parse(...) or (pattern, date), found '%s'",
                              term->value.text.start);
    vc_allowance *allowance = vc_arena_alloc(&list->entries.arena, sizeof *allowance);
    if (!allowance)
      return vc_error_out_of_memory(error);
    *allowance =
        (vc_allowance){.entry = term, .until = VC_NEVER, .is_pasted = form == &pasted_form};
    bool skips = form == &dont_parse_form || (form == &pasted_form && in_skip_list);
    vc_allowance ***link = skips ? &skip_link : &excuse_link;
    **link = allowance;
    *link = &allowance->next;
    if (!read_allowance(&list->entries, form, allowance, error))
      return false;
    allowance->expired = allowance->until < today;
  }
  return true;
}

static void free_patterns(const vc_allowance *allowance) {
  for (; allowance; allowance = allowance->next) {
    vc_pattern_free(allowance->pattern);
    vc_pattern_free(allowance->arguments);
  }
}

void vc_allow_list_free(vc_allow_list *list) {
  free_patterns(list->excuses);
  free_patterns(list->skips);
  vc_entries_free(&list->entries);
}

/* Notes the commonest reason why an entry goes unused: it was written as `name.overload`. */
static bool try_full_name(vc_allowance *allowance, const vc_schema_text *schema, vc_error *error) {
  return allowance->names_overload || !schema->full_name || !strchr(allowance->source, '.') ||
         vc_pattern_search(allowance->pattern, schema->full_name, &allowance->names_overload,
                           error);
}

static bool search_whole(vc_pattern *pattern, const vc_schema_text *schema, bool *found,
                         vc_error *error) {
  return vc_pattern_search(pattern, schema->line, found, error) &&
         (*found || vc_pattern_search(pattern, schema->printed, found, error));
}

static bool matches(vc_allowance *allowance, const vc_schema_text *schema, bool *found,
                    vc_error *error) {
  if (!vc_pattern_search(allowance->pattern, schema->name, found, error))
    return false;
  if (!*found && allowance->is_pasted && schema->full_name &&
      !search_whole(allowance->pattern, schema, found, error))
    return false;
  if (!*found)
    return try_full_name(allowance, schema, error);
  return !allowance->arguments || search_whole(allowance->arguments, schema, found, error);
}

static bool find(const vc_entries *entries, vc_allowance *allowance, const vc_schema_text *schema,
                 const vc_allowance **first, vc_error *error) {
  for (*first = NULL; allowance; allowance = allowance->next) {
    bool found = false;
    if (!allowance->expired && !matches(allowance, schema, &found, error))
      return vc_entries_error(entries, &allowance->entry->value, error, "%s", error->message);
    allowance->used |= found;
    if (found && !*first)
      *first = allowance;
  }
  return true;
}

bool vc_find_excuse(vc_allow_list *list, const vc_schema_text *schema, const vc_allowance **first,
                    vc_error *error) {
  return find(&list->entries, list->excuses, schema, first, error);
}

bool vc_find_dont_parse(vc_allow_list *list, const char *line, const vc_allowance **first,
                        vc_error *error) {
  return find(&list->entries, list->skips, &(vc_schema_text){line, NULL, line, line}, first, error);
}
