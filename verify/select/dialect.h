/* Configurations and records may have what people and Python write beyond JSON: comments, single
 * quotes, a comma after the last item, True, False, None, NaN and Infinity. The reader of
 * literals finds each number and string. This respells them for Jansson, and leaves the grammar and
 * JSON's escapes to it.
 *
 * Jansson forgets where a name stood, merges repeated names, and holds neither NaN nor an integer
 * of 2^63. So a name is given its offset in the text, and a number is replaced by its offset:
 * {'a': NaN} becomes {"a@1": 6}. */
#ifndef VC_VERIFY_SELECT_DIALECT_H
#define VC_VERIFY_SELECT_DIALECT_H

#include "base/scanner.h"
#include "base/text.h"

enum { VC_DIALECT_MOST_DEPTH = 200 };

typedef struct {
  vc_scanner scanner;
  const char *text;  /* what offsets count from */
  const char *token; /* the latest */
  vc_writer json;
  int depth;
  char closers[VC_DIALECT_MOST_DEPTH];
  bool has_failed; /* the scanner's error says why */
} vc_respelling;

/* The bytes that the JSON may need. No token grows more than a tab in a string does, to \u0009. */
static inline size_t vc_respelled_size(const char *text) { return 6 * strlen(text) + 32; }

/* Respells tokens until the text ends, one fails, or the JSON has `length` bytes. What cannot be
 * respelled becomes a token that Jansson refuses. */
void vc_respell(vc_respelling *respelling, size_t length);

/* Moves past white space and comments, and gives the next character. */
char vc_skip_comments(vc_scanner *scanner);

/* The number that begins at `at`; empty if none does. */
vc_substring vc_numeral_at(const char *at);

#endif
