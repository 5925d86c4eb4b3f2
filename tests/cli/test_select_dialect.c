/* What configurations and records may have beyond JSON, and where a mistake in them is shown. */
#include <string.h>

#include "base/common.h"
#include "support/command.h"
#include "support/folder.h"

#define CRITERIA(keys) "{'f': {'selection': {'default': {" keys "}}}}"
#define RECORD(id, value) "{'id': " id ", 'op': 'f', 'args': {'own': " id ", 'k': " value "}}\n"

static command *select_from(const char *config, const char *records) {
  put_file("c.json", config, strlen(config));
  put_file("t.jsonl", records, strlen(records));
  return run_vmapcheck("select", "--config", "c.json", "--from", "t.jsonl");
}

static void numbers_that_json_libraries_refuse_keep_their_values(void **state) {
  /* clang-format off */
  static const char records[] =
      RECORD("'a'", "NaN") RECORD("'b'", "'nan'")
      RECORD("'c'", "Infinity") RECORD("'d'", "1e999") RECORD("'e'", "-Infinity")
      RECORD("'f'", "18446744073709551614") RECORD("'g'", "'18446744073709551614'")
      RECORD("18446744073709551616", "18446744073709551615");
  /* clang-format on */
  assert_string_equal(
      select_from(CRITERIA("'maximum': Infinity, 'full_params': ['k']"), records)->out,
      "18446744073709551616\na\nc\ne\nf\n");
}

static void pythons_constants_are_those_of_json(void **state) {
  /* clang-format off */
  static const char records[] =
      RECORD("'a'", "[True, False, None,]") RECORD("'b'", "[true, false, null]")
      RECORD("'c'", "[False, True, None]");
  /* clang-format on */
  assert_string_equal(select_from(CRITERIA("'full_params': ['k'], /* , */"), records)->out,
                      "a\nc\n");
}

static void what_stands_in_a_string_is_text(void **state) {
  assert_string_equal(select_from("{}", RECORD("'\"it\\'s\"\t/* True,] */ @1'", "0"))->out,
                      "\"it's\"\t/* True,] */ @1\n");
  assert_string_equal(select_from("{'f@1': {'selection': {'default': {'maximum': 0}}}}",
                                  RECORD("'a'", "0") "{'id': 'b', 'op': 'f@1'}")
                          ->out,
                      "a\n");
}

static void a_name_may_be_repeated_outside_the_selection(void **state) {
  assert_status(select_from("{'f': {'notes': {'a': 1, 'a': 2}}}", RECORD("'a'", "0")), 0);
}

static void a_mistake_is_shown_in_the_users_own_text(void **state) {
  static const char *const cases[][3] = {
      {"/* a\nb */ {'f': {}\n 'g': {}}", "", "c.json:3: expected ',' or '}', found '''"},
      {"{'f': {'selection':\n# a\n{'a': {'all': 1}}}}", "", "c.json:3: 'all' must be true or"},
      {"{'f': 1 2,\n'g}", "", "c.json:1: expected ',' or '}', found '2'"},
      {"\n[]", "", "c.json:2: expected an object"},
      {"{}", "{'id': NaN, 'op': 'f'}", "'id' must be a string"},
      {"{}", "{'a': 1.5, b: 2}", "t.jsonl:1: column 12: expected a name in quotes, found 'b'"},
      {"{}", "{1: 2}", "column 2: expected a name in quotes, found '1'"},
      {"{}", "{'a': [,]}", "column 8: expected a JSON value, found ','"},
      {"{}", "{'a': [1,,]}", "column 10: expected a JSON value, found ','"},
      {"{}", "{'a': nan}", "column 7: expected a JSON value, found 'nan'"},
      {"{}", "{'a': 'C:\\data'}", "unknown escape; write a backslash as \\\\"},
      {"{}", "{} {}", "column 4: expected the end, found '{'"},
  };
  for (int i = 0; i < VC_LENGTH(cases); i++) {
    command *run = select_from(cases[i][0], cases[i][1]);
    assert_status(run, 2);
    assert_contains(run->err, cases[i][2]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      folder_test(numbers_that_json_libraries_refuse_keep_their_values),
      folder_test(pythons_constants_are_those_of_json),
      folder_test(what_stands_in_a_string_is_text),
      folder_test(a_name_may_be_repeated_outside_the_selection),
      folder_test(a_mistake_is_shown_in_the_users_own_text),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
