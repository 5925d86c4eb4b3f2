/* The suites that check a subject derived from the op's, and `verify` on a program. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "support/command.h"
#include "support/folder.h"
#include "verify/case/task.h"

#define SUITES TEST_PLUGIN("suites")

static void each_suite_catches_its_wrong_op_and_replays_it(void **state) {
  for (int i = VC_SUITE_VMAP_EXHAUSTIVE + 1; i < VC_SUITE_COUNT; i++) {
    const char *suite = vc_suites[i].name;
    char op[64];
    snprintf(op, sizeof op, "wrong::%s", suite);
    command *run = run_vmapcheck("verify", "--plugin", SUITES, op, "--suite", suite, "--json");
    assert_status(run, 1);
    assert_string_equal(json_text_at(run, "failures.0.suite"), suite);
    assert_status(run_vmapcheck("replay", "--plugin", SUITES, json_text_at(run, "failures.0.id")),
                  1);
  }
}

static void only_its_own_suite_need_show_an_op_to_be_wrong(void **state) {
  assert_status(run_vmapcheck("verify", "--plugin", SUITES, "wrong::*", "--profile=quick"), 0);
  static const char *const passes[][2] = {
      {"wrong::vjp", "jvp"},
      {"wrong::vjpvjp", "grad,vjp,jvp"},
      {"wrong::vjpvmap", "vjp,vmapvjp"},
      {"wrong::vmapjvpall", "vmapjvp"},
      {"wrong::vmapvjp_has_batch_rule", "vmapvjp,vmapjvpall_has_batch_rule"}};
  for (size_t i = 0; i < sizeof passes / sizeof *passes; i++)
    assert_status(
        run_vmapcheck("verify", "--plugin", SUITES, passes[i][0], "--suite", passes[i][1]), 0);
}

static void a_wrong_derivative_is_shown_by_name(void **state) {
  command *run = run_vmapcheck("verify", "--plugin", SUITES, "wrong::grad", "--suite=grad");
  assert_contains(run->out, "gradient of x: differences ");
}

static void a_small_function_is_judged_at_its_own_scale(void **state) {
  command *run = run_vmapcheck("verify", "--plugin", SUITES, "hard::tiny", "--suite=jvp,grad");
  assert_contains(run->out, "[jvp]: wrong values");
  assert_contains(run->out, "[grad]: wrong values");
}

static void slopes_that_are_lost_in_rounding_blame_no_rule(void **state) {
  command *run = run_vmapcheck("verify", "--plugin", SUITES, "hard::cancelling", "--suite=grad");
  assert_null(strstr(run->out, "wrong values"));
  assert_contains(run->out, "slopes are not lost in rounding");
}

static void small_slopes_of_a_function_near_1_may_be_rounded(void **state) {
  assert_status(run_vmapcheck("verify", "--plugin", SUITES, "hard::saturated",
                              "--suite=grad,jvp,vjpvjp,jvpvjp"),
                0);
}

static void a_variance_of_nothing_needs_no_second_derivative(void **state) {
  assert_status(run_vmapcheck("verify", "var", "--suite=vjpvjp"), 0);
}

static void each_tangent_is_left_out_in_turn(void **state) {
  command *run = run_vmapcheck("verify", "--plugin", SUITES, "hard::pair", "--suite=jvp");
  assert_status(run, 1);
  assert_contains(run->out, "from all inputs but c");
}

static void right_ops_pass_them_all(void **state) {
  command *run = run_vmapcheck("verify", "--plugin", SUITES, "right::*", "--suite=all", "--json");
  assert_status(run, 0);
  json_t *suites = json_at(run, "suites");
  assert_int_equal(json_array_size(suites), VC_SUITE_COUNT);
  for (size_t i = 0; i < json_array_size(suites); i++)
    assert_true(json_integer_value(json_object_get(json_array_get(suites, i), "ops_passed")) > 0);
}

static void a_failure_names_the_two_sides_of_its_suite(void **state) {
  command *run =
      run_vmapcheck("verify", "--plugin", SUITES, "wrong::decomposition", "--suite=decomposition");
  assert_contains(run->out, "kernel ");
  assert_contains(run->out, "   decomposition ");
  assert_null(strstr(run->out, "vmap "));
}

static void the_summary_says_why_a_suite_does_not_apply(void **state) {
  command *run =
      run_vmapcheck("verify", "neg", "nonzero", "--suite=decomposition,make_fx_exhaustive");
  assert_status(run, 0);
  assert_contains(run->out, "does not apply to 2: it has no decomposition");
  assert_contains(run->out, "does not apply to 1: its shape depends on the values");
  assert_contains(run->out, "PASSED 1 op, and 1 skipped");
  run = run_vmapcheck("verify", "--plugin", DEMO_PLUGIN, "add_", "eq", "detach", "demo::total",
                      "neg", "--suite=jvp");
  assert_contains(run->out, "does not apply to 1: it writes in place");
  assert_contains(run->out, "does not apply to 1: it gives no floats");
  assert_contains(run->out, "does not apply to 1: it has no derivative");
  assert_contains(run->out, "does not apply to 1: its derivative is on purpose not the true one");
  run = run_vmapcheck("verify", "--plugin", SUITES, "wrong::vmapvjp", "neg", "--suite=vjpvjp");
  assert_contains(run->out, "does not apply to 1: it has no second derivative");
}

static void suites_that_apply_to_no_op_cannot_run(void **state) {
  command *run = run_vmapcheck("verify", "add_", "eq", "--suite=jvp,grad", "--json");
  assert_status(run, 2);
  assert_contains(run->err, "nothing was checked");
  assert_contains(json_text_at(run, "error"), "nothing was checked");
  assert_int_equal(json_int_at(run, "cases"), 0);
  run = run_vmapcheck("verify", "--plugin", DEMO_PLUGIN, "demo::total", "--suite=vmapvjp");
  assert_status(run, 2);
  assert_contains(run->err, "vmapvjp does not apply to demo::total: it has no derivative");
}

static void the_reports_of_a_run_that_checked_nothing_are_not_green(void **state) {
  assert_status(
      run_vmapcheck("verify", "eq", "--suite=jvp", "--junit=r.xml", "--html=r.html", "--no-plot"),
      2);
  char report[1 << 15];
  get_file("r.xml", report, sizeof report);
  assert_contains(report, "<error type=\"nothing_checked\" message=\"nothing was checked");
  get_file("r.html", report, sizeof report);
  assert_contains(report, "<h1 class=\"bad\">Nothing was checked</h1>");
}

static void only_merge_refuses_shards_that_checked_nothing(void **state) {
  assert_status(run_vmapcheck("verify", "eq", "--suite=jvp", "--shard=1/2", "--results=1"), 0);
  assert_status(run_vmapcheck("verify", "eq", "--suite=jvp", "--shard=2/2", "--results=2"), 0);
  command *run = run_vmapcheck("merge", "1", "2");
  assert_status(run, 2);
  assert_contains(run->err, "it gives no floats");
}

static void the_list_of_suites_heeds_json(void **state) {
  command *run = run_vmapcheck("verify", "--list-suites", "--json");
  assert_int_equal(json_array_size(json_at(run, "suites")), VC_SUITE_COUNT);
  assert_string_equal(json_text_at(run, "suites.0.name"), "vmap_exhaustive");
  assert_string_equal(json_text_at(run, "suites.0.summary"), "vmap equals the loop");
}

static void put_program(const char *path, const char *text) { put_file(path, text, strlen(text)); }

static void a_program_is_verified_function_by_function(void **state) {
  assert_int_equal(mkdir("f32", 0777), 0);
  put_program("f32/two.vc", "func good(%x: f32[2, 3] positive, %i: i64[4] index(3)) {\n"
                            "  %y = log(%x)\n  %z = index_select(%y, 1, %i)\n  return %z\n}\n"
                            "func bad(%x: f64[3]) {\n  %y = demo::center(%x)\n  return %y\n}\n");
  assert_status(run_vmapcheck("verify", "--plugin", DEMO_PLUGIN, "f32/two.vc:good", "--suite=all"),
                0);
  command *run = run_vmapcheck("verify", "--plugin", DEMO_PLUGIN, "f32/two.vc", "neg", "--json");
  assert_status(run, 1);
  assert_int_equal(json_int_at(run, "ops"), 3);
  assert_string_equal(json_text_at(run, "failures.0.op"), "f32/two.vc:bad");
  run = run_vmapcheck("replay", "--plugin", DEMO_PLUGIN, json_text_at(run, "failures.0.id"));
  assert_status(run, 1);
  assert_contains(run->out, "into the rule of demo::center");
  assert_status(run_vmapcheck("verify", "--plugin", DEMO_PLUGIN, "f32/two.vc:ugly"), 2);
  assert_true(remove("f32/two.vc") == 0 && remove("f32") == 0);
}

static void a_program_may_write_to_a_parameter(void **state) {
  put_program("step.vc",
              "func step(%w: f32[3], %g: f32[3]) {\n  %0 = add_(%w, %g)\n  return %0\n}\n");
  command *run = run_vmapcheck("verify", "step.vc", "--suite=all", "--json");
  assert_status(run, 0);
  assert_true(json_int_at(run, "compared") > 0 && json_int_at(run, "rejected") > 0);
}

static void a_program_rounds_as_its_coarsest_variable_does(void **state) {
  put_program("mixed.vc", "func f(%x: f64[50], %w: f32[8, 50]) {\n  %0 = to(%x, f32)\n"
                          "  %1 = matmul(%w, %0)\n  %2 = to(%1, f64)\n  return %2\n}\n");
  assert_status(run_vmapcheck("verify", "mixed.vc", "--profile=quick"), 0);
}

static void a_large_intermediate_keeps_the_batches_short(void **state) {
  put_program("outer.vc", "func f(%x: f32[400]) {\n  %0 = unsqueeze(%x, 1)\n"
                          "  %1 = mul(%0, %x)\n  %2 = amax(%1)\n  return %2\n}\n");
  assert_status(run_vmapcheck("verify", "outer.vc", "--memory-limit=128"), 0);
}

static void a_program_that_rejects_its_inputs_is_told_of_domains(void **state) {
  put_program("root.vc", "func f(%a: f32[6, 6]) {\n  %0 = cholesky(%a)\n  return %0\n}\n");
  command *run = run_vmapcheck("verify", "root.vc", "--profile=quick");
  assert_status(run, 1);
  assert_contains(run->out, "an input may need a domain");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_suite_catches_its_wrong_op_and_replays_it),
      cmocka_unit_test(only_its_own_suite_need_show_an_op_to_be_wrong),
      cmocka_unit_test(a_wrong_derivative_is_shown_by_name),
      cmocka_unit_test(a_small_function_is_judged_at_its_own_scale),
      cmocka_unit_test(slopes_that_are_lost_in_rounding_blame_no_rule),
      cmocka_unit_test(small_slopes_of_a_function_near_1_may_be_rounded),
      cmocka_unit_test(a_variance_of_nothing_needs_no_second_derivative),
      cmocka_unit_test(each_tangent_is_left_out_in_turn),
      cmocka_unit_test(right_ops_pass_them_all),
      cmocka_unit_test(a_failure_names_the_two_sides_of_its_suite),
      cmocka_unit_test(the_summary_says_why_a_suite_does_not_apply),
      cmocka_unit_test(suites_that_apply_to_no_op_cannot_run),
      folder_test(the_reports_of_a_run_that_checked_nothing_are_not_green),
      folder_test(only_merge_refuses_shards_that_checked_nothing),
      cmocka_unit_test(the_list_of_suites_heeds_json),
      folder_test(a_program_is_verified_function_by_function),
      folder_test(a_program_may_write_to_a_parameter),
      folder_test(a_program_rounds_as_its_coarsest_variable_does),
      folder_test(a_large_intermediate_keeps_the_batches_short),
      folder_test(a_program_that_rejects_its_inputs_is_told_of_domains),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
