/* From the arguments of an entry to the values that a caller wants. */
#include <inttypes.h>
#include <string.h>

#include "base/entries.h"

bool vc_bind_entry(const vc_entries *entries, const vc_literal *entry,
                   const vc_parameters *parameters, const vc_literal **arguments, vc_error *error) {
  for (int i = 0; i < parameters->count; i++)
    arguments[i] = NULL;
  int position = 0;
  bool has_keys = false;
  for (const vc_literal *item = entry->items; item; item = item->next) {
    if (!item->key && has_keys)
      return vc_entries_error(entries, item, error,
                              "an argument without a name follows a named one");
    if (!item->key && position == parameters->positional)
      return vc_entries_error(entries, item, error, "only %d argument%s may go without a name",
                              position, vc_plural(position));
    has_keys = item->key;
    int place = item->key ? 0 : position++;
    while (item->key && place < parameters->count &&
           strcmp(parameters->names[place], item->key) != 0)
      place++;
    if (place == parameters->count)
      return vc_entries_error(entries, item, error, "unknown argument '%.80s'; there are %s",
                              item->key, vc_spell_list(parameters->names, parameters->count).text);
    if (arguments[place])
      return vc_entries_error(entries, item, error, "%s is given twice", parameters->names[place]);
    arguments[place] = item;
  }
  for (int i = 0; i < parameters->count; i++) {
    if (arguments[i] && arguments[i]->kind == VC_LITERAL_NONE)
      arguments[i] = NULL;
    if (!arguments[i] && i < parameters->required)
      return vc_entries_error(entries, entry, error, "the entry lacks its %s",
                              parameters->names[i]);
  }
  return true;
}

bool vc_string_argument(const vc_entries *entries, const vc_literal *argument, const char *what,
                        const char **text, vc_error *error) {
  if (argument && argument->kind != VC_LITERAL_TEXT)
    return vc_entries_error(entries, argument, error, "%s must be a string, in quotes", what);
  if (argument)
    *text = argument->text.start;
  return true;
}

static bool read_date_call(const vc_entries *entries, const vc_literal *call, vc_date *date,
                           vc_error *error) {
  enum { YEAR, MONTH, DAY, COUNT };
  static const char *const names[COUNT] = {"year", "month", "day"};
  const vc_literal *parts[COUNT];
  if (!vc_bind_entry(entries, call, &(vc_parameters){names, COUNT, COUNT, COUNT}, parts, error))
    return false;
  for (int i = 0; i < COUNT; i++)
    if (!parts[i] || parts[i]->kind != VC_LITERAL_INT)
      return vc_entries_error(entries, call, error, "the %s must be an integer", names[i]);
  vc_phrase day = vc_spell("%04" PRId64 "-%02" PRId64 "-%02" PRId64, parts[YEAR]->integer,
                           parts[MONTH]->integer, parts[DAY]->integer);
  return vc_parse_date(day.text, date) ||
         vc_entries_error(entries, call, error, "there is no date %s", day.text);
}

bool vc_date_argument(const vc_entries *entries, const vc_literal *argument, vc_date *date,
                      vc_error *error) {
  if (!argument)
    return true;
  if (argument->kind == VC_LITERAL_CALL &&
      (vc_substring_is(argument->text, "datetime.date") || vc_substring_is(argument->text, "date")))
    return read_date_call(entries, argument, date, error);
  if (argument->kind != VC_LITERAL_TEXT)
    return vc_entries_error(entries, argument, error,
                            "a date is written '2027-03-01' or datetime.date(2027, 3, 1)");
  return vc_parse_date(argument->text.start, date) ||
         vc_entries_error(entries, argument, error,
                          "there is no date '%.40s'; the form is YYYY-MM-DD", argument->text.start);
}
