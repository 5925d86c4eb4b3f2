/* Reading a string token by token. White space before a token is skipped. */
#ifndef VC_BASE_SCANNER_H
#define VC_BASE_SCANNER_H

#include <limits.h>
#include <stdint.h>
#include <string.h>

#include <vmapcheck/api.h>

#include "base/common.h"

/* A stretch of someone else's text. Print it with "%.*s". */
typedef struct {
  const char *start;
  int length;
} vc_substring;

static inline vc_substring vc_whole(const char *text) {
  return (vc_substring){text, (int)strlen(text)};
}

static inline bool vc_substrings_equal(vc_substring a, vc_substring b) {
  return a.length == b.length && (a.length == 0 || memcmp(a.start, b.start, (size_t)a.length) == 0);
}

static inline bool vc_substring_is(vc_substring part, const char *text) {
  return vc_substrings_equal(part, vc_whole(text));
}

static inline bool vc_is_digit(char character) { return character >= '0' && character <= '9'; }

/* Unlike isalnum, the same in every locale. A bit for each byte spares the branches that a mix of
 * letters, digits and underscores would mislead. */
static inline bool vc_is_word_character(char character) {
  static const uint64_t members[4] = {UINT64_C(0x03FF000000000000) /* 0-9 */,
                                      UINT64_C(0x07FFFFFE87FFFFFE) /* A-Z _ a-z */};
  unsigned char byte = (unsigned char)character;
  return members[byte / 64] >> byte % 64 & 1;
}

/* How many word characters begin `text`. */
int vc_word_length(const char *text);

typedef struct {
  const char *at;
  const char *line; /* what messages count columns from; NULL for messages without a column */
  vc_error *error;
  const char **blamed; /* if set, it is given the place of an error */
  bool is_python;      /* comments are skipped too, and literals have Python's own syntax */
} vc_scanner;

/* Both move on and give the next character. The first skips what vc_blank_length takes for white
 * space. The second also skips line breaks, and comments from # to the end of a line. */
char vc_scan_peek_in_line(vc_scanner *scanner);
char vc_scan_past_comments(vc_scanner *scanner);

/* Moves to the next token and gives its first character. */
static inline char vc_scan_peek(vc_scanner *scanner) {
  if ((signed char)*scanner->at > '#') /* no white space or comment begins so */
    return *scanner->at;
  while (*scanner->at == ' ' || (*scanner->at >= '\t' && *scanner->at <= '\r'))
    scanner->at++;
  return scanner->is_python ? vc_scan_past_comments(scanner) : *scanner->at;
}

/* Moves past `token` if it comes next. */
VC_INLINE bool vc_scan_take(vc_scanner *scanner, const char *token) {
  size_t length = strlen(token);
  if (vc_scan_peek(scanner) != token[0] || strncmp(scanner->at, token, length) != 0)
    return false;
  scanner->at += length;
  return true;
}

/* The same for a whole word. */
static inline bool vc_scan_take_word(vc_scanner *scanner, const char *word) {
  size_t length = strlen(word);
  if (vc_scan_peek(scanner) != word[0] || strncmp(scanner->at, word, length) != 0 ||
      vc_is_word_character(scanner->at[length]))
    return false;
  scanner->at += length;
  return true;
}

/* An identifier as in C; empty if none comes next. */
vc_substring vc_scan_word(vc_scanner *scanner);
/* The same, but no white space is skipped, and in Python it may have dots. */
vc_substring vc_scan_name(vc_scanner *scanner);
/* Moves past `name =` if that comes next; the name is empty if it does not. Like that of a
 * program's variable, it may begin with a digit. */
vc_substring vc_scan_keyword(vc_scanner *scanner);

/* What has been read from `start` on. */
static inline vc_substring vc_scan_since(const vc_scanner *scanner, const char *start) {
  return (vc_substring){start, (int)vc_smaller(scanner->at - start, INT_MAX)};
}

/* These fail with VC_ERROR_ARGUMENT unless they find what they read. */
bool vc_scan_require(vc_scanner *scanner, const char *token);
bool vc_scan_integer(vc_scanner *scanner, int64_t *integer);
/* After an item of a list, this moves past a comma, or else `closer` must be next. */
bool vc_scan_separator(vc_scanner *scanner, char closer);

/* These return false. The first says "column 7: expected WANTED, found 'x'". */
bool vc_scan_expected(vc_scanner *scanner, const char *wanted);
bool vc_scan_unclosed(const vc_scanner *scanner, const char *opener);
bool vc_scan_fail(const vc_scanner *scanner, const char *where, const char *format, ...)
    VC_PRINTF(3, 4);

#endif
