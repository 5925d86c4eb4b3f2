/* Files of functions, and files of tests. */
#include <locale.h>
#include <stdlib.h>

#include "base/common.h"
#include "base/text.h"
#include "support/folder.h"
#include "trace/test_file.h"
#include "trace/text.h"
#include "trace/text_checks.h"

static int open_both(void **state) {
  void **both = calloc(2, sizeof(void *));
  *state = both;
  return !both || open_context(&both[0]) || enter_folder(&both[1]);
}

static int close_both(void **state) {
  void **both = *state;
  int failed = leave_folder(&both[1]) | close_context(&both[0]);
  free(both);
  return failed;
}

#define file_test(test) cmocka_unit_test_setup_teardown(test, open_both, close_both)

static vc_ctx *context_of(void **state) { return *(void **)*state; }

static const char *file_with(const char *text) {
  put_file("a.vc", text, strlen(text));
  return "a.vc";
}

static void all_functions_load_in_order_and_print_to_a_stream(void **state) {
  vc_ctx *c = context_of(state);
  vc_programs all = vc_load_programs(
      c, file_with("func z() { return }\nfunc a(%x: i8[]) {\n\n%y = neg(%x) return %y }"));
  assert_int_equal(all.count, 2);
  assert_string_equal(all.items[1]->file, "a.vc");
  assert_int_equal(all.items[1]->instructions[0].line, 4);
  FILE *stream = fopen("b.vc", "w");
  assert_true(vc_print_program(c, all.items[0], stream));
  assert_true(vc_print_program(c, all.items[1], stream));
  fclose(stream);
  vc_programs_free(all);
  char text[200];
  get_file("b.vc", text, sizeof text);
  assert_string_equal(text, "func z() -> () {\n  return\n}\n"
                            "func a(%x: i8[]) -> i8[] {\n  %y: i8[] = neg(%x)\n  return %y\n}\n");

  assert_int_equal(vc_load_programs(c, file_with("func z() { return } ?")).count, 0);
  assert_error(c, VC_ERROR_ARGUMENT, "a.vc:1:21: expected 'func'");
  assert_null(vc_load_program(c, "missing.vc", NULL));
  assert_error(c, VC_ERROR_ARGUMENT, "cannot read missing.vc");
}

static void places_are_the_same_however_the_file_was_saved(void **state) {
  static const char *const texts[] = {"func f() { # a\n\n ?\n", "func f() { # a\r\n\r\n ?\r\n",
                                      "func f() { # a\r\r ?\r\x1A",
                                      "\357\273\277func f() {\n\n\xEF\xBB\xBF\xC2\xA0?"};
  vc_ctx *c = context_of(state);
  const char *expected = "a.vc:3:2: expected an instruction, such as %y = neg(%x), or 'return', "
                         "found '?'\n ?\n ^";
  for (int i = 0; i < VC_LENGTH(texts); i++) {
    assert_null(vc_load_program(c, file_with(texts[i]), NULL));
    assert_error(c, VC_ERROR_ARGUMENT, expected);
  }
  char wide[64] = "\xFF\xFE";
  for (size_t i = 0; texts[1][i]; i++)
    wide[2 + 2 * i] = texts[1][i];
  put_file("a.vc", wide, 2 + 2 * strlen(texts[1]));
  assert_null(vc_load_program(c, "a.vc", NULL));
  assert_error(c, VC_ERROR_ARGUMENT, expected);
}

static void a_decimal_comma_in_the_locale_changes_nothing(void **state) {
  static const char definition[] =
      "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n";
  put_file("comma.txt", definition, strlen(definition));
  /* It reports the other categories as missing, so its status says nothing. */
  /* NOLINTNEXTLINE(cert-env33-c) */
  assert_int_not_equal(system("localedef -c -i ./comma.txt ./comma >/dev/null 2>&1"), -1);
  setenv("LOCPATH", ".", 1);
  if (!setlocale(LC_NUMERIC, "comma"))
    skip();
  assert_string_equal(localeconv()->decimal_point, ",");
  assert_round_trip(context_of(state), "func f(%x: f32[] range(0.5, 1.5e+20)) -> () {\n"
                                       "  %0: f64[2] = const [0.30000000000000004, 2.5e-07]\n"
                                       "  %1: f32[] = mul.Scalar(%x, other=1.25)\n"
                                       "  return\n"
                                       "}\n");
  setlocale(LC_NUMERIC, "C");
}

