#include <string.h>

#include "support/command.h"

#define STATUSES "--plugin", TEST_PLUGIN("statuses")
#define SLOPES "--plugin", TEST_PLUGIN("derivative_statuses")

static void each_op_gets_the_status_that_running_it_shows(void **state) {
  static const char *const cases[][3] = {
      {"status::rule", "rule", ""},
      {"status::composite", "composite", ""},
      {"status::fallback", "fallback", ""},
      {"status::unbatchable", "unbatchable", ""},
      {"status::partial", "fallback", "its rule covers only some in-dims"},
      {"status::indirect", "fallback", "it calls status::fallback"},
      {"vc::nonzero", "unbatchable", ""},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    command *run = run_vmapcheck("coverage", STATUSES, cases[i][0], "--json");
    assert_status(run, 0);
    assert_int_equal(json_array_size(json_at(run, "ops")), 1);
    assert_string_equal(json_text_at(run, "ops.0.name"), cases[i][0]);
    assert_string_equal(json_text_at(run, "ops.0.status"), cases[i][1]);
    assert_contains(json_text_at(run, "ops.0.note"), cases[i][2]);
  }
}

static void the_text_counts_each_status(void **state) {
  command *run = run_vmapcheck("coverage", STATUSES, "status::*");
  assert_status(run, 0);
  assert_contains(run->out, "its rule covers only some in-dims");
  assert_contains(run->out, "6 ops: 1 rule, 1 composite, 3 fallback, 1 unbatchable\n");
}

static void missing_lists_only_the_gaps(void **state) {
  command *run = run_vmapcheck("coverage", STATUSES, "status::*", "--missing", "--json");
  assert_status(run, 1);
  assert_int_equal(json_array_size(json_at(run, "ops")), 3);
  assert_string_equal(json_text_at(run, "ops.0.name"), "status::fallback");
  assert_string_equal(json_text_at(run, "ops.1.name"), "status::partial");
  assert_string_equal(json_text_at(run, "ops.2.name"), "status::indirect");
}

static void an_unbatchable_op_is_no_gap(void **state) {
  command *run = run_vmapcheck("coverage", STATUSES, "--missing", "unbatchable", "composite");
  assert_status(run, 0);
  assert_null(strstr(run->out, "status::"));
}

static void each_derivative_gets_the_status_that_running_it_shows(void **state) {
  static const char *const cases[][3] = {
      {"slope::rule", "rule", ""},
      {"slope::composite", "decomposition", ""},
      {"slope::forward", "rule", "in forward mode only"},
      {"slope::backward", "rule", ""},
      {"slope::crashing", "rule", "some cases fail; run `vmapcheck verify --suite all`"},
      {"slope::helper", "none", ""},
      {"vc::argmax", "not differentiable", "it gives no floats"},
      {"vc::arange", "not differentiable", "it takes no floats"},
      {"vc::copy_", "not differentiable", "it writes in place"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    command *run = run_vmapcheck("coverage", SLOPES, cases[i][0], "--json");
    assert_string_equal(json_text_at(run, "ops.0.derivative.status"), cases[i][1]);
    assert_string_equal(json_text_at(run, "ops.0.derivative.note"), cases[i][2]);
  }
}

static void a_backward_op_without_a_rule_is_a_gap_and_is_named(void **state) {
  command *run = run_vmapcheck("coverage", SLOPES, "slope::backward", "--missing", "--json");
  assert_status(run, 1);
  assert_string_equal(json_text_at(run, "ops.0.status"), "rule");
  assert_string_equal(json_text_at(run, "ops.0.derivative.vjp_lacks"), "slope::helper");
  assert_true(json_is_null(json_at(run, "ops.0.derivative.jvp_lacks")));

  run = run_vmapcheck("coverage", SLOPES, "slope::*");
  assert_contains(run->out, "its vjp calls slope::helper, which falls back");
  assert_contains(run->out, "derivatives: 4 rule, 1 decomposition, 1 none, 0 not differentiable");
}

static void an_op_that_batches_with_some_arguments_is_not_unbatchable(void **state) {
  command *run = run_vmapcheck("coverage", "one_hot", "--json");
  assert_string_equal(
      json_text_at(run_vmapcheck("coverage", "masked_select", "--json"), "ops.0.status"),
      "unbatchable");
  assert_string_equal(json_text_at(run, "ops.0.status"), "composite");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_op_that_batches_with_some_arguments_is_not_unbatchable),
      cmocka_unit_test(each_op_gets_the_status_that_running_it_shows),
      cmocka_unit_test(the_text_counts_each_status),
      cmocka_unit_test(missing_lists_only_the_gaps),
      cmocka_unit_test(an_unbatchable_op_is_no_gap),
      cmocka_unit_test(each_derivative_gets_the_status_that_running_it_shows),
      cmocka_unit_test(a_backward_op_without_a_rule_is_a_gap_and_is_named),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
