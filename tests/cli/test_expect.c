/* verify --expect and suggest, on ops whose rules break and are mended. */
#include <stdlib.h>
#include <string.h>

#include "support/command.h"
#include "support/folder.h"

#define verify(...)                                                                                \
  run_vmapcheck("verify", "--plugin", TEST_PLUGIN("mending"), "--profile", "quick", __VA_ARGS__)
#define verify_expecting(...) verify("--expect", "known", __VA_ARGS__)

static void break_rules(const char *names) { setenv("BROKEN", names, true); }

static void expect(const char *text) { put_file("known", text, strlen(text)); }

static void assert_ends(const command *run, int status, const char *part) {
  assert_status(run, status);
  assert_contains(status == 2 ? run->err : run->out, part);
}

static void suggestions_turn_a_run_green_until_something_changes(void **state) {
  break_rules("values typed_f64 crash hang plain");
  command *red = verify("mend::*", "--timeout", "0.5", "--results", "results", "--json");
  assert_status(red, 1);
  command *suggested = run_vmapcheck("suggest", "results");
  assert_string_equal(suggested->out, "# vmap_exhaustive\n"
                                      "skip('mend::crash'),\n"
                                      "skip('mend::hang', dtypes=['f64']),\n"
                                      "xfail('mend::pair', ''),\n"
                                      "xfail('mend::typed', dtypes=['f64']),\n"
                                      "xfail('mend::values'),\n");
  put_file("red.json", red->out, strlen(red->out));
  assert_string_equal(run_vmapcheck("suggest", "red.json")->out, suggested->out);

  expect(suggested->out);
  command *green = verify_expecting("mend::*", "--json");
  assert_status(green, 0);
  assert_int_equal(json_int_at(green, "failed"), 0);
  assert_int_equal(json_int_at(green, "skipped"), 9);
  assert_true(json_int_at(green, "xfailed") > 0);
  assert_int_equal(json_int_at(green, "cases"),
                   json_int_at(green, "passed") + json_int_at(green, "xfailed") + 9);

  break_rules("typed_f64 plain");
  assert_ends(verify_expecting("mend::*"), 1,
              "STALE known:6: xfail('mend::values'): all its cases passed; delete line 6");
  break_rules("values typed_f64 plain variant");
  assert_ends(verify_expecting("mend::*"), 1, "FAILED mend::pair.other (1 of");
}

static void suggestions_can_be_appended_to_a_list_without_a_last_line_break(void **state) {
  break_rules("values");
  verify("values", "--results", "results");
  expect("# vjp\nxfail('typed'),");
  assert_status(finish_command(start_command(
                    WORDS("/bin/sh", "-c", "\"$0\" suggest results >> known", VMAPCHECK))),
                0);
  assert_status(verify_expecting("values"), 0);
}

static void an_entry_for_one_dtype_hides_no_other(void **state) {
  break_rules("typed_f32 typed_f64");
  expect("xfail('typed', dtypes=['f32'])");
  command *run = verify_expecting("typed", "--config", first_cases("typed", 4), "--json",
                                  "--results", "results");
  assert_status(run, 1);
  assert_int_equal(json_int_at(run, "failed"), json_int_at(run, "xfailed"));
  assert_contains(json_text_at(run, "failures.0.id"), "/f64/");
  assert_contains(json_text_at(run, "expected_failures.0.id"), "/f32/");
  assert_ends(run_vmapcheck("suggest", "results"), 0, "xfail('mend::typed', dtypes=['f64']),");
}

static void an_entry_for_one_kind_or_axis_hides_no_other(void **state) {
  break_rules("values");
  expect("xfail('values', axes=['layouts', 'nesting'])");
  command *run = verify_expecting("values", "--json");
  assert_status(run, 1);
  assert_string_equal(json_text_at(run, "expected_failures.0.axes.0"), "layouts");
  assert_string_equal(json_text_at(run, "failures.0.axes.0"), "positions");
  assert_int_equal(json_int_at(run, "failed") + json_int_at(run, "xfailed"),
                   json_int_at(verify("values", "--json"), "failed"));
  expect("xfail('values', kind='dtype')");
  run = verify_expecting("values");
  assert_ends(run, 1, "FAIL mend::values");
  assert_ends(run, 1, "xfail('values', kind='dtype'): no case failed in that way; delete line 1");
}

static void narrow_suggestions_turn_a_run_green(void **state) {
  break_rules("values");
  command *red = verify("values", "--results", "results", "--json");
  put_file("red.json", red->out, strlen(red->out));
  command *suggested = run_vmapcheck("suggest", "--narrow", "results");
  assert_contains(suggested->out, "xfail('mend::values', kind='values'),");
  assert_string_equal(run_vmapcheck("suggest", "--narrow", "red.json")->out, suggested->out);
  expect(suggested->out);
  assert_status(verify_expecting("values"), 0);
  assert_status(run_vmapcheck("merge", "results", "--expect", "known"), 0);
}

