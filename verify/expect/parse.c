/* From the text of a file of expectations to its entries. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "verify/expect/expectations.h"
#include "verify/expect/heading.h"

enum { OP, VARIANT, DEVICE_TYPE, DTYPES, UNTIL, REASON, PARAMETER_COUNT };

static const char *const parameter_names[PARAMETER_COUNT] = {
    [OP] = "op",         [VARIANT] = "variant", [DEVICE_TYPE] = "device_type",
    [DTYPES] = "dtypes", [UNTIL] = "until",     [REASON] = "reason"};

typedef bool item_fn(const vc_entries *source, const vc_literal *item, vc_expectation *entry,
                     vc_error *error);

static bool add_dtype(const vc_entries *source, const vc_literal *item, vc_expectation *entry,
                      vc_error *error) {
  bool is_word = item->kind == VC_LITERAL_TEXT || item->kind == VC_LITERAL_NAME;
  vc_dtypes dtype = is_word ? vc_dtype_named(item->text.start) : 0;
  entry->dtypes |= dtype;
  return dtype ||
         vc_entries_error(source, item, error,
                          "unknown dtype '%.80s'; write as in 'f32', 'float32' or torch.float32",
                          item->text.start);
}

static bool add_device(const vc_entries *source, const vc_literal *item, vc_expectation *entry,
                       vc_error *error) {
  const char *device = "";
  if (!vc_string_argument(source, item, "device_type", &device, error))
    return false;
  entry->is_for_other_device = entry->is_for_other_device && strcasecmp(device, "cpu") != 0;
  return *device || vc_entries_error(source, item, error, "device_type is empty; leave it out");
}

/* The argument is one item or a sequence of them. */
static bool add_each(const vc_entries *source, const vc_literal *argument, item_fn *add,
                     vc_expectation *entry, vc_error *error) {
  if (!argument || argument->kind != VC_LITERAL_LIST)
    return !argument || add(source, argument, entry, error);
  for (const vc_literal *item = argument->items; item; item = item->next)
    if (!add(source, item, entry, error))
      return false;
  return argument->items ||
         vc_entries_error(source, argument, error, "%s is empty; leave it out", argument->key);
}

static bool read_entry(const vc_entries *source, const vc_literal *call, vc_expectation *entry,
                       vc_error *error) {
  entry->skips = strcmp(call->text.start, "skip") == 0;
  if (!entry->skips && strcmp(call->text.start, "xfail") != 0)
    return vc_entries_error(source, call, error,
                            "expected xfail(...) or skip(...), found %.80s(...)", call->text.start);
  const vc_parameters parameters = {parameter_names, PARAMETER_COUNT, .required = 1,
                                    .positional = 2};
  const vc_literal *given[PARAMETER_COUNT];
  if (!vc_bind_entry(source, call, &parameters, given, error))
    return false;
  entry->dtypes = given[DTYPES] ? 0 : VC_EVERY_DTYPE;
  entry->is_for_other_device = given[DEVICE_TYPE];
  return vc_string_argument(source, given[OP], "the op", &entry->op, error) &&
         vc_string_argument(source, given[VARIANT], "the variant", &entry->variant, error) &&
         add_each(source, given[DEVICE_TYPE], add_device, entry, error) &&
         add_each(source, given[DTYPES], add_dtype, entry, error) &&
         vc_date_argument(source, given[UNTIL], &entry->until, error) &&
         vc_string_argument(source, given[REASON], "the reason", &entry->reason, error);
}

static bool link_entries_by_op(vc_expectations *expectations, vc_error *error) {
  for (int i = expectations->count - 1; i >= 0; i--) {
    vc_expectation *entry = &expectations->items[i];
    int64_t *first = vc_key_place(&expectations->first_of_op, vc_key_of_name(vc_whole(entry->op)));
    if (!first)
      return vc_error_out_of_memory(error);
    entry->next_of_op = *first ? &expectations->items[*first - 1] : NULL;
    *first = 1 + i;
  }
  return true;
}

bool vc_parse_expectations(vc_expectations *expectations, const char *name, const char *text,
                           vc_date today, vc_error *error) {
  *expectations = (vc_expectations){.text = text, .today = today};
  const vc_entries *source = &expectations->source;
  if (!vc_parse_entries(&expectations->source, name, text, error))
    return false;
  size_t count = 0;
  for (const vc_term *term = source->first; term; term = term->next)
    if (term->kind == VC_TERM_ENTRY && ++count > VC_MOST_EXPECTATIONS)
      return vc_entries_error(source, &term->value, error, "there are more than %d entries",
                              VC_MOST_EXPECTATIONS);
  expectations->count = 0;
  expectations->items = calloc(count + 1, sizeof *expectations->items);
  if (!expectations->items)
    return vc_error_out_of_memory(error);
  const vc_suite *suite = &vc_suites[VC_SUITE_VMAP_EXHAUSTIVE];
  for (const vc_term *term = source->first; term; term = term->next) {
    if (term->kind != VC_TERM_ENTRY) {
      if (!vc_read_heading(source, term, &suite, error))
        return false;
      continue;
    }
    vc_expectation *entry = &expectations->items[expectations->count++];
    *entry = (vc_expectation){.suite = suite, .until = VC_NEVER, .reason = "", .line = term->line};
    if (!read_entry(source, &term->value, entry, error))
      return false;
    entry->has_expired = entry->until < today;
  }
  return link_entries_by_op(expectations, error);
}

void vc_expectations_free(vc_expectations *expectations) {
  free(expectations->items);
  vc_key_table_free(&expectations->first_of_op);
  vc_entries_free(&expectations->source);
  *expectations = (vc_expectations){.count = 0};
}
