#include "verify/expect/heading.h"

#include <strings.h>

#include "base/common.h"
#include "base/nearest.h"
#include "base/scanner.h"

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

bool vc_read_heading(const vc_entries *entries, const vc_term *term, const vc_suite **suite,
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