static void a_skip_may_leave_out_only_some_axes(void **state) {
  break_rules("");
  expect("skip('values', axes='layouts')\nxfail('values', axes='layouts')");
  assert_status(verify_expecting("values", "--results", "results"), 0);
  command *run = run_vmapcheck("merge", "results", "--json");
  assert_int_equal(json_int_at(run, "axes.layouts"), 0);
  assert_true(json_int_at(run, "axes.nesting") > 0);
  assert_string_equal(json_text_at(run, "why_left_out.layouts"), "an entry skips it");
  assert_string_equal(json_text_at(run, "expectations.0.standing"), "used");
  assert_string_equal(json_text_at(run, "expectations.1.standing"), "unjudged");
}

static void an_expected_hang_fails_if_it_leaves_other_dtypes_unchecked(void **state) {
  break_rules("hang");
  expect("xfail('hang', dtypes=['f64'])");
  assert_ends(verify_expecting("hang", "--timeout", "0.3"), 1, "FAIL mend::hang: hangs");
}

static void an_entry_is_judged_only_by_all_its_cases(void **state) {
  break_rules("plain");
  expect(
      "xfail('pair')\nxfail('values')\nxfail('typed', device_type='cuda')\n# jvp\nxfail('typed')");
  assert_ends(verify_expecting("pair.other", "typed", "--results", "results"), 0,
              "4 of the entries");
  assert_ends(run_vmapcheck("merge", "results"), 0, "4 of the entries");
  static const char one[] = "{\"values\": {\"selection\": {\"default\": {\"maximum\": 1}}}}";
  put_file("config", one, strlen(one));
  assert_status(verify_expecting("values", "--config", "config"), 0);
  static const char all[] = "{\"values\": {\"selection\": {\"default\": {\"all\": true}}}}";
  put_file("config", all, strlen(all));
  assert_ends(verify_expecting("values", "--config", "config", "--results", "results"), 1, "STALE");
  assert_ends(run_vmapcheck("merge", "results"), 1, "STALE");
}

static void merge_decides_what_is_stale(void **state) {
  break_rules("values crash");
  expect("xfail('values', until='2001-01-01')\nxfail('typed')\nskip('crash')");
  assert_status(
      verify_expecting("mend::*", "--today", "2001-01-01", "--shard", "1/2", "--results", "1"), 0);
  assert_status(
      verify_expecting("mend::*", "--today", "2001-01-01", "--shard", "2/2", "--results", "2"), 0);
  command *merged = run_vmapcheck("merge", "1", "2", "--json");
  assert_status(merged, 1);
  assert_int_equal(json_int_at(merged, "failed"), 0);
  assert_string_equal(json_text_at(merged, "expectations.1.standing"), "stale");
  expect("xfail('values')");
  assert_ends(run_vmapcheck("merge", "1", "2", "--expect", "known"), 0,
              "not run, by an entry that no longer applies");
  expect("xfail('valeus')");
  assert_ends(run_vmapcheck("merge", "1", "2", "--expect", "known"), 2,
              "known:1: 'valeus' matches");
}

static void an_expired_entry_is_named_and_does_not_apply(void **state) {
  break_rules("values");
  expect("xfail('values', until='2027-03-01', reason='soon')");
  assert_ends(verify_expecting("values", "--today", "2027-03-01"), 0, "by known:1: soon");
  assert_ends(verify_expecting("values", "--today", "2027-03-02"), 1,
              "known:1: xfail('values') held until 2027-03-01");
  assert_ends(verify_expecting("values", "--today", "2027-02-30"), 2, "there is no date");
}

static void a_dry_run_lists_the_missing_rules(void **state) {
  break_rules("");
  command *run = verify("mend::*", "--no-fallback", "--dry-run");
  assert_status(run, 0);
  assert_string_equal(run->out, "# vmap_exhaustive\nxfail('mend::bare'),\n");
  expect(run->out);
  assert_status(verify_expecting("mend::*", "--no-fallback"), 0);
  assert_ends(verify("bare", "--dry-run"), 2, "add --no-fallback");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      folder_test(suggestions_turn_a_run_green_until_something_changes),
      folder_test(suggestions_can_be_appended_to_a_list_without_a_last_line_break),
      folder_test(an_entry_for_one_dtype_hides_no_other),
      folder_test(an_entry_for_one_kind_or_axis_hides_no_other),
      folder_test(narrow_suggestions_turn_a_run_green),
      folder_test(a_skip_may_leave_out_only_some_axes),
      folder_test(an_expected_hang_fails_if_it_leaves_other_dtypes_unchecked),
      folder_test(an_entry_is_judged_only_by_all_its_cases),
      folder_test(merge_decides_what_is_stale),
      folder_test(an_expired_entry_is_named_and_does_not_apply),
      folder_test(a_dry_run_lists_the_missing_rules),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
