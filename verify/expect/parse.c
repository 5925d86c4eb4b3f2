/* From the text of a file of expectations to its entries, and the suites that its headings name. */
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/nearest.h"
#include "verify/expect/expectations.h"

/* The words of a text, in lower case and joined by underscores, up to any colon or parenthesis. */
typedef struct {
  char text[64];
  int count;
  bool is_labelled; /* it began with "suite:", which is left out, as is "test_" */
  bool has_more;    /* words follow the colon or parenthesis */
} title;

static const char *next_word(const char *text, const char *stops) {
  while (*text && !vc_is_word_character(*text) && !strchr(stops, *text))
    text++;
  return text;
}

static bool take_prefix(const char **text, const char *prefix) {
  bool is_there = strncasecmp(*text, prefix, strlen(prefix)) == 0;
  *text = is_there ? next_word(*text + strlen(prefix), "") : *text;
  return is_there;
}

static title title_of(const char *text) {
  text = next_word(text, "");
  title found = {.is_labelled = take_prefix(&text, "suite:")};
  take_prefix(&text, "test_");
  vc_writer writer = VC_WRITER(found.text);
  for (; vc_is_word_character(*text); text = next_word(text, ":(")) {
    vc_put_text(&writer, found.count++ ? "_" : "");
    for (; vc_is_word_character(*text); text++)
      vc_put(&writer, "%c", *text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text);
  }
  found.has_more = *next_word(text, "");
  return found;
}

/* Ordinary words are too near to a short name, as grid is to grad. */
static bool is_misspelled(const title *found) {
  enum { SHORT_NAME = 4 };
  for (int i = 0; i < VC_SUITE_COUNT; i++) {
    int length = (int)strlen(vc_suites[i].name);
    if (length > SHORT_NAME && vc_edits_between(found->text, vc_suites[i].name) <= 1 + length / 6)
      return true;
  }
  return false;
}

/* Such as vmapvjpvjp or other_suite, but neither the word vmap nor the name of a single test. */
static bool sounds_like_suite(const title *found) {
  static const char *const signs[] = {"vmap", "vjp", "jvp", "exhaustive", "suite"};
  if (strstr(found->text, "_cpu") || strstr(found->text, "_cuda"))
    return false;
  for (int i = 0; i < VC_LENGTH(signs); i++)
    if (strstr(found->text, signs[i]) && strcmp(found->text, signs[i]) != 0)
      return true;
  return false;
}

/* Prose is never taken for a mistake: only a single word can be a suite's name gone wrong. */
static bool is_meant_as_heading(const vc_term *term, const title *found) {
  if (term->kind == VC_TERM_HEADING)
    return true;
  return found->count == 1 && !found->has_more &&
         (found->is_labelled || is_misspelled(found) ||
          (term->kind == VC_TERM_COMMENT && sounds_like_suite(found)));
}

static bool unknown_suite(const vc_entries *entries, const vc_term *term, const title *found,
                          vc_error *error) {
  vc_nearest nearest = {.wanted = found->text};
  for (int i = 0; i < VC_SUITE_COUNT; i++)
    vc_nearest_offer(&nearest, vc_suites[i].name, vc_suites[i].name);
  return vc_entries_error(entries, &term->value, error, "unknown suite '%s'%s%s", found->text,
                          vc_spell_nearest(&nearest).text,
                          term->kind == VC_TERM_COMMENT ? "; if this is a comment, add a word to it"
                                                        : "");
}

/* Sets `*suite` if the comment, heading or list names one. Refuses one that seems meant to and does
 * not, since the entries under it would stay with the suite before. */
static bool read_heading(const vc_entries *entries, const vc_term *term, const vc_suite **suite,
                         vc_error *error) {
  title found = title_of(term->value.text.start);
  /* PyTorch's lists have names such as vmapvjp_fail. */
  char *suffix = term->kind == VC_TERM_LIST ? strstr(found.text, "_fail") : NULL;
  if (suffix)
    *suffix = '\0';
  const vc_suite *named = found.has_more ? NULL : vc_find_suite(found.text, strlen(found.text));
  *suite = named ? named : *suite;
  return named || !is_meant_as_heading(term, &found) || unknown_suite(entries, term, &found, error);
}

enum { OP, VARIANT, DEVICE_TYPE, DTYPES, KIND, AXES, UNTIL, REASON, PARAMETER_COUNT };

static const char *const parameter_names[PARAMETER_COUNT] = {
    [OP] = "op",         [VARIANT] = "variant", [DEVICE_TYPE] = "device_type",
    [DTYPES] = "dtypes", [KIND] = "kind",       [AXES] = "axes",
    [UNTIL] = "until",   [REASON] = "reason"};

