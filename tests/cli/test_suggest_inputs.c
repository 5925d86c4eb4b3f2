/* suggest tells a failure from what only looks like one, and refuses what it does not understand.
 */
#include <string.h>

#include "base/common.h"
#include "support/command.h"
#include "support/folder.h"

#define NEG "a.py::T::test_jvp_neg_cpu_float32"
#define ABS "a.py::T::test_jvp_abs_cpu_float32"
#define ONLY_NEG "# jvp\nxfail('neg', device_type='cpu'),\n"
#define HEADING(op) "___ T.test_jvp_" op "_cpu_float32 ___\n"

static command *suggest(const char *text) {
  put_file("log", text, strlen(text));
  return run_vmapcheck("suggest", "log");
}

static void a_subtest_that_fails_is_a_failure_of_its_test(void **state) {
  static const char *const logs[] = {
      "SUBFAILED(n=3) " NEG " - AssertionError",
      "SUBFAILED[PASSED " ABS " [x]] (s='a) b') " NEG,
      "[gw1] [ 50%] \033[31mSUBFAILED\033[0m(<subtest>) " NEG,
      "[why] (n=3) SUBFAIL " NEG " - E",
      NEG " SUBFAILED[why] (n=3) [ 9%]\n" NEG " PASSED [ 9%]",
      NEG " (n=3) SUBFAIL [ 9%]\n" ABS " [FAILED] (s='FAILED') SUBPASS",
  };
  for (int i = 0; i < VC_LENGTH(logs); i++) {
    command *run = suggest(logs[i]);
    assert_string_equal(run->out, ONLY_NEG);
    assert_string_equal(run->err, "");
  }
}

static void an_unexpected_success_gets_no_xfail(void **state) {
  static const char *const logs[][2] = {
      {"FAILED " ABS " - Failed: Unexpected success\nFAILED " NEG, "delete its xfail"},
      {ABS " FAILED [50%]\nFAILED " NEG "\nFAILED " ABS " - [XPASS(str...", "delete its xfail"},
      {HEADING("abs") "Unexpected success\n" HEADING("neg") "self = <T>\nE  Unexpected success\n"
                                                            "FAILED " ABS "\nFAILED " NEG,
       "delete its xfail"},
      {"10:00 _ T.test_jvp_abs_cpu_float32 _\n10:00 [gw0] linux\n10:00 [XPASS(strict)] why\n"
       "10:00 FAILED " ABS " - ...\n10:00 FAILED " NEG " - ...",
       "delete its xfail"},
      {HEADING("neg") "self = <T>\nFAILED " NEG " - Failed: ...\nFAILED " ABS " - Failed: ...",
       "the message is cut off"},
  };
  for (int i = 0; i < VC_LENGTH(logs); i++) {
    command *run = suggest(logs[i][0]);
    assert_string_equal(run->out, ONLY_NEG);
    assert_contains(run->err, logs[i][1]);
    assert_contains(run->err, ABS);
  }
}

#define SUMMARY "=== short test summary info ===\n"
#define SHORT_TRACEBACKS                                                                           \
  "=== FAILURES ===\nE   Failed: wrong\n/a.py:5: Failed: no Unexpected success\n"                  \
  "Unexpected success\n/b.py:366: Failed: Unexpected success\n"

static void tracebacks_of_one_line_are_matched_by_their_order(void **state) {
  command *run =
      suggest(SHORT_TRACEBACKS "=== warnings summary ===\n  /a.py:1: UserWarning: x\n" SUMMARY
                               "FAILED " NEG " - Failed:...\nFAILED " ABS "\n2 failed in 0.1s");
  assert_string_equal(run->out, ONLY_NEG);
  assert_contains(run->err, "delete its xfail: FAILED " ABS);
  assert_null(strstr(run->err, "may be"));
}

static void a_failure_that_may_be_an_unexpected_success_is_named(void **state) {
  static const char *const tracebacks[] = {"", SHORT_TRACEBACKS "/a.py:9: printed by a test\n"};
  for (int i = 0; i < VC_LENGTH(tracebacks); i++) {
    char log[1024];
    snprintf(log, sizeof log,
             "%s" SUMMARY "FAILED " NEG " - assert 0\nFAILED " ABS "\n2 failed in 0.1s",
             tracebacks[i]);
    command *run = suggest(log);
    assert_contains(run->out, "xfail('abs'");
    assert_contains(run->err, "may be an unexpected success");
    assert_contains(run->err, "  abs [jvp]");
    assert_null(strstr(run->err, "neg"));
  }
}

#define VERBOSE_RUN NEG " FAILED [50%]\n" SUMMARY "FAILED " NEG " - assert 0\n"

static void failures_that_are_counted_but_not_listed_are_mentioned(void **state) {
  assert_string_equal(suggest(VERBOSE_RUN "1 failed in 0.1s")->err, "");
  assert_contains(suggest(VERBOSE_RUN "2 failed in 0.1s")->err, "counts 1 more failure than");
  command *run = suggest(VERBOSE_RUN "1 failed in 0.1s\nFFF\n= 3 failed, 1 passed in 0.1s =");
  assert_string_equal(run->out, ONLY_NEG);
  assert_contains(run->err, "counts 3 more failures than");
}

