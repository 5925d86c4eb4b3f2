/* What was written for release 1.0 still works. The files in 1.0/ are never edited. */
#include "support/command.h"
#include "support/folder.h"

#define KEPT(name) (VC_SOURCE_DIR "/tests/compatibility/1.0/" name)
#define PLUGIN TEST_PLUGIN("source_1_0")

static void its_plugin_passes_every_suite(void **state) {
  assert_status(run_vmapcheck("verify", "--plugin", PLUGIN, "old::cube", "vc::neg", "--suite",
                              "all", "--profile", "quick"),
                0);
}

static void its_binary_loads_and_is_judged_rightly(void **state) {
  command *run = run_vmapcheck("verify", "--plugin", TEST_PLUGIN("binary_1_0"), "built::*",
                               "--profile", "quick", "--json");
  assert_status(run, 1);
  assert_int_equal(json_int_at(run, "results.0.failed"), 0);
  assert_true(json_int_at(run, "results.0.compared") > 0);
  assert_string_equal(json_text_at(run, "failures.0.op"), "built::identity");
}

static void its_program_verifies(void **state) {
  assert_status(
      run_vmapcheck("verify", "--plugin", PLUGIN, KEPT("program.vc"), "--profile", "quick"), 0);
}

static void its_expectations_excuse_the_failure(void **state) {
  command *run = run_vmapcheck("verify", "--plugin", PLUGIN, "old::*", "--profile", "quick",
                               "--expect", KEPT("expectations.txt"), "--json");
  assert_status(run, 0);
  assert_true(json_int_at(run, "xfailed") > 0);
}

static void its_files_in_latin_1_open_once_converted(void **state) {
  static const char text[] = "# caf\xE9\nskip('old::identity'),\n";
  put_file("old.txt", text, sizeof text - 1);
  assert_status(run_vmapcheck("verify", "--plugin", PLUGIN, "old::*", "--expect", "old.txt"), 2);
  assert_status(
      run_program("/usr/bin/iconv", "-f", "LATIN1", "-t", "UTF-8", "-o", "new.txt", "old.txt"), 0);
  assert_status(run_vmapcheck("verify", "--plugin", PLUGIN, "old::*", "--expect", "new.txt"), 0);
}

static void its_results_merge_and_their_case_replays(void **state) {
  command *run = run_vmapcheck("merge", KEPT("results.jsonl"), "--json");
  assert_status(run, 1);
  assert_string_equal(json_text_at(run, "failures.0.op"), "old::identity");
  assert_status(run_vmapcheck("replay", "--plugin", PLUGIN, json_text_at(run, "failures.0.id")), 1);
  run = run_vmapcheck("suggest", KEPT("results.jsonl"));
  assert_contains(run->out, "identity");
}

static void its_allow_list_excuses_the_break_in_its_schemas(void **state) {
  command *run = run_vmapcheck("schemas", "check", "--plugin", PLUGIN, "--existing-schemas",
                               KEPT("schemas.txt"), "--allow", KEPT("allow.txt"), "--json");
  assert_status(run, 0);
  assert_int_equal(json_array_size(json_at(run, "allowed")), 1);
  assert_int_equal(json_int_at(run, "not_parsed"), 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(its_plugin_passes_every_suite),
      cmocka_unit_test(its_binary_loads_and_is_judged_rightly),
      cmocka_unit_test(its_program_verifies),
      cmocka_unit_test(its_expectations_excuse_the_failure),
      folder_test(its_files_in_latin_1_open_once_converted),
      cmocka_unit_test(its_results_merge_and_their_case_replays),
      cmocka_unit_test(its_allow_list_excuses_the_break_in_its_schemas),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
