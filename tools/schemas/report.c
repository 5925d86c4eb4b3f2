#include "tools/schemas/report.h"

#include "base/common.h"
#include "base/json.h"
#include "base/quoted.h"

enum { SUGGESTED_DAYS = 30 };

static void show_reasons(const vc_terminal *terminal, const char *indent, const vc_reason *reason) {
  for (; reason; reason = reason->next)
    vc_show(terminal, VC_PLAIN, "%s%s\n", indent, reason->text);
}

static void show_break(const vc_terminal *terminal, const char *file, const vc_break *found) {
  vc_show(terminal, VC_RED, "BROKEN ");
  vc_show(terminal, VC_PLAIN, "%s:%d: ", file, found->line_number);
  vc_show(terminal, VC_BOLD, "%s\n", found->text.line);
  show_reasons(terminal, "  ", found->gone);
  for (const vc_schema_candidate *candidate = found->candidates; candidate;
       candidate = candidate->next) {
    vc_show(terminal, VC_DIM, "  candidate ");
    vc_show(terminal, candidate->same_overload ? VC_PLAIN : VC_DIM, "%s\n", candidate->line);
    show_reasons(terminal, "    ", candidate->reasons);
  }
}

static void show_stale(const vc_terminal *terminal, const char *file, const vc_allowance *entry) {
  for (; entry; entry = entry->next) {
    if (entry->used)
      continue;
    vc_show(terminal, VC_YELLOW, entry->expired ? "expired " : "unused ");
    vc_show(terminal, VC_PLAIN, "%s:%d: '%s'", file, entry->entry->line, entry->source);
    if (entry->expired)
      vc_show(terminal, VC_PLAIN, ", which held until %s", vc_spell_date(entry->until).text);
    else if (entry->names_overload)
      vc_show(terminal, VC_PLAIN, "; a pattern does not see the overload, so put that in args");
    vc_end_line(terminal);
  }
}

void vc_show_schema_check(const vc_terminal *terminal, const vc_schema_check *check) {
  const vc_allow_list *list = &check->allow_list;
  for (const vc_break *found = check->breaks; found; found = found->next)
    if (!found->excuse)
      show_break(terminal, check->old_name, found);
  show_stale(terminal, list->entries.name, list->excuses);
  show_stale(terminal, list->entries.name, list->skips);
  vc_show(terminal, check->broken ? VC_RED : VC_GREEN, "%s schema%s checked, %s broken",
          vc_spell_count(check->checked).text, vc_plural(check->checked),
          vc_spell_count(check->broken).text);
  if (check->excused > 0)
    vc_show(terminal, VC_PLAIN, ", %s allowed", vc_spell_count(check->excused).text);
  if (check->skipped > 0)
    vc_show(terminal, VC_PLAIN, ", %s not parsed", vc_spell_count(check->skipped).text);
  vc_end_line(terminal);
}

static json_t *append_reasons(json_t *array, const vc_reason *reason) {
  for (; reason; reason = reason->next)
    array = vc_json_append(array, vc_json_text(reason->text));
  return array;
}

static json_t *break_json(const vc_break *found) {
  json_t *reasons = append_reasons(json_array(), found->gone);
  json_t *candidates = json_array();
  for (const vc_schema_candidate *candidate = found->candidates; candidate;
       candidate = candidate->next) {
    if (candidate->same_overload)
      reasons = append_reasons(reasons, candidate->reasons);
    candidates = vc_json_append(
        candidates, json_pack("{so so}", "schema", vc_json_text(candidate->line), "reasons",
                              append_reasons(json_array(), candidate->reasons)));
  }
  return json_pack("{so si so so}", "schema", vc_json_text(found->text.line), "line",
                   found->line_number, "reasons", reasons, "candidates", candidates);
}

static json_t *allowance_json(const vc_allowance *entry) {
  return json_pack(
      "{si so so so}", "line", entry->entry->line, "pattern", vc_json_text(entry->source), "until",
      entry->until == VC_NEVER ? json_null() : json_string(vc_spell_date(entry->until).text),
      "reason", entry->reason ? vc_json_text(entry->reason) : json_null());
}

static json_t *stale_json(const vc_allow_list *list, bool expired) {
  const vc_allowance *const kinds[] = {list->excuses, list->skips};
  json_t *array = json_array();
  for (int i = 0; i < VC_LENGTH(kinds); i++)
    for (const vc_allowance *entry = kinds[i]; entry; entry = entry->next)
      if (!entry->used && entry->expired == expired)
        array = vc_json_append(array, allowance_json(entry));
  return array;
}

json_t *vc_schema_check_json(const vc_schema_check *check) {
  json_t *broken = json_array();
  json_t *allowed = json_array();
  for (const vc_break *found = check->breaks; found; found = found->next)
    if (found->excuse)
      allowed = vc_json_append(
          allowed, vc_json_set(break_json(found), "entry", allowance_json(found->excuse)));
    else
      broken = vc_json_append(broken, break_json(found));
  return json_pack("{si si so so so so}", "checked", check->checked, "not_parsed", check->skipped,
                   "broken", broken, "allowed", allowed, "expired",
                   stale_json(&check->allow_list, true), "unused",
                   stale_json(&check->allow_list, false));
}

/* A pattern that no other old schema matches, for use in a raw string. */
static void print_selector(FILE *stream, const vc_break *found) {
  static const char specials[] = "\\'.^$*+?()[]{}|";
  bool whole = vc_break_has_namesake(found);
  fputc('^', stream);
  for (const char *at = whole ? found->text.printed : found->text.full_name; *at; at++)
    fprintf(stream, "%s%c", strchr(specials, *at) ? "\\" : "", *at);
  fputs(whole ? "$" : "\\(", stream);
}

/* Names are words and colons, which a pattern takes as they are. */
void vc_suggest_allowances(FILE *stream, const vc_schema_check *check, vc_date today) {
  vc_phrase until = vc_spell_date(vc_days_after(today, SUGGESTED_DAYS));
  for (const vc_break *found = check->breaks; found; found = found->next) {
    if (found->excuse)
      continue;
    const vc_reason *reason = found->gone ? found->gone : found->candidates->reasons;
    fprintf(stream, "allow('^%s$', until='%s', args=r'", found->text.name, until.text);
    print_selector(stream, found);
    fputs("', reason=", stream);
    vc_write_quoted(stream, reason->text);
    fputs("),\n", stream);
  }
}
