/* The main job: in full, or with sanitizers the quick profile and every axis for a few ops. */
#include <stdlib.h>
#include <string.h>

#include "support/command.h"

/* A lost derivative would show only as an op that the suites do not apply to. */
static int64_t ops_without_derivative(json_t *suite) {
  json_t *reasons = json_object_get(suite, "not_applied");
  for (size_t i = 0; i < json_array_size(reasons); i++) {
    json_t *reason = json_array_get(reasons, i);
    if (strcmp(json_string_value(json_object_get(reason, "reason")), "it has no derivative") == 0)
      return json_integer_value(json_object_get(reason, "ops"));
  }
  return 0;
}

static void every_op_passes_every_suite(void **state) {
  if (SANITIZED)
    skip();
  command *run = run_vmapcheck("verify", "--json", "--suite=all");
  assert_status(run, 0);
  assert_true(json_int_at(run, "ops") >= 150);
  assert_int_equal(json_int_at(run, "by_fallback"), 0);
  assert_int_equal(json_int_at(run, "given_up"), 0);
  assert_int_equal(json_int_at(run, "valid_but_rejected"), 0);
  json_t *suites = json_at(run, "suites");
  for (size_t i = 0; i < json_array_size(suites); i++) {
    json_t *suite = json_array_get(suites, i);
    assert_true(json_integer_value(json_object_get(suite, "ops_passed")) > 0);
    assert_true(ops_without_derivative(suite) <= 3); /* qr, eigh and svd */
  }
}

static void every_op_passes_a_selection_under_the_sanitizers(void **state) {
  if (!SANITIZED)
    skip();
  assert_status(run_vmapcheck("verify", "--profile=quick", "--timeout=60",
                              "--suite=vmap_exhaustive,decomposition,vjp,vmapvjp_has_batch_rule"),
                0);
  assert_status(run_vmapcheck("verify", "--profile=quick", "--timeout=60", "--suite=all", "mul",
                              "max.dim", "split.Tensor", "cholesky"),
                0);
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
      cmocka_unit_test(every_op_passes_every_suite),
      cmocka_unit_test(every_op_passes_a_selection_under_the_sanitizers),
      cmocka_unit_test(ops_of_every_kind_pass_on_every_axis),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