static void dtypes_are_written_as_pytorch_and_expect_both_take_them(void **state) {
  const char *entries = suggest("FAILED a.py::T::test_jvp_neg_cpu_float64\n"
                                "FAILED a.py::T::test_jvp_neg_cpu_bool\n")
                            ->out;
  assert_contains(entries, "dtypes=[torch.bool, torch.float64]");
  put_file("known.txt", entries, strlen(entries));
  command *run = run_vmapcheck("verify", "neg", "--suite=jvp", "--profile=quick",
                               "--expect=known.txt", "--json");
  assert_string_equal(json_text_at(run, "expectations.0.standing"), "stale");
}

static void only_a_log_without_faults_has_nothing_to_suggest(void **state) {
  static const char *const refused[] = {"",
                                        "Segmentation fault\n",
                                        "{\"cpu\": \"x\"}",
                                        "FAILED demo::center (1 of 3 ops)\n",
                                        "..F\n1 failed, 2 passed in 0.05s\n",
                                        "note\n{\"ops\": 1, \"xfailed\": 0, \"failures\": ["};
  for (int i = 0; i < VC_LENGTH(refused); i++) {
    command *run = suggest(refused[i]);
    assert_status(run, 2);
    assert_null(strstr(run->err, "nothing to suggest"));
  }
  assert_contains(suggest("...\n2 passed, 1 xfailed in 0.05s\n")->err, "nothing to suggest");
  assert_contains(suggest(NEG " PASSED")->err, "nothing to suggest");
  assert_contains(suggest("ERROR a.py - ImportError\n1 error in 0.05s")->err, "could not be run");
  assert_string_equal(suggest("out:\n{\"failures\": []}\nFAILED " NEG)->out, ONLY_NEG);
}

static void json_and_results_are_found_among_other_text(void **state) {
  static char results[1 << 17], text[1 << 18];
  const char *json = run_vmapcheck("verify", "--plugin", DEMO_PLUGIN, "demo::center",
                                   "--profile=quick", "--json", "--results=r")
                         ->out;
  get_file("r", results, sizeof results);
  const char *const parts[][3] = {{"building {\"a\": 1} {\n", json, ""},
                                  {"no line break", json, "\nexit 1 }\n"},
                                  {"{\"failures\": [], \"results\": []}\n", json, ""},
                                  {"$ cat r\n", results, ""},
                                  {"", results, "bye\n{\"a\": 1}\nFAILED demo::center\n"},
                                  {"", results, json}};
  for (int i = 0; i < VC_LENGTH(parts); i++) {
    snprintf(text, sizeof text, "%s%s%s", parts[i][0], parts[i][1], parts[i][2]);
    assert_string_equal(suggest(text)->out, "# vmap_exhaustive\nxfail('demo::center'),\n");
  }
  snprintf(text, sizeof text, "%s%.300s", json, json);
  assert_status(suggest(text), 2);
}

/* The log of a job whose tests passed, and which then printed the file. */
static command *suggest_with_prefix(const char *prefix, const char *path) {
  return run_program("/bin/sh", "-c",
                     "{ echo '3 passed in 0.1s'; sed \"s/^/$1/\" $2; } | \"$0\" suggest -",
                     VMAPCHECK, prefix, path);
}

static void lines_with_a_prefix_are_read_or_refused(void **state) {
  const char *json = run_vmapcheck("verify", "--plugin", DEMO_PLUGIN, "demo::center",
                                   "--profile=quick", "--json", "--results=results")
                         ->out;
  put_file("json", json, strlen(json));
  static const char *const paths[] = {"json", "results"};
  for (int i = 0; i < VC_LENGTH(paths); i++) {
    assert_string_equal(suggest_with_prefix("2027-01-02T11:59:17.1234567Z ", paths[i])->out,
                        "# vmap_exhaustive\nxfail('demo::center'),\n");
    command *run = suggest_with_prefix("job-1 | ", paths[i]);
    assert_status(run, 2);
    assert_contains(run->err, "other text on its lines");
  }
}

static void a_clean_run_does_not_hide_the_failures_beside_it(void **state) {
  static char results[1 << 16], text[1 << 17];
  const char *json =
      run_vmapcheck("verify", "neg", "--profile=quick", "--json", "--results=r")->out;
  get_file("r", results, sizeof results);
  snprintf(text, sizeof text, "%s%sFAILED " NEG, results, json);
  assert_string_equal(suggest(text)->out, ONLY_NEG);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      folder_test(a_subtest_that_fails_is_a_failure_of_its_test),
      folder_test(an_unexpected_success_gets_no_xfail),
      folder_test(tracebacks_of_one_line_are_matched_by_their_order),
      folder_test(a_failure_that_may_be_an_unexpected_success_is_named),
      folder_test(failures_that_are_counted_but_not_listed_are_mentioned),
      folder_test(dtypes_are_written_as_pytorch_and_expect_both_take_them),
      folder_test(only_a_log_without_faults_has_nothing_to_suggest),
      folder_test(json_and_results_are_found_among_other_text),
      folder_test(lines_with_a_prefix_are_read_or_refused),
      folder_test(a_clean_run_does_not_hide_the_failures_beside_it),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
