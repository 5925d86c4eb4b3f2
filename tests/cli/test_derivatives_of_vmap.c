/* Rules whose values are right and whose derivatives are not, and the profile that finds them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/command.h"
#include "support/folder.h"

#define TWINS TEST_PLUGIN("derivatives_of_vmap")
#define SUITES TEST_PLUGIN("suites")

static void assert_told_apart(const char *plugin, const char *right, const char *wrong,
                              const char *suite) {
  const char *wanted = getenv("VMAPCHECK_TEST_SEEDS");
  for (long seed = 1; seed <= (wanted ? strtol(wanted, NULL, 10) : 1); seed++) {
    char option[32];
    snprintf(option, sizeof option, "--seed=%ld", seed);
    assert_status(run_vmapcheck("verify", "--plugin", plugin, right, "--suite", suite, option), 0);
    command *run =
        run_vmapcheck("verify", "--plugin", plugin, wrong, "--suite", suite, option, "--json");
    assert_status(run, 1);
    assert_string_equal(json_text_at(run, "failures.0.kind"), "values");
    assert_status(run_vmapcheck("replay", "--plugin", plugin, json_text_at(run, "failures.0.id")),
                  1);
  }
}

static void vmap_of_a_derivative_does_not_show_these_rules_to_be_wrong(void **state) {
  assert_status(run_vmapcheck("verify", "--plugin", TWINS, "wrong::*",
                              "--suite=vmap_exhaustive,vmapvjp,vmapjvp"),
                0);
}

static void a_shared_input_gets_the_derivative_of_every_lane(void **state) {
  assert_told_apart(TWINS, "right::shared", "wrong::shared", "vjpvmap");
  assert_told_apart(TWINS, "right::shared", "wrong::shared", "jvpvmap");
}

static void each_output_is_used_alone(void **state) {
  assert_told_apart(TWINS, "right::unused", "wrong::unused", "vjpvmap");
  command *run = run_vmapcheck("verify", "--plugin", TWINS, "wrong::unused", "--suite=vjpvmap");
  assert_contains(run->out, "gradient of x with only output 1 used");
}

static void an_index_that_is_clamped_keeps_its_derivative(void **state) {
  assert_told_apart(TWINS, "right::clamped", "wrong::clamped", "vjpvmap");
  assert_told_apart(TWINS, "right::clamped", "wrong::clamped", "jvpvmap");
}

static void second_derivatives_and_jacobians_are_batched(void **state) {
  assert_told_apart(SUITES, "right::square", "wrong::jvpvjpvmap", "jvpvjpvmap");
  assert_told_apart(SUITES, "right::triple", "wrong::vmap_autograd_grad", "vmap_autograd_grad");
  assert_told_apart(SUITES, "right::triple", "wrong::vmapjacrev", "vmapjacrev");
  assert_told_apart(SUITES, "right::square", "wrong::vmapjacfwd", "vmapjacfwd");
  assert_told_apart(SUITES, "right::square", "wrong::vmaphessian", "vmaphessian");
  assert_status(run_vmapcheck("verify", "--plugin", SUITES, "wrong::jvpvjpvmap",
                              "wrong::vmaphessian",
                              "--suite=vjpvmap,jvpvmap,vmapjacfwd,vmapjacrev"),
                0);
}

#define run_exhaustive(plugin, ...)                                                                \
  run_vmapcheck("verify", "--plugin", plugin, "--profile=exhaustive", __VA_ARGS__)

static void the_exhaustive_profile_differentiates_traces_and_prepares(void **state) {
  command *run = run_exhaustive(SUITES, "wrong::vjpvmap", "wrong::make_fx_exhaustive");
  assert_status(run, 1);
  assert_contains(run->out, "FAIL wrong::vjpvmap [vjpvmap]");
  assert_contains(run->out, "FAIL wrong::make_fx_exhaustive [make_fx_exhaustive]");
  assert_contains(run->out, "FAIL wrong::make_fx_exhaustive [vmap_prepared]");
  assert_status(run_exhaustive(SUITES, "wrong::vjpvmap", "--suite=vmap_exhaustive"), 0);
}

static void it_fails_no_op_for_a_derivative_that_the_plain_call_lacks(void **state) {
  command *run = run_exhaustive(TWINS, "lacking::*");
  assert_status(run, 0);
  assert_contains(run->out, "it has no derivative");
  assert_contains(run->out, "it has no reverse mode");
}

static void a_known_failure_covers_the_suites_that_build_on_it(void **state) {
  static const char vmap[] = "xfail('demo::center')\n";
  put_file("vmap.txt", vmap, strlen(vmap));
  assert_status(run_exhaustive(DEMO_PLUGIN, "demo::center", "--expect=vmap.txt"), 0);
  static const char gradient[] = "# vjpvmap\nxfail('wrong::vjpvmap')\n";
  put_file("gradient.txt", gradient, strlen(gradient));
  assert_status(run_vmapcheck("verify", "--plugin", SUITES, "wrong::vjpvmap", "--suite=all",
                              "--expect=gradient.txt"),
                0);
}

static void an_entry_is_stale_by_its_own_suite_alone(void **state) {
  static const char mended[] = "xfail('wrong::jvpvmap')\n";
  put_file("mended.txt", mended, strlen(mended));
  command *run = run_vmapcheck("verify", "--plugin", SUITES, "wrong::jvpvmap", "--json",
                               "--suite=vmap_exhaustive,jvpvmap", "--expect=mended.txt");
  assert_status(run, 1);
  assert_int_equal(json_int_at(run, "stale"), 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(vmap_of_a_derivative_does_not_show_these_rules_to_be_wrong),
      cmocka_unit_test(a_shared_input_gets_the_derivative_of_every_lane),
      cmocka_unit_test(each_output_is_used_alone),
      cmocka_unit_test(an_index_that_is_clamped_keeps_its_derivative),
      cmocka_unit_test(second_derivatives_and_jacobians_are_batched),
      cmocka_unit_test(the_exhaustive_profile_differentiates_traces_and_prepares),
      cmocka_unit_test(it_fails_no_op_for_a_derivative_that_the_plain_call_lacks),
      folder_test(a_known_failure_covers_the_suites_that_build_on_it),
      folder_test(an_entry_is_stale_by_its_own_suite_alone),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
