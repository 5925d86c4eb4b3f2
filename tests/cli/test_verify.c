#include <stdlib.h>
#include <string.h>

#include "support/command.h"

static void the_json_has_the_fields_of_the_contract(void **state) {
  command *run = run_vmapcheck("verify", "neg", "cumsum", "--profile", "quick", "--json");
  assert_status(run, 0);
  assert_int_equal(json_int_at(run, "ops"), 2);
  assert_true(json_int_at(run, "passed") > 0);
  assert_int_equal(json_int_at(run, "failed"), 0);
  assert_int_equal(json_int_at(run, "xfailed"), 0);
  assert_int_equal(json_int_at(run, "cases"),
                   json_int_at(run, "passed") + json_int_at(run, "skipped"));
  assert_true(json_number_value(json_at(run, "seconds")) > 0);
  assert_string_equal(run->err, "");
}

static void a_name_selects_its_variants_and_a_pattern_its_matches(void **state) {
  command *run = run_vmapcheck("verify", "sort", "*softmax", "--profile", "quick", "--json");
  assert_int_equal(json_int_at(run, "ops"), 5);
}

static void findings_do_not_depend_on_the_number_of_workers(void **state) {
  command *one = run_vmapcheck("verify", "--plugin", DEMO_PLUGIN, "demo::*", "--profile", "quick",
                               "--seed", "7", "--json", "--jobs", "1");
  command *three = run_vmapcheck("verify", "--plugin", DEMO_PLUGIN, "demo::*", "--profile", "quick",
                                 "--seed", "7", "--json", "--jobs", "3");
  assert_true(json_int_at(one, "failed") > 0);
  assert_true(json_equal(json_at(one, "results"), json_at(three, "results")));
  assert_true(json_equal(json_at(one, "failures"), json_at(three, "failures")));
}

static void without_the_fallback_an_op_needs_a_rule(void **state) {
  static const struct {
    const char *op;
    const char *option;
    int status;
  } cases[] = {
      {"demo::total", "--suite=vmap_exhaustive", 0},
      {"demo::total", "--no-fallback", 1},
      {"demo::total", "--suite=op_has_batch_rule", 1},
      {"demo::diff", "--no-fallback", 0},
      {"demo::center", "--suite=op_has_batch_rule", 0}, /* it compares no values */
      {"demo::center", "--suite=all", 1},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    assert_status(run_vmapcheck("verify", "--plugin", DEMO_PLUGIN, "--profile", "quick",
                                cases[i].op, cases[i].option),
                  cases[i].status);
}

static void prepared_functions_pass_unless_the_rule_is_wrong(void **state) {
  command *run =
      run_vmapcheck("verify", "--prepared", "--plugin", DEMO_PLUGIN, "--profile", "quick", "--json",
                    "softplus", "gather", "max.dim", "add_", "demo::total");
  assert_status(run, 0);
  assert_int_equal(json_int_at(run, "ops"), 5);
  assert_true(json_int_at(run, "passed") > 0);
  run = run_vmapcheck("verify", "--prepared", "--plugin", DEMO_PLUGIN, "--profile", "quick",
                      "center");
  assert_status(run, 1);
  assert_contains(run->out, "FAIL demo::center");
  assert_contains(run->out, "--prepared");
}

static void every_suite_runs_prepared_or_says_that_it_did_not(void **state) {
  command *run =
      run_vmapcheck("verify", "--prepared", "--suite", "all", "--profile", "quick", "tanh");
  assert_status(run, 0);
  assert_contains(run->out, "unprepared vjp ran by plain vmap");
  assert_contains(run->out, "unprepared vjpvjp ran by plain vmap");
  run =
      run_vmapcheck("verify", "--prepared", "--suite=vjp,jvp", "--profile=quick", "--json", "neg");
  assert_true(json_is_false(json_at(run, "suites.0.prepared")));
  assert_true(json_is_true(json_at(run, "suites.1.prepared")));
}

static void a_missing_rule_is_reported_by_name(void **state) {
  command *run = run_vmapcheck("verify", "--plugin", DEMO_PLUGIN, "total", "--no-fallback");
  assert_contains(run->out, "FAIL demo::total");
  assert_contains(run->out, "no batching rule");
}

static void the_json_of_a_replay_names_its_case_and_its_verdict(void **state) {
  const char *id = "demo::center/f32/s0/in=0/b=2";
  command *run = run_vmapcheck("replay", "--plugin", DEMO_PLUGIN, "--json", id);
  assert_status(run, 1);
  assert_string_equal(json_text_at(run, "op"), "demo::center");
  assert_string_equal(json_text_at(run, "id"), id);
  assert_true(json_is_false(json_at(run, "ok")));
  run = run_vmapcheck("replay", "--json", "neg/f32/s0/in=0/b=2/suite=make_fx_exhaustive");
  assert_string_equal(json_text_at(run, "op"), "vc::neg");
  assert_string_equal(json_text_at(run, "suite"), "make_fx_exhaustive");
  assert_string_equal(json_text_at(run, "kind"), "compared");
  assert_true(json_is_true(json_at(run, "ok")));
}

static void what_a_plugin_prints_stays_out_of_the_json(void **state) {
  const char *plugin = TEST_PLUGIN("chatty");
  command *runs[] = {
      run_vmapcheck("verify", "--plugin", plugin, "--json", "neg", "--profile", "quick"),
      run_vmapcheck("coverage", "--plugin", plugin, "--json", "neg"),
      run_vmapcheck("replay", "--plugin", plugin, "--json", "neg/f32/s0/in=0/b=2"), NULL};
  for (int i = 0; runs[i]; i++) {
    assert_status(runs[i], 0);
    assert_true(json_object_size(json_at(runs[i], "")) > 0);
    assert_contains(runs[i]->err, "chatty: loaded");
    assert_contains(runs[i]->err, "chatty: in the rule");
  }
}

static void only_a_terminal_gets_colour(void **state) {
  const char *const *words =
      WORDS(VMAPCHECK, "verify", "--plugin", DEMO_PLUGIN, "center", "--profile", "quick");
  unsetenv("NO_COLOR");
  assert_contains(finish_command(start_on_terminal(words))->out, "\033[");
  assert_null(strchr(finish_command(start_command(words))->out, '\033'));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_json_has_the_fields_of_the_contract),
      cmocka_unit_test(a_name_selects_its_variants_and_a_pattern_its_matches),
      cmocka_unit_test(findings_do_not_depend_on_the_number_of_workers),
      cmocka_unit_test(without_the_fallback_an_op_needs_a_rule),
      cmocka_unit_test(prepared_functions_pass_unless_the_rule_is_wrong),
      cmocka_unit_test(every_suite_runs_prepared_or_says_that_it_did_not),
      cmocka_unit_test(a_missing_rule_is_reported_by_name),
      cmocka_unit_test(the_json_of_a_replay_names_its_case_and_its_verdict),
      cmocka_unit_test(what_a_plugin_prints_stays_out_of_the_json),
      cmocka_unit_test(only_a_terminal_gets_colour),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
