#include "verify/heading.h"

#include "base/common.h"
#include "base/nearest.h"
#include "base/scanner.h"

/* The words of a text, in lower case and joined by underscores, up to any colon or parenthesis. */
typedef struct {
  char text[64];
  int count;
  size_t first_length;
  bool is_marked; /* it began with "test_" or "suite:", which is left out */
  bool has_more;  /* words follow the colon or parenthesis */
} title;

/* Names up to this long, such as grad, are also words that a remark may have. */
enum { SHORT_NAME = 4 };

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
    found.first_length = found.count == 1 ? writer.length : found.first_length;
  }
  found.has_more = *next_word(text, "");
  return found;
}

static bool is_misspelled(const title *found) {
  for (int i = 0; i < VC_SUITE_COUNT; i++) {
    int length = (int)strlen(vc_suites[i].name);
    if ((length > SHORT_NAME || !found->has_more) &&
        vc_edits_between(found->text, vc_suites[i].name) <= 1 + length / 6)
      return true;
  }
  return false;
}

static bool sounds_like_suite(const title *found) {
  static const char *const signs[] = {"vmap", "vjp", "jvp", "batch_rule", "exhaustive", "suite"};
  for (int i = 0; i < VC_LENGTH(signs) && found->count == 1 && !found->has_more; i++)
    if (found->is_marked || strstr(found->text, signs[i]))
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
                       term->kind == VC_TERM_COMMENT ? "; if this is a comment, reword it" : "");
}

/* The suite in `# grad: wrong at 0` or `# vmapvjp failures`, or NULL. */
static const vc_suite *doubtful_suite(const title *found) {
  if (found->count == 2 && found->first_length > SHORT_NAME)
    return vc_find_suite(found->text, found->first_length);
  return found->has_more ? vc_find_suite(found->text, strlen(found->text)) : NULL;
}

bool vc_read_heading(const vc_entries *entries, const vc_term *term, const vc_suite **suite,
                     vc_error *error) {
  title found = title_of(term->text);
  /* PyTorch's lists have names such as vmapvjp_fail. */
  char *suffix = term->kind == VC_TERM_LIST ? strstr(found.text, "_fail") : NULL;
  if (suffix)
    *suffix = '\0';
  const vc_suite *named = found.has_more ? NULL : vc_find_suite(found.text, strlen(found.text));
  if (named) {
    *suite = named;
    return true;
  }
  const vc_suite *doubtful = doubtful_suite(&found);
  if (doubtful)
    return doubtful == *suite ||
           vc_term_error(entries, term, error,
                         "this could be a heading or a comment; put `# %s` on a line of its own, "
                         "or begin the comment with another word",
                         doubtful->name);
  bool is_meant = term->kind == VC_TERM_HEADING || is_misspelled(&found) ||
                  (term->kind == VC_TERM_COMMENT && sounds_like_suite(&found));
  return !is_meant || unknown_suite(entries, term, &found, error);
}
