#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "reports.h"

static void each_op_and_suite_is_a_testcase(void **state) {
  assert_status(VERIFY_QUICKLY("vc::neg", "vc::nonzero", "--suite", "vmap_exhaustive,vjp",
                               "--junit", "r.xml"),
                0);
  const char *xml = text_of("r.xml");
  assert_contains(xml, "<testsuites name=\"vmapcheck\" tests=\"4\" failures=\"0\" errors=\"0\"");
  assert_contains(xml,
                  "<testsuite name=\"vjp\" tests=\"2\" failures=\"0\" errors=\"0\" skipped=\"1\"");
  assert_contains(xml, "<testcase classname=\"vmapcheck.vjp\" name=\"vc::neg\" time=\"");
  assert_contains(xml,
                  "<skipped type=\"not_applicable\" message=\"does not apply: its shape depends");
}

static void a_wrong_rule_is_a_failure_and_a_crash_is_an_error(void **state) {
  assert_status(VERIFY_QUICKLY("--plugin", TEST_PLUGIN("hostile"), "picky", "hostile::aborts",
                               "--junit", "r.xml"),
                1);
  const char *xml = text_of("r.xml");
  assert_contains(xml, "tests=\"2\" failures=\"1\" errors=\"1\" skipped=\"0\"");
  assert_contains(xml, "<failure type=\"raises\"");
  assert_contains(xml, "<error type=\"crash\"");
  assert_contains(xml, "'markup::picky/f32/");
}

static void a_testcase_has_the_time_of_its_units_even_those_that_hung(void **state) {
  static const char before[] = "name=\"hostile::hangs\" time=\"";
  VERIFY_QUICKLY("--plugin", TEST_PLUGIN("hostile"), "hostile::hangs", "--timeout", "0.1",
                 "--results", "r.jsonl");
  assert_status(run_vmapcheck("merge", "r.jsonl", "--junit", "r.xml"), 1);
  assert_contains(text_of("r.xml"), before);
  assert_true(strtod(strstr(text_of("r.xml"), before) + strlen(before), NULL) >= 0.1);
}

static void expected_failures_are_skipped_and_a_stale_one_fails(void **state) {
  put_text("known.txt", EXPECTATIONS);
  assert_status(
      VERIFY_QUICKLY("shouts", "vc::neg", "vc::exp", "--expect", "known.txt", "--junit", "r.xml"),
      1);
  const char *xml = text_of("r.xml");
  assert_contains(xml, "tests=\"3\" failures=\"1\" errors=\"0\" skipped=\"2\"");
  assert_contains(xml, "<skipped type=\"xfail\"");
  assert_contains(xml, "known.txt:1: xfail('shouts') (&lt;b&gt;loud)");
  assert_contains(xml, "<failure type=\"stale_xfail\" message=\"it passes now; delete known.txt:2");
  assert_contains(xml, "<skipped type=\"skip\" message=\"skipped by known.txt:3");
}

static void hostile_names_and_messages_stay_text(void **state) {
  put_hostile_program();
  command *run = VERIFY_QUICKLY("shouts", HOSTILE_PATH, "--junit", "r.xml");
  assert_contains(text_of("r.xml"), ESCAPED_MESSAGE);
  assert_contains(text_of("r.xml"), "name=\"" ESCAPED_PATH ":f\"");
  assert_contains(run->out, "\\x1b[2J \\xc2\\x9b \\xff");
}

static void an_interrupted_run_is_an_error(void **state) {
  command *run = start_command(WORDS(VMAPCHECK, "verify", "--plugin", TEST_PLUGIN("hostile"),
                                     "forks_and_hangs", "--junit", "r.xml"));
  await_output(run, "has child");
  kill(run->pid, SIGTERM);
  finish_command(run);
  assert_contains(text_of("r.xml"), "<skipped type=\"unfinished\"");
  assert_contains(text_of("r.xml"), "<error type=\"interrupted\"");
}

static void a_path_that_cannot_be_written_is_refused_before_the_run(void **state) {
  static const char *const paths[] = {"no/such/folder.xml", ".", "", "-"};
  for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
    command *run = VERIFY_QUICKLY("vc::neg", "--html", "r.html", "--junit", paths[i]);
    assert_status(run, 2);
    assert_contains(run->err, "cannot write");
    assert_string_equal(run->out, "");
    assert_int_not_equal(access("r.html", F_OK), 0);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      folder_test(each_op_and_suite_is_a_testcase),
      folder_test(a_wrong_rule_is_a_failure_and_a_crash_is_an_error),
      folder_test(a_testcase_has_the_time_of_its_units_even_those_that_hung),
      folder_test(expected_failures_are_skipped_and_a_stale_one_fails),
      folder_test(hostile_names_and_messages_stay_text),
      folder_test(an_interrupted_run_is_an_error),
      folder_test(a_path_that_cannot_be_written_is_refused_before_the_run),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
