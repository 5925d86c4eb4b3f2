/* The main job: in full, or with sanitizers the quick profile and every axis for a few ops. */
#include "support/command.h"

static void every_op_passes_without_the_fallback(void **state) {
  command *run = run_vmapcheck("verify", "--json", "--profile", SANITIZED ? "quick" : "default");
  assert_status(run, 0);
  assert_true(json_int_at(run, "ops") >= 40);
  assert_int_equal(json_int_at(run, "failed"), 0);
  assert_int_equal(json_int_at(run, "by_fallback"), 0);
  assert_int_equal(json_int_at(run, "given_up"), 0);
  assert_int_equal(json_int_at(run, "valid_but_rejected"), 0);
  assert_int_equal(json_array_size(json_at(run, "failures")), 0);
}

static void every_op_passes_the_other_suites(void **state) {
  command *run = run_vmapcheck("verify", "--json", "--suite", "make_fx_exhaustive,decomposition",
                               "--profile", SANITIZED ? "quick" : "default");
  assert_status(run, 0);
  for (size_t i = 0; i < json_array_size(json_at(run, "suites")); i++)
    assert_true(json_integer_value(
                    json_object_get(json_array_get(json_at(run, "suites"), i), "ops_passed")) > 0);
}

/* Between them: promotion, indices, writes, views, lists, two results and a factorization. */
static void ops_of_every_kind_pass_on_every_axis(void **state) {
  if (!SANITIZED)
    skip();
  assert_status(run_vmapcheck("verify", "--timeout", "60", "mul", "index_select", "copy_",
                              "split.Tensor", "stack", "max.dim", "cholesky"),
                0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_op_passes_without_the_fallback),
      cmocka_unit_test(every_op_passes_the_other_suites),
      cmocka_unit_test(ops_of_every_kind_pass_on_every_axis),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