typedef bool item_fn(const vc_entries *source, const vc_literal *item, vc_expectation *entry,
                     vc_error *error);

static bool add_dtype(const vc_entries *source, const vc_literal *item, vc_expectation *entry,
                      vc_error *error) {
  bool is_word = item->kind == VC_LITERAL_TEXT || item->kind == VC_LITERAL_NAME;
  vc_dtypes dtype = is_word ? vc_dtype_named(item->text.start) : 0;
  entry->scope.dtypes |= dtype;
  return dtype ||
         vc_entries_error(source, item, error,
                          "unknown dtype '%.80s'; write as in 'f32', 'float32' or torch.float32",
                          item->text.start);
}

static bool add_kind(const vc_entries *source, const vc_literal *item, vc_expectation *entry,
                     vc_error *error) {
  const char *name = "";
  if (!vc_string_argument(source, item, "kind", &name, error))
    return false;
  if (entry->skips)
    return vc_entries_error(source, item, error,
                            "a skip runs no case, so it takes no kind; name axes, or use xfail");
  entry->scope.kinds |= vc_kinds_named(name);
  if (vc_kinds_named(name))
    return true;
  vc_nearest nearest = {.wanted = name};
  for (vc_verdict verdict = VC_FAIL_VALUES; verdict < VC_VERDICT_COUNT; verdict++) {
    vc_nearest_offer(&nearest, vc_verdict_name(verdict), vc_verdict_name(verdict));
    if (vc_failure_named(vc_verdict_group(verdict)) == VC_VERDICT_COUNT)
      vc_nearest_offer(&nearest, vc_verdict_group(verdict), vc_verdict_group(verdict));
  }
  return vc_entries_error(source, item, error, "unknown kind '%.80s'%s", name,
                          vc_spell_nearest(&nearest).text);
}

static bool add_dimension(const vc_entries *source, const vc_literal *item, vc_expectation *entry,
                          vc_error *error) {
  const char *name = "";
  if (!vc_string_argument(source, item, "an axis", &name, error))
    return false;
  entry->scope.dimensions |= vc_dimension_named(name);
  if (vc_dimension_named(name))
    return true;
  vc_nearest nearest = {.wanted = name};
  for (vc_dimension dimension = 0; dimension < VC_DIMENSION_COUNT; dimension++)
    vc_nearest_offer(&nearest, vc_dimension_name(dimension), vc_dimension_name(dimension));
  return vc_entries_error(source, item, error, "unknown axis '%.80s'%s", name,
                          vc_spell_nearest(&nearest).text);
}

static bool require_device(const vc_entries *source, const vc_literal *item, vc_expectation *entry,
                           vc_error *error) {
  const char *device = "";
  if (!vc_string_argument(source, item, "device_type", &device, error))
    return false;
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
  entry->scope =
      (vc_scope_of_failure){given[DTYPES] ? 0 : VC_EVERY_DTYPE, given[KIND] ? 0 : VC_EVERY_KIND,
                            given[AXES] ? 0 : VC_EVERY_DIMENSION};
  entry->devices = given[DEVICE_TYPE];
  return vc_string_argument(source, given[OP], "the op", &entry->op, error) &&
         vc_string_argument(source, given[VARIANT], "the variant", &entry->variant, error) &&
         add_each(source, given[DEVICE_TYPE], require_device, entry, error) &&
         add_each(source, given[DTYPES], add_dtype, entry, error) &&
         add_each(source, given[KIND], add_kind, entry, error) &&
         add_each(source, given[AXES], add_dimension, entry, error) &&
         vc_date_argument(source, given[UNTIL], &entry->until, error) &&
         vc_string_argument(source, given[REASON], "the reason", &entry->reason, error);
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
  expectations->items = vc_arena_alloc(&expectations->source.arena, count * sizeof(vc_expectation));
  if (!expectations->items)
    return vc_error_out_of_memory(error);
  const vc_suite *suite = &vc_suites[VC_SUITE_VMAP_EXHAUSTIVE];
  for (const vc_term *term = source->first; term; term = term->next) {
    if (term->kind != VC_TERM_ENTRY) {
      if (!read_heading(source, term, &suite, error))
        return false;
      continue;
    }
    vc_expectation *entry = &expectations->items[expectations->count++];
    *entry = (vc_expectation){.suite = suite, .until = VC_NEVER, .reason = "", .line = term->line};
    if (!read_entry(source, &term->value, entry, error))
      return false;
    entry->has_expired = entry->until < today;
  }
  return vc_index_expectations(expectations, error);
}

void vc_expectations_free(vc_expectations *expectations) {
  vc_symbols_free(&expectations->first_of_stem);
  vc_entries_free(&expectations->source);
  *expectations = (vc_expectations){.count = 0};
}
