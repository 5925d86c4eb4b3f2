#include "base/entries.h"

#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/quoted.h"
#include "support/testing.h"

static void put_literal(vc_writer *writer, const vc_literal *literal) {
  const char *mark = literal->kind == VC_LITERAL_NONE   ? "!"
                     : literal->kind == VC_LITERAL_BOOL ? "?"
                     : literal->kind == VC_LITERAL_TEXT ? "$"
                                                        : "";
  vc_put(writer, "%s%s%s%s", literal->key ? literal->key : "", literal->key ? "=" : "", mark,
         literal->text.start);
  if (literal->kind == VC_LITERAL_INT)
    vc_put_int(writer, literal->integer);
  if (literal->kind != VC_LITERAL_CALL && literal->kind != VC_LITERAL_LIST)
    return;
  vc_put(writer, "(");
  for (const vc_literal *item = literal->items; item; item = item->next) {
    put_literal(writer, item);
    vc_put(writer, "%s", item->next ? "|" : "");
  }
  vc_put(writer, ")");
}

static void put_terms(vc_writer *writer, const vc_term *term) {
  static const char *const marks[] = {[VC_TERM_ENTRY] = "",
                                      [VC_TERM_COMMENT] = "#",
                                      [VC_TERM_HEADING] = ":",
                                      [VC_TERM_LIST] = "list ",
                                      [VC_TERM_LIST_END] = "end"};
  for (; term; term = term->next) {
    vc_put_text(writer, marks[term->kind]);
    put_literal(writer, &term->value);
    vc_put_text(writer, term->next ? "|" : "");
  }
}

/* `expected` has the terms, or the error. */
static void assert_read(const char *text, const char *expected) {
  vc_entries entries;
  vc_error error;
  if (vc_parse_entries(&entries, "f", text, &error)) {
    vc_writer writer = VC_WRITER(error.message);
    put_terms(&writer, entries.first);
  }
  assert_string_equal(error.message, expected);
  vc_entries_free(&entries);
}

static void calls_and_tuples_hold_any_value(void **state) {
  assert_read("", "");
  assert_read("f('a', \"b\", k=[torch.int8, {-3}], j=None,), g()\n(True, d.e(1, 2), ('x',))",
              "f($a|$b|k=(torch.int8|(-3))|j=!None)|g()|(?True|d.e(1|2)|($x))");
  assert_read("f(  # why\r\n  k = ('a'  # so\r\n  r'b'))\r\n", "f(k=$ab)");
}

static void strings_are_read_as_python_reads_them(void **state) {
  assert_read("f('\\'\\n\\x41\\101\\u00e9\\.\\8#', r'\\n\\'', 'a\\\r\nb', '''c'\r\nd''', '')",
              "f($'\nAA\xC3\xA9\\.\\8#|$\\n\\'|$ab|$c'\nd|$)");
}

static void what_stands_between_entries_is_kept(void **state) {
  assert_read("\xEF\xBB\xBF## one \r[two]\nthree: # no\nfour\nf(), # no\n\x1A",
              "#one|:two|:three|:four|f()");
  assert_read("ALL = [\n # in\n ('a', 1),\n]\nb: set[T] = {f()}\n[f(), g()]",
              "list ALL|#in|($a|1)|end|list b|f()|end|list |f()|g()|end");
}

static void imports_are_passed_over(void **state) {
  assert_read("import datetime  # no\r\nimport a.b as c, d\nf()", "f()");
  assert_read("from datetime import date\nfrom a import *\nfrom a import (\n b, # (c)\n)\nf()",
              "f()");
  assert_read("import\nfrom:\nimports", ":import|:from|:imports");
  assert_read("import a; f()",
              "f:1: expected an entry, as in name('text'), or a # comment, found 'import'");
  assert_read("from a import (b,\nf()",
              "f:1: expected an entry, as in name('text'), or a # comment, found 'from'");
}

static void a_mistake_is_given_its_line(void **state) {
  assert_read("f()\r\n\r\nf('a)\nf('b')", "f:3: the string has no closing quote");
  assert_read("\rf('a',\n'b'\n", "f:2: this '(' is never closed");
  assert_read("A = [\nf()\n", "f:1: this '[' is never closed");
  assert_read("f('a'\nf('b')", "f:2: expected ',' or ')', found 'f'");
  assert_read("f('\\x0')", "f:1: the string has a bad numeric escape");
  assert_read("f('\\0')", "f:1: the string has a bad numeric escape");
  assert_read("f(99999999999999999999)", "f:1: the integer does not fit in 64 bits");
  assert_read("f())", "f:1: expected an entry, as in name('text'), or a # comment, found ')'");
  char deep[1000] = "";
  memset(deep, '(', sizeof deep - 1);
  assert_read(deep, "f:1: brackets are nested more than 32 deep");
}

static void a_written_literal_reads_back(void **state) {
  char every[256] = "", *text = NULL;
  for (int i = 1; i < 256; i++)
    every[i - 1] = (char)i;
  size_t length = 0;
  FILE *stream = open_memstream(&text, &length);
  vc_write_quoted(stream, every);
  fclose(stream);
  vc_arena arena = {0};
  vc_substring value;
  vc_scanner in = {.at = text, .error = &(vc_error){0}, .is_python = true};
  assert_true(vc_scan_quoted(&in, &arena, &value));
  assert_ptr_equal(in.at, text + length);
  assert_string_equal(value.start, every);
  vc_arena_free(&arena);
  free(text);
}

static void arguments_are_bound_as_in_python(void **state) {
  static const char *const names[] = {"op", "until"};
  static const char *const cases[][2] = {
      {"f('a', until='2027-03-01')", "a 20270301"},
      {"f(until=datetime.date(2027, 3, day=1), op='a')", "a 20270301"},
      {"f('a', until=None)", "a 0"},
      {"f(None)", "f:1: the entry lacks its op"},
      {"f(a)", "f:1: the op must be a string, in quotes"},
      {"f('a', 'b')", "f:1: only 1 argument may go without a name"},
      {"f('a',\nop='b')", "f:2: op is given twice"},
      {"f(until=None, 'a')", "f:1: an argument without a name follows a named one"},
      {"f('a', till=1)", "f:1: unknown argument 'till'; there are op, until"},
      {"f('a', until=date(2027, 2, 30))", "f:1: there is no date 2027-02-30"},
      {"f('a', until='soon')", "f:1: there is no date 'soon'; the form is YYYY-MM-DD"},
  };
  for (int i = 0; i < VC_LENGTH(cases); i++) {
    vc_entries entries;
    vc_error error;
    const vc_literal *given[2];
    const char *op = "";
    vc_date until = 0;
    assert_true(vc_parse_entries(&entries, "f", cases[i][0], &error));
    if (vc_bind_entry(&entries, &entries.first->value, &(vc_parameters){names, 2, 1, 1}, given,
                      &error) &&
        vc_string_argument(&entries, given[0], "the op", &op, &error) &&
        vc_date_argument(&entries, given[1], &until, &error))
      snprintf(error.message, sizeof error.message, "%s %d", op, until);
    assert_string_equal(error.message, cases[i][1]);
    vc_entries_free(&entries);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(calls_and_tuples_hold_any_value),
      cmocka_unit_test(strings_are_read_as_python_reads_them),
      cmocka_unit_test(what_stands_between_entries_is_kept),
      cmocka_unit_test(imports_are_passed_over),
      cmocka_unit_test(a_mistake_is_given_its_line),
      cmocka_unit_test(a_written_literal_reads_back),
      cmocka_unit_test(arguments_are_bound_as_in_python),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
