/* The main job, in full. */
#include "support/command.h"

static void every_op_passes_without_the_fallback(void **state) {
  command *run = run_vmapcheck("verify", "--json");
  assert_status(run, 0);
  assert_true(json_int_at(run, "ops") >= 40);
  assert_int_equal(json_int_at(run, "failed"), 0);
  assert_int_equal(json_int_at(run, "by_fallback"), 0);
  assert_int_equal(json_int_at(run, "given_up"), 0);
  assert_int_equal(json_int_at(run, "valid_but_rejected"), 0);
  assert_int_equal(json_array_size(json_at(run, "failures")), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_op_passes_without_the_fallback),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
