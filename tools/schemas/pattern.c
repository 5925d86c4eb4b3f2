#include "tools/schemas/pattern.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/error.h"
#include "base/scanner.h"

/* PCRE2 counts steps afresh at each place in the text, so the time is limited as well. */
enum { MOST_STEPS = 1000000, MOST_KIB = 64 * 1024, MOST_SECONDS = 2 };

/* Machine code pays only for a pattern that is searched in every line of a file. */
enum { SEARCHES_BEFORE_JIT = 128 };

/* Most patterns are an op's name, perhaps between anchors, and need no engine. */
typedef struct {
  const char *start;
  size_t length;
  bool at_start;
  bool at_end;
} plain_text;

struct vc_pattern {
  const char *source;
  plain_text plain;
  pcre2_code *code; /* NULL if it is plain */
  pcre2_match_context *limits;
  pcre2_match_data *jit_data; /* NULL until there is machine code */
  int64_t searches;
  double seconds;
};

/* False if there is more to the pattern. */
static bool read_plain(const char *source, plain_text *plain) {
  const char *start = source + (*source == '^');
  const char *end = start;
  while (vc_is_word_character(*end) || *end == ':')
    end++;
  *plain = (plain_text){start, (size_t)(end - start), start != source, *end == '$'};
  return end[plain->at_end] == '\0';
}

static bool has_plain(const char *text, const plain_text *plain) {
  size_t length = strlen(text);
  if (length < plain->length || (plain->at_start && plain->at_end && length != plain->length))
    return false;
  if (!plain->at_start && !plain->at_end)
    return strstr(text, plain->start) != NULL;
  return memcmp(plain->at_start ? text : text + length - plain->length, plain->start,
                plain->length) == 0;
}

static bool omits_lower_bound(const char *at) {
  return at[0] == '{' && at[1] == ',' && at[2 + strspn(at + 2, "0123456789")] == '}';
}

/* Python's flags a and u choose between ASCII and Unicode, and PCRE2 has neither. Copies the others
 * of a group such as (?ai), and gives the last character that it read. */
static const char *copy_flags(const char *at, char **out) {
  for (; at[1] && strchr("aimsux", at[1]); at++)
    if (at[1] != 'a' && at[1] != 'u')
      *(*out)++ = at[1];
  return at;
}

/* Python's x{,3} is x{0,3}, where PCRE2 sees plain text. NULL if memory is short. */
static char *respell(const char *source) {
  char *spelling = malloc(2 * strlen(source) + 1);
  if (!spelling)
    return NULL;
  char *out = spelling;
  bool in_class = false;
  for (const char *at = source; *at; at++) {
    *out++ = *at;
    if (*at == '\\' && at[1]) {
      *out++ = *++at;
    } else if (*at == '[' || *at == ']') {
      in_class = *at == '[';
    } else if (!in_class && omits_lower_bound(at)) {
      *out++ = '0';
    } else if (!in_class && at[0] == '(' && at[1] == '?') {
      *out++ = *++at;
      at = copy_flags(at, &out);
    }
  }
  *out = '\0';
  return spelling;
}

static bool compile(vc_pattern *pattern, vc_error *error) {
  char *spelling = respell(pattern->source);
  if (!spelling)
    return vc_error_out_of_memory(error);
  int code = 0;
  PCRE2_SIZE offset = 0;
  pattern->code = pcre2_compile((PCRE2_SPTR)spelling, PCRE2_ZERO_TERMINATED,
                                PCRE2_ALT_BSUX | PCRE2_NEVER_UTF, &code, &offset, NULL);
  free(spelling);
  if (!pattern->code) {
    PCRE2_UCHAR cause[256];
    pcre2_get_error_message(code, cause, sizeof cause);
    return vc_error_set(error, VC_ERROR_ARGUMENT, "bad pattern '%.200s': %s", pattern->source,
                        (const char *)cause);
  }
  pattern->limits = pcre2_match_context_create(NULL);
  if (!pattern->limits)
    return vc_error_out_of_memory(error);
  pcre2_set_match_limit(pattern->limits, MOST_STEPS);
  pcre2_set_heap_limit(pattern->limits, MOST_KIB);
  return true;
}

vc_pattern *vc_pattern_compile(const char *source, vc_error *error) {
  vc_pattern *pattern = malloc(sizeof *pattern);
  if (!pattern) {
    vc_error_out_of_memory(error);
    return NULL;
  }
  *pattern = (vc_pattern){.source = source};
  if (read_plain(source, &pattern->plain) || compile(pattern, error))
    return pattern;
  vc_pattern_free(pattern);
  return NULL;
}

void vc_pattern_free(vc_pattern *pattern) {
  if (!pattern)
    return;
  pcre2_match_data_free(pattern->jit_data);
  pcre2_match_context_free(pattern->limits);
  pcre2_code_free(pattern->code);
  free(pattern);
}

/* The precise clock would cost as much as a typical search. */
static double rough_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* The interpreter leaves its stack in the match data, so a pattern does not hold on to that. */
static int interpret(const vc_pattern *pattern, PCRE2_SPTR text, size_t length) {
  pcre2_match_data *data = pcre2_match_data_create(1, NULL);
  int code = data ? pcre2_match(pattern->code, text, length, 0, PCRE2_NO_JIT, data, pattern->limits)
                  : PCRE2_ERROR_NOMEMORY;
  pcre2_match_data_free(data);
  return code;
}

static int match(vc_pattern *pattern, PCRE2_SPTR text, size_t length) {
  if (++pattern->searches == SEARCHES_BEFORE_JIT &&
      pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE) == 0)
    pattern->jit_data = pcre2_match_data_create(1, NULL);
  if (!pattern->jit_data)
    return interpret(pattern, text, length);
  int code = pcre2_jit_match(pattern->code, text, length, 0, 0, pattern->jit_data, pattern->limits);
  bool beyond_jit = code == PCRE2_ERROR_JIT_STACKLIMIT || code == PCRE2_ERROR_JIT_BADOPTION;
  return beyond_jit ? interpret(pattern, text, length) : code;
}

bool vc_pattern_search(vc_pattern *pattern, const char *text, bool *found, vc_error *error) {
  if (!pattern->code) {
    *found = has_plain(text, &pattern->plain);
    return true;
  }
  double start = rough_seconds();
  int code = match(pattern, (PCRE2_SPTR)text, strlen(text));
  pattern->seconds += rough_seconds() - start;
  *found = code >= 0;
  if (code == PCRE2_ERROR_NOMEMORY)
    return vc_error_out_of_memory(error);
  if ((*found || code == PCRE2_ERROR_NOMATCH) && pattern->seconds <= MOST_SECONDS)
    return true;
  return vc_error_set(error, VC_ERROR_RESOURCE,
                      "the pattern '%.200s' backtracks too much: the limit is %d steps and %d MiB "
                      "for a match, and %d s in all",
                      pattern->source, MOST_STEPS, MOST_KIB / 1024, MOST_SECONDS);
}
