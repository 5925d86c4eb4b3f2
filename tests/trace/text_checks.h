/* What the tests of the text form share. */
#ifndef VC_TESTS_TRACE_TEXT_CHECKS_H
#define VC_TESTS_TRACE_TEXT_CHECKS_H

#include <string.h>

#include "support/testing.h"

/* The text of a program that must exist. It is freed. */
static inline const char *text_of(vc_ctx *c, vc_program *program) {
  const char *text = vc_program_text(c, program);
  vc_program_free(program);
  if (vc_failed(c))
    fail_msg("%s", vc_take_error(c).message);
  return text;
}

/* Parsing `text` and printing it gives `expected`, and so does doing that again. */
static inline void assert_prints_as(vc_ctx *c, const char *text, const char *expected) {
  assert_string_equal(text_of(c, vc_parse_program(c, text, NULL)), expected);
  assert_string_equal(text_of(c, vc_parse_program(c, expected, NULL)), expected);
}

static inline void assert_round_trip(vc_ctx *c, const char *text) {
  assert_prints_as(c, text, text);
}

static inline vc_error mistake_in(vc_ctx *c, const char *text) {
  assert_null(vc_parse_program(c, text, NULL));
  return vc_take_error(c);
}

static inline void assert_mistake(vc_ctx *c, const char *text, const char *expected) {
  vc_error error = mistake_in(c, text);
  assert_contains(error.message, expected);
}

#endif
