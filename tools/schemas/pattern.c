#include "tools/schemas/pattern.h"

#include <stdlib.h>
#include <string.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/clock.h"
#include "base/error.h"

/* PCRE2 counts steps afresh at each place in the text, so the time is limited as well. */
enum { MOST_STEPS = 1000000, MOST_KIB = 64 * 1024, MOST_SECONDS = 2 };

/* Machine code pays only for a pattern that is searched in every line of a file. */
enum { SEARCHES_BEFORE_JIT = 128 };

struct vc_pattern {
  const char *source;
  pcre2_code *code;
  pcre2_match_context *limits;
  bool is_plain; /* as most are: an op's name, which strstr finds several times as fast */
  int64_t searches;
  double seconds;
};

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

vc_pattern *vc_pattern_compile(const char *source, vc_error *error) {
  vc_pattern *pattern = malloc(sizeof *pattern);
  char *spelling = pattern ? respell(source) : NULL;
  int code = PCRE2_ERROR_NOMEMORY;
  PCRE2_SIZE offset = 0;
  if (pattern)
    *pattern = (vc_pattern){.source = source, .limits = pcre2_match_context_create(NULL)};
  if (spelling && pattern->limits)
    pattern->code = pcre2_compile((PCRE2_SPTR)spelling, PCRE2_ZERO_TERMINATED,
                                  PCRE2_ALT_BSUX | PCRE2_NEVER_UTF, &code, &offset, NULL);
  free(spelling);
  if (pattern && pattern->code) {
    pattern->is_plain = !strpbrk(source, "\\.^$*+?()[]{}|");
    pcre2_set_match_limit(pattern->limits, MOST_STEPS);
    pcre2_set_heap_limit(pattern->limits, MOST_KIB);
    return pattern;
  }
  vc_pattern_free(pattern);
  PCRE2_UCHAR cause[256];
  pcre2_get_error_message(code, cause, sizeof cause);
  if (code == PCRE2_ERROR_NOMEMORY || code == PCRE2_ERROR_HEAP_FAILED)
    vc_error_out_of_memory(error);
  else
    vc_error_set(error, VC_ERROR_ARGUMENT, "bad pattern '%.200s': %s", source, (const char *)cause);
  return NULL;
}

void vc_pattern_free(vc_pattern *pattern) {
  if (!pattern)
    return;
  pcre2_match_context_free(pattern->limits);
  pcre2_code_free(pattern->code);
  free(pattern);
}

/* The interpreter leaves its stack in the match data, so a pattern does not hold on to that. */
static int match(const vc_pattern *pattern, const char *text, uint32_t options) {
  pcre2_match_data *data = pcre2_match_data_create(1, NULL);
  int code = data ? pcre2_match(pattern->code, (PCRE2_SPTR)text, strlen(text), 0, options, data,
                                pattern->limits)
                  : PCRE2_ERROR_NOMEMORY;
  pcre2_match_data_free(data);
  return code == PCRE2_ERROR_JIT_STACKLIMIT ? match(pattern, text, PCRE2_NO_JIT) : code;
}

bool vc_pattern_search(vc_pattern *pattern, const char *text, bool *found, vc_error *error) {
  if (pattern->is_plain) {
    *found = strstr(text, pattern->source) != NULL;
    return true;
  }
  if (++pattern->searches == SEARCHES_BEFORE_JIT)
    pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE);
  double start = vc_now();
  int code = match(pattern, text, 0);
  pattern->seconds += vc_now() - start;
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
