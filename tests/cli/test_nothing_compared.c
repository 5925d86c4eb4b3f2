/* A run that compared nothing does not pass, and does not look as if it had. */
#include <string.h>

#include "base/common.h"
#include "support/command.h"
#include "support/folder.h"

#define QUICK "--profile=quick"
#define HOLLOW "--plugin", TEST_PLUGIN("hollow")

static void put_text(const char *path, const char *text) { put_file(path, text, strlen(text)); }

static void put_files(void) {
  put_text("skip.txt", "skip('neg'), skip('abs')");
  put_text("xfail.txt", "xfail('hollow::optional')");
  put_text("none.json", "{'neg': {'selection': {'default': {'maximum': 0, 'num_errorifs': 0}}}}");
}

static void assert_not_green(command *run, const char *cause) {
  char report[1 << 16];
  assert_status(run, 2);
  assert_contains(run->err, cause);
  assert_contains(json_text_at(run, "error"), cause);
  get_file("r.xml", report, sizeof report);
  assert_contains(report, "<error type=\"nothing_checked\"");
  get_file("r.html", report, sizeof report);
  assert_contains(report, "<h1 class=\"bad\">Nothing was checked</h1>");
  assert_int_equal(remove("r.xml") + remove("r.html"), 0);
}

static void every_report_of_such_a_run_says_so(void **state) {
  const struct {
    const char *words[4];
    const char *cause;
  } cases[] = {
      {{"nonzero"}, "its shape depends on the values"},
      {{"nonzero", "--suite=op_has_batch_rule"}, "its shape depends on the values"},
      {{"neg", "abs", "--expect=skip.txt"}, "an entry skips it"},
      {{"neg", "nonzero", "--expect=skip.txt"}, "an entry skips it"},
      {{"neg", "--config=none.json"}, "the criteria 'default' select none"},
      {{HOLLOW, "hollow::*", "--expect=xfail.txt"}, "as an entry expects"},
  };
  put_files();
  for (int i = 0; i < VC_LENGTH(cases); i++) {
    const char *const *words = cases[i].words;
    assert_not_green(run_vmapcheck("verify", QUICK, "--json", "--junit=r.xml", "--html=r.html",
                                   "--no-plot", "--results=r", words[0], words[1], words[2],
                                   words[3]),
                     cases[i].cause);
    assert_not_green(
        run_vmapcheck("merge", "r", "--json", "--junit=r.xml", "--html=r.html", "--no-plot"),
        cases[i].cause);
    command *run = run_vmapcheck("merge", "r");
    assert_contains(run->out, "NOTHING CHECKED");
    assert_null(strstr(run->out, "PASSED"));
  }
}

static void a_shard_leaves_it_to_merge(void **state) {
  assert_status(run_vmapcheck("verify", "nonzero", QUICK, "--shard=1/2", "--results=1"), 0);
  assert_status(run_vmapcheck("verify", "nonzero", QUICK, "--shard=2/2", "--results=2"), 0);
  assert_status(run_vmapcheck("merge", "1", "2"), 2);
}

static void one_op_that_is_checked_is_enough_and_the_others_are_named(void **state) {
  put_files();
  command *run = run_vmapcheck("verify", "neg", "abs", QUICK, "--config=none.json");
  assert_status(run, 0);
  assert_contains(run->out, "dropped    vc::neg: the selection takes none of its ");
  assert_null(strstr(run->out, "vc::abs"));
  run = run_vmapcheck("verify", "neg", "abs", "nonzero", QUICK, "--config=none.json", "--json");
  assert_int_equal(json_array_size(json_at(run, "unchecked")), 2);
  assert_string_equal(json_text_at(run, "unchecked.0.op"), "vc::neg");
  assert_string_equal(json_text_at(run, "unchecked.1.op"), "vc::nonzero");
}