static void describe_test(const vc_program_test *test, void *user) {
  const char *mistake = test->mistake.message;
  assert_true((test->program == NULL) == (test->mistake.kind != VC_OK));
  if (test->program)
    vc_put(user, "%d <%s> <%s> print=%d failure=%d %s\n", test->line, test->name, test->passes,
           test->prints, test->expects_failure, test->program->name);
  else
    vc_put(user, "%d <%s> %.*s\n", test->line, test->name, (int)strcspn(mistake, "\n"), mistake);
}

static void assert_tests(vc_ctx *c, const char *text, bool readable, const char *expected) {
  char described[2000];
  vc_writer writer = VC_WRITER(described);
  assert_int_equal(vc_visit_tests(c, file_with(text), NULL, describe_test, &writer), readable);
  assert_string_equal(described, expected);
}

static void tests_have_optional_fields_in_any_order(void **state) {
  assert_tests(context_of(state),
               "version 1\n"
               "test first {\n"
               "  passes  vmap(in_dims=[1, 1], batch_size=4), dce  # CHECK: }\r\n"
               "  expect_failure True\n"
               "  func f() { return }\n"
               "  print False\n"
               "}\n"
               "test { func g() { return } }\n"
               "test first { passes\n func h() { return } }\n",
               true,
               "2 <first> <vmap(in_dims=[1, 1], batch_size=4), dce> print=0 failure=1 f\n"
               "8 <> <> print=1 failure=0 g\n"
               "9 <first> <> print=1 failure=0 h\n");
  assert_tests(context_of(state), "# none\n", true, "");
}

static void a_mistake_in_a_test_does_not_stop_later_ones(void **state) {
  assert_tests(context_of(state),
               "test a { func f() { %y = neg(%x)\n return } }\n"
               "test b { func f() { return }\n"
               "test c { print yes } test d { }\n"
               "test e { print True print True }\n"
               "test f-g { func f() { return } }\n"
               "test h { func f() { return } }\n"
               "test i { func f() {",
               true,
               "1 <a> a.vc:1:30: unknown variable %x\n"
               "3 <b> a.vc:4:1: expected 'passes', 'print', 'expect_failure', 'func' or '}', "
               "found 'test'\n"
               "4 <c> a.vc:4:16: expected True or False, found 'yes'\n"
               "4 <d> a.vc:4:31: the test has no `func`\n"
               "5 <e> a.vc:5:21: the test already has `print`\n"
               "6 <f> a.vc:6:7: expected '{' after a name of letters, digits and _, found '-'\n"
               "7 <h> <> print=1 failure=0 f\n"
               "8 <i> a.vc:8:20: expected an instruction, such as %y = neg(%x), or 'return', "
               "found the end\n");
}

static void note_name(const vc_program_test *test, void *user) { vc_put_text(user, test->name); }

static void a_line_full_of_mistakes_is_given_up(void **state) {
  char text[1000], names[100];
  vc_writer writer = VC_WRITER(text), visited = VC_WRITER(names);
  for (int i = 0; i < 40; i++)
    vc_put_text(&writer, "test a { x } ");
  vc_put_text(&writer, "\ntest b { x } test c { func f() { return } }");
  assert_true(vc_visit_tests(context_of(state), "a.vc", text, note_name, &visited));
  assert_string_equal(names, "aaaaaaaaaaaaaaaabc");
}

static void a_mistake_between_tests_is_reported_after_them_all(void **state) {
  vc_ctx *c = context_of(state);
  assert_tests(
      c, "test a { func f() { return } }\nfunc g() { return }\ntest b { func f() { return } }}",
      false, "1 <a> <> print=1 failure=0 f\n3 <b> <> print=1 failure=0 f\n");
  assert_error(c, VC_ERROR_ARGUMENT, "a.vc:2:1: expected a test");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      file_test(all_functions_load_in_order_and_print_to_a_stream),
      file_test(places_are_the_same_however_the_file_was_saved),
      file_test(a_decimal_comma_in_the_locale_changes_nothing),
      file_test(tests_have_optional_fields_in_any_order),
      file_test(a_mistake_in_a_test_does_not_stop_later_ones),
      file_test(a_line_full_of_mistakes_is_given_up),
      file_test(a_mistake_between_tests_is_reported_after_them_all),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
