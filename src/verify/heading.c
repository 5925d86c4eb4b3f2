#include "verify/heading.h"

#include "base/common.h"
#include "base/nearest.h"
#include "base/scanner.h"

/* The words of a text, in lower case and joined by underscores, up to any colon or parenthesis. */
typedef struct {
  char text[64];
  int count;
  bool is_marked; /* it began with "test_" or "suite:", which is left out */
  bool has_more;  /* words follow the colon or parenthesis */
} title;

static const char *next_word(const char *text, const char *stops) {
  while (*text && !vc_is_word_character(*text) && !strchr(stops, *text))
    text++;
  return text;
}

static title title_of(const char *text) {
  static const char *const marks[] = {"suite:", "Suite:", "test_"};
  title found = {.count = 0};
  text = next_word(text, "");
  for (int i = 0; i < VC_LENGTH(marks); i++) {
    if (strncmp(text, marks[i], strlen(marks[i])) == 0) {
      text = next_word(text + strlen(marks[i]), "");
      found.is_marked = true;
    }
  }
  vc_writer writer = VC_WRITER(found.text);
  for (; vc_is_word_character(*text); text = next_word(text, ":(")) {
    vc_put_text(&writer, found.count++ ? "_" : "");
    for (; vc_is_word_character(*text); text++)
      vc_put(&writer, "%c", *text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text);
  }
  found.has_more = *next_word(text, "");
  return found;
}

static bool resembles_suite(const title *found) {
  static const char *const signs[] = {"vmap", "vjp", "jvp", "batch_rule", "exhaustive", "suite"};
  if (found->has_more || found->count == 0)
    return false;
  for (int i = 0; i < VC_LENGTH(signs) && found->count == 1; i++)
    if (found->is_marked || strstr(found->text, signs[i]))
      return true;
  for (int i = 0; i < VC_SUITE_COUNT; i++)
    if (vc_edits_between(found->text, vc_suites[i].name) <= 1 + (int)strlen(vc_suites[i].name) / 6)
      return true;
  return false;
}

static bool unknown_suite(const vc_entries *entries, const vc_term *term, const title *found,
                          vc_error *error) {
  vc_nearest nearest = {.wanted = found->text};
  for (int i = 0; i < VC_SUITE_COUNT; i++)
    vc_nearest_offer(&nearest, vc_suites[i].name, vc_suites[i].name);
  char hint[256];
  vc_writer writer = VC_WRITER(hint);
  vc_put_nearest(&writer, &nearest);
  return vc_term_error(entries, term, error, "unknown suite '%s'%s%s", found->text, hint,
                       term->kind == VC_TERM_COMMENT ? "; if this is a comment, add a word" : "");
}

bool vc_read_heading(const vc_entries *entries, const vc_term *term, const vc_suite **suite,
                     vc_error *error) {
  title found = title_of(term->text);
  const vc_suite *named = vc_find_suite(found.text, strlen(found.text));
  /* Such as `# grad: wrong at 0`. */
  if (named && found.has_more && named != *suite)
    return vc_term_error(entries, term, error,
                         "this could be a heading or a comment; put `# %s` on a line of its own, "
                         "or begin the comment with another word",
                         named->name);
  if (named)
    *suite = named;
  if (named || (term->kind != VC_TERM_HEADING && !resembles_suite(&found)))
    return true;
  return unknown_suite(entries, term, &found, error);
}
