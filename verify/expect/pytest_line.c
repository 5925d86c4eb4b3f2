#include "verify/expect/pytest_line.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>

#include "base/common.h"

/* Takes out colours, and whatever else has the form ESC [ ... letter. */
static void strip_escapes(char *line) {
  char *out = line;
  for (const char *at = line; *at;) {
    if (at[0] == '\033' && at[1] == '[') {
      at += 2 + strspn(at + 2, "0123456789;:?");
      at += *at != '\0';
    } else {
      *out++ = *at++;
    }
  }
  *out = '\0';
}

/* pytest 9 and the plugin pytest-subtests each have their own words for subtests. */
static vc_pytest_kind outcome_named(vc_substring word) {
  static const char *const harmless[] = {"PASSED",  "SKIPPED",   "XFAIL",   "XPASS",
                                         "RERUN",   "SUBPASSED", "SUBPASS", "SUBSKIPPED",
                                         "SUBSKIP", "SUBXFAIL"};
  for (int i = 0; i < VC_LENGTH(harmless); i++)
    if (vc_substring_is(word, harmless[i]))
      return VC_PYTEST_NOT_FAILED;
  if (vc_substring_is(word, "SUBFAILED") || vc_substring_is(word, "SUBFAIL"))
    return VC_PYTEST_SUBTEST_FAILED;
  if (vc_substring_is(word, "ERROR"))
    return VC_PYTEST_ERROR;
  return vc_substring_is(word, "FAILED") ? VC_PYTEST_FAILED : VC_PYTEST_OTHER;
}

/* What is in brackets, such as a subtest's parameters, may be any text. So that is passed over,
 * unless the bracket is never closed; then `is_balanced` is cleared, to keep the time linear. */
static const char *past_brackets(const char *opener, bool *is_balanced) {
  char closer = *opener == '[' ? ']' : ')';
  int depth = 0;
  for (const char *at = opener; *is_balanced && *at; at++) {
    depth += (*at == *opener) - (*at == closer);
    if (depth == 0)
      return at + 1;
  }
  *is_balanced = false;
  return opener + 1;
}

static const char *find_in(vc_substring word, const char *part) {
  return memmem(word.start, (size_t)word.length, part, strlen(part));
}

/* The outcome may come before the test or after it. */
static vc_pytest_line read_outcome(const char *text) {
  vc_pytest_line line = {0};
  bool is_balanced = true;
  for (const char *at = text; *at && !line.message; at += strspn(at, " \t")) {
    vc_substring word = {at, (int)strcspn(at, " \t[(")};
    const char *test = line.test ? NULL : find_in(word, "::test_");
    line.test = test ? test + strlen("::") : line.test;
    line.names_file = line.names_file || test || find_in(word, ".py");
    line.kind = line.kind ? line.kind : outcome_named(word);
    if (line.kind && line.test && vc_substring_is(word, "-"))
      line.message = at + 1 + (at[1] != '\0');
    at = word.length ? at + word.length : past_brackets(at, &is_balanced);
  }
  return line;
}

/* "____ TestOps.test_name ____", with as few as one underscore on each side. */
static const char *test_in_heading(const char *text) {
  size_t end = strlen(text), rule = 0;
  while (rule < end && text[end - 1 - rule] == '_')
    rule++;
  const char *title =
      rule > 0 && rule < end && text[end - 1 - rule] == ' ' ? strstr(text, "_ ") : NULL;
  if (!title)
    return NULL;
  title += strlen("_ ");
  const char *method = find_in(vc_name_of_test(title), ".test_");
  return method ? method + 1 : strncmp(title, "test_", strlen("test_")) == 0 ? title : NULL;
}

static bool are_totals(const char *text, int failed) {
  static const char *const counts[] = {" passed", " skipped",    " xfailed",    " xpassed",
                                       " error",  " deselected", "no tests ran"};
  const char *time = strstr(text, " in ");
  if (!time || fnmatch(" in [0-9]*.[0-9]*s*", time, 0) != 0)
    return false;
  vc_substring before = {text, (int)(time - text)};
  for (int i = 0; i < VC_LENGTH(counts); i++)
    if (find_in(before, counts[i]))
      return true;
  return failed > 0;
}

static int count_of_failures(const char *text) {
  const char *end = strstr(text, " failed"), *digits = end;
  while (end && digits > text && vc_is_digit(digits[-1]))
    digits--;
  long count = digits == end ? 0 : strtol(digits, NULL, 10);
  return count < INT_MAX ? (int)count : INT_MAX;
}

static vc_pytest_kind kind_of_other(const char *text) {
  static const struct {
    const char *pattern;
    vc_pytest_kind kind;
  } forms[] = {
      {"*= FAILURES =*", VC_PYTEST_FAILURES_TITLE},
      {"*= short test summary info =*", VC_PYTEST_SUMMARY_TITLE},
      {"*=== [A-Za-z]*===", VC_PYTEST_OTHER_TITLE},
      {"*.py:[0-9]*: *", VC_PYTEST_CRASH},
      {"*\\[XPASS(strict)]*", VC_PYTEST_CRASH},
  };
  for (int i = 0; i < VC_LENGTH(forms); i++)
    if (fnmatch(forms[i].pattern, text, 0) == 0)
      return forms[i].kind;
  return VC_PYTEST_OTHER;
}

vc_pytest_line vc_read_pytest_line(char *text) {
  strip_escapes(text);
  const char *test = test_in_heading(text);
  if (test)
    return (vc_pytest_line){.kind = VC_PYTEST_HEADING, .test = test};
  vc_pytest_line line = read_outcome(text);
  if (line.kind)
    return line;
  int failed = count_of_failures(text);
  if (are_totals(text, failed))
    return (vc_pytest_line){.kind = VC_PYTEST_TOTALS, .failed = failed};
  return (vc_pytest_line){.kind = kind_of_other(text)};
}
