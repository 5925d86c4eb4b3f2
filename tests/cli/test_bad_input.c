/* Whatever keeps the command from running gets one line on standard error, and exit status 2. */
#include <string.h>

#include "support/command.h"
#include "support/folder.h"

static void check_refusal(const command *run, const char *text, const char *file, int line) {
  check_status(run, 2, file, line);
  check_contains(run->err, text, file, line);
  assert_string_equal(run->out, "");
  assert_int_equal(strncmp(run->err, "vmapcheck: ", strlen("vmapcheck: ")), 0);
  assert_string_equal(run->err + strcspn(run->err, "\n"), "\n");
}

#define assert_refuses(text, ...)                                                                  \
  check_refusal(run_vmapcheck(__VA_ARGS__), text, __FILE__, __LINE__)

static void no_command_shows_the_usage(void **state) {
  command *run = run_program(VMAPCHECK);
  assert_status(run, 2);
  assert_contains(run->err, "Usage: vmapcheck COMMAND");
  assert_string_equal(run->out, "");
}

static void an_unknown_name_gets_the_nearest(void **state) {
  assert_refuses("unknown command 'verfy'; the nearest is verify", "verfy");
  assert_refuses("unknown command 'verfy'; the nearest is verify", "help", "verfy");
  assert_refuses("no option --profil3; the nearest is --profile", "verify", "--profil3");
  assert_refuses("unknown op 'cumsun'", "verify", "cumsun");
  assert_refuses("vc::cumsum", "verify", "neg", "cumsun", "--json");
  assert_refuses("vc::gather", "coverage", "gahter");
  assert_refuses("demo::center", "verify", "--plugin", DEMO_PLUGIN, "centre");
}

static void options_come_after_the_command(void **state) {
  assert_refuses("a command must come before the option --json", "--json", "verify");
}

static void a_pattern_must_match_something(void **state) {
  assert_refuses("demo::*", "verify", "demo::*");
}

static void a_bad_option_says_what_it_takes(void **state) {
  assert_refuses("--jobs takes a whole number from 1", "verify", "--jobs", "0");
  assert_refuses("not '1x'", "verify", "--seed", "1x");
  assert_refuses("--seed takes a whole number", "verify", "--seed", "99999999999999999999");
  assert_refuses("--timeout takes a positive number, not 'nan'", "verify", "--timeout", "nan");
  assert_refuses("--plugin needs a value", "coverage", "--plugin");
  assert_refuses("--json takes no value", "verify", "--json=yes");
  assert_refuses("has no option -x", "verify", "-x");
  assert_refuses("quick, default and exhaustive", "verify", "--profile", "slow");
  assert_refuses("op_has_batch_rule", "verify", "--suite", "vmap_exhaustive,nope");
}

static void a_library_must_be_a_plugin_for_this_version(void **state) {
  static const char *const cases[][2] = {
      {VC_BINARY_DIR "/absent.so", "absent.so: No such file or directory"},
      {VC_SOURCE_DIR "/LICENSE", "LICENSE: it does not load as a shared library"},
      {TEST_PLUGIN("no_table"), "no_table.so: it is no vmapcheck plugin"},
      {TEST_PLUGIN("future_abi"), "the plugin has ABI version"},
      {TEST_PLUGIN("unresolved"), "vc_rule_of_the_future"},
      {TEST_PLUGIN("bad_schema"), "in the schema \"bad::unclosed(Tensor x -> Tensor\""},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    assert_refuses(cases[i][1], "verify", "--plugin", cases[i][0], "--json");
    assert_refuses(cases[i][1], "coverage", "--plugin", cases[i][0]);
  }
}

static void a_cut_off_plugin_is_refused(void **state) {
  assert_status(run_program("/bin/sh", "-c", "head -c 3000 \"$0\" > cut.so", DEMO_PLUGIN), 0);
  assert_refuses("cut.so: the file is cut off", "verify", "--plugin", "cut.so");
}

static void a_bad_sample_is_located(void **state) {
  assert_refuses("column 5: 'postive' is no domain", "verify", "--plugin",
                 TEST_PLUGIN("bad_sample"), "bad::*");
  assert_refuses("bad::typo", "coverage", "--plugin", TEST_PLUGIN("bad_sample"), "bad::*");
}

static void replay_needs_one_id_of_a_known_op(void **state) {
  assert_refuses("replay takes one case id", "replay");
  assert_refuses("unknown op 'nge'", "replay", "nge/f32/s0/in=0/b=2");
  assert_refuses("bad case id: 'f33' is no dtype", "replay", "neg/f33/s0/in=0/b=2");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(no_command_shows_the_usage),
      cmocka_unit_test(an_unknown_name_gets_the_nearest),
      cmocka_unit_test(options_come_after_the_command),
      cmocka_unit_test(a_pattern_must_match_something),
      cmocka_unit_test(a_bad_option_says_what_it_takes),
      cmocka_unit_test(a_library_must_be_a_plugin_for_this_version),
      folder_test(a_cut_off_plugin_is_refused),
      cmocka_unit_test(a_bad_sample_is_located),
      cmocka_unit_test(replay_needs_one_id_of_a_known_op),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
