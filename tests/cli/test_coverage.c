#include <string.h>

#include "support/command.h"

#define STATUSES "--plugin", TEST_PLUGIN("statuses")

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

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_op_gets_the_status_that_running_it_shows),
      cmocka_unit_test(the_text_counts_each_status),
      cmocka_unit_test(missing_lists_only_the_gaps),
      cmocka_unit_test(an_unbatchable_op_is_no_gap),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