static void select_names_an_op_that_it_drops(void **state) {
  put_files();
  command *run = run_vmapcheck("select", "neg", "abs", QUICK, "--config=none.json");
  assert_status(run, 0);
  assert_string_equal(run->err,
                      "dropped vc::neg [vmap_exhaustive]: the selection takes none of its tests\n");
  put_text("t.jsonl",
           "{'id': 'a', 'op': 'abs'}\n{'id': 'b', 'op': 'neg'}\n{'id': 'c', 'op': 'neg'}");
  run = run_vmapcheck("select", "--from=t.jsonl", "--config=none.json");
  assert_string_equal(run->out, "a\n");
  assert_string_equal(run->err, "dropped neg: the selection takes none of its tests\n");
}

static void a_suite_that_needs_no_values_passes(void **state) {
  assert_status(run_vmapcheck("verify", "neg", "--suite=op_has_batch_rule"), 0);
  assert_status(run_vmapcheck("verify", "neg", "--suite=vmapvjp_has_batch_rule"), 0);
}

static void only_cases_that_batch_an_op_verify_it(void **state) {
  command *run = run_vmapcheck("verify", HOLLOW, "hollow::*", "--json");
  assert_status(run, 1);
  assert_true(json_int_at(run, "compared") > 0);
  assert_string_equal(json_text_at(run, "failures.0.kind"), "unverified");
  assert_status(run_vmapcheck("verify", "arange"), 0);
}

static void mutating_or_replaying_what_cannot_be_batched_is_no_pass(void **state) {
  command *run = run_vmapcheck("verify", "--mutate", "nonzero", QUICK);
  assert_status(run, 2);
  assert_null(strstr(run->out, "PASSED"));
  run = run_vmapcheck("replay", "vc::nonzero/f32/s0/in=0/b=2", "--json");
  assert_status(run, 2);
  assert_true(json_is_false(json_at(run, "ok")));
}

static void a_function_that_vmap_refuses_is_missing_something(void **state) {
  put_text("f.vc", "func f(%total: f32[2], %x: f32[2]) { add_(%total, %x) return %total }");
  assert_status(run_vmapcheck("coverage", "f.vc", "--missing"), 0);
  command *run = run_vmapcheck("coverage", "f.vc", "--missing", "--in-dims=None,0", "--json");
  assert_status(run, 1);
  assert_string_equal(json_text_at(run, "ops.0.status"), "unbatchable");
}

static void schemas_that_are_all_skipped_are_not_checked(void **state) {
  put_text("schemas.txt", "gone::f() -> ()\n");
  put_text("allow", "dont_parse('::')");
  assert_status(run_vmapcheck("schemas", "check", "--allow=allow"), 2);
}

static void refuse_vmap(vc_foreign_call *call) {
  if (vc_foreign_level_count(call) > 0)
    vc_foreign_fail(call, VC_ERROR_UNBATCHABLE, "never");
  else
    vc_foreign_return(call, vc_foreign_input(call, 0));
}

static void a_report_in_c_is_not_ok(void **state) {
  const vc_foreign_op op = {.schema = "other::same(Tensor(a) x) -> Tensor(a)",
                            .samples = VC_SAMPLES("[2]"),
                            .run = refuse_vmap};
  vc_register(*state, &(vc_plugin)VC_PLUGIN_TABLE(.foreign_ops = VC_FOREIGN_OPS(&op)));
  const vc_report *report =
      vc_verify(*state, NULL, &(vc_verify_options){.suite = "op_has_batch_rule"});
  assert_true(vc_report_count(report, VC_REPORT_SKIPPED) > 0);
  assert_int_equal(vc_report_count(report, VC_REPORT_FAILED), 0);
  assert_false(vc_report_ok(report));
  assert_contains(vc_report_text(report), "NOTHING CHECKED");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      folder_test(every_report_of_such_a_run_says_so),
      folder_test(a_shard_leaves_it_to_merge),
      folder_test(one_op_that_is_checked_is_enough_and_the_others_are_named),
      folder_test(select_names_an_op_that_it_drops),
      cmocka_unit_test(a_suite_that_needs_no_values_passes),
      cmocka_unit_test(only_cases_that_batch_an_op_verify_it),
      cmocka_unit_test(mutating_or_replaying_what_cannot_be_batched_is_no_pass),
      folder_test(a_function_that_vmap_refuses_is_missing_something),
      folder_test(schemas_that_are_all_skipped_are_not_checked),
      context_test(a_report_in_c_is_not_ok),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
