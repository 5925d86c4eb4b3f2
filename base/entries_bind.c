/* From terms to the values that a caller wants. */
#include <string.h>

#include "base/entries.h"
#include "base/text.h"

bool vc_term_error(const vc_entries *entries, const vc_term *term, vc_error *error,
                   const char *format, ...) {
  error->kind = VC_ERROR_ARGUMENT;
  vc_writer message = VC_WRITER(error->message);
  vc_put(&message, "%s:%d: ", entries->name, term->line);
  va_list values;
  va_start(values, format);
  vc_put_list(&message, format, values);
  va_end(values);
  return false;
}

/* The count of parameters, if none has the name. */
static int place_of(const vc_parameters *parameters, const char *name) {
  int place = 0;
  while (place < parameters->count && strcmp(parameters->names[place], name) != 0)
    place++;
  return place;
}

static bool unknown_key(const vc_entries *entries, const vc_term *item,
                        const vc_parameters *parameters, vc_error *error) {
  char known[256];
  vc_writer writer = VC_WRITER(known);
  for (int i = 0; i < parameters->count; i++)
    vc_put(&writer, "%s%s", i ? ", " : "", parameters->names[i]);
  return vc_term_error(entries, item, error, "unknown argument '%.80s'; there are %s", item->key,
                       known);
}

bool vc_bind_entry(const vc_entries *entries, const vc_term *entry, const vc_parameters *parameters,
                   const vc_term **arguments, vc_error *error) {
  for (int i = 0; i < parameters->count; i++)
    arguments[i] = NULL;
  int position = 0;
  bool has_keys = false;
  for (const vc_term *item = entry->items; item; item = item->next) {
    if (!item->key && has_keys)
      return vc_term_error(entries, item, error, "an argument without a name follows a named one");
    if (!item->key && position == parameters->positional)
      return vc_term_error(entries, item, error, "only %d argument%s may go without a name",
                           position, vc_plural(position));
    has_keys = item->key;
    int place = item->key ? place_of(parameters, item->key) : position++;
    if (place == parameters->count)
      return unknown_key(entries, item, parameters, error);
    if (arguments[place])
      return vc_term_error(entries, item, error, "%s is given twice", parameters->names[place]);
    arguments[place] = item;
  }
  for (int i = 0; i < parameters->count; i++) {
    if (arguments[i] && arguments[i]->kind == VC_TERM_NONE)
      arguments[i] = NULL;
    if (!arguments[i] && i < parameters->required)
      return vc_term_error(entries, entry, error, "the entry lacks its %s", parameters->names[i]);
  }
  return true;
}

bool vc_term_string(const vc_entries *entries, const vc_term *term, const char *what,
                    const char **text, vc_error *error) {
  if (term && term->kind != VC_TERM_STRING)
    return vc_term_error(entries, term, error, "%s must be a string, in quotes", what);
  if (term)
    *text = term->text;
  return true;
}

static bool is_date_call(const vc_term *term) {
  return term->kind == VC_TERM_CALL &&
         (strcmp(term->text, "datetime.date") == 0 || strcmp(term->text, "date") == 0);
}

static bool read_date_call(const vc_entries *entries, const vc_term *call, vc_date *date,
                           vc_error *error) {
  enum { YEAR, MONTH, DAY, COUNT };
  static const char *const names[COUNT] = {"year", "month", "day"};
  const vc_term *parts[COUNT];
  if (!vc_bind_entry(entries, call, &(vc_parameters){names, COUNT, COUNT, COUNT}, parts, error))
    return false;
  long long numbers[COUNT];
  for (int i = 0; i < COUNT; i++) {
    if (!parts[i] || parts[i]->kind != VC_TERM_INTEGER)
      return vc_term_error(entries, call, error, "the %s must be an integer", names[i]);
    numbers[i] = parts[i]->integer;
  }
  return vc_make_date(numbers[YEAR], numbers[MONTH], numbers[DAY], date) ||
         vc_term_error(entries, call, error, "there is no date %04lld-%02lld-%02lld", numbers[YEAR],
                       numbers[MONTH], numbers[DAY]);
}

bool vc_term_date(const vc_entries *entries, const vc_term *term, vc_date *date, vc_error *error) {
  if (!term)
    return true;
  if (is_date_call(term))
    return read_date_call(entries, term, date, error);
  if (term->kind != VC_TERM_STRING)
    return vc_term_error(entries, term, error,
                         "a date is written '2027-03-01' or datetime.date(2027, 3, 1)");
  return vc_parse_date(term->text, date) ||
         vc_term_error(entries, term, error, "there is no date '%.40s'; the form is YYYY-MM-DD",
                       term->text);
}
