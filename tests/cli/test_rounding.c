/* Rounding hides no fault and raises no false alarm, and what was never compared does not pass. */
#include <stdio.h>
#include <string.h>

#include "base/common.h"
#include "support/command.h"
#include "support/folder.h"

#define ROUNDED TEST_PLUGIN("rounded")
#define UNWRITTEN TEST_PLUGIN("unwritten")

static command *verify_program(const char *plugin, const char *text) {
  put_file("f.vc", text, strlen(text));
  return run_vmapcheck("verify", "--plugin", plugin, "f.vc", "--json");
}

static void assert_fails_as(command *run, const char *kind) {
  assert_status(run, 1);
  assert_string_equal(json_text_at(run, "failures.0.kind"), kind);
}

static void no_element_is_excused_by_another(void **state) {
  static const char *const ops[] = {"hidden::beside_lowest", "hidden::beside_mask",
                                    "hidden::one_tiny"};
  for (int i = 0; i < VC_LENGTH(ops); i++)
    assert_fails_as(
        run_vmapcheck("verify", "--plugin", ROUNDED, ops[i], "--profile=quick", "--json"),
        "values");
}

static void a_finite_value_does_not_stand_for_a_pole(void **state) {
  assert_fails_as(run_vmapcheck("verify", "--plugin", ROUNDED, "pole_filled", "--json"), "values");
  assert_fails_as(run_vmapcheck("verify", "--plugin", ROUNDED, "pole_clamped", "--json"), "values");
}

static void an_element_in_a_tail_borrows_from_its_terms(void **state) {
  assert_status(run_vmapcheck("verify", "--plugin", ROUNDED, "rounded::*"), 0);
}

static void a_program_that_only_moves_data_is_exact(void **state) {
  const char *moves =
      "func f(%x: f32[3, 4]) { %y = hidden::copy(%x, 0) %z = flip(%y, [0]) return %z }";
  const char *rounds =
      "func f(%x: f32[3, 4]) { %y = rounded::copy(%x, 0) %z = flip(%y, [0]) return %z }";
  assert_fails_as(verify_program(ROUNDED, moves), "values");
  assert_status(verify_program(ROUNDED, rounds), 0);
}

/* Each step applies the op `link`, and multiplies by `factor`. */
static void write_chain(const char *domain, const char *first, const char *link, int factor,
                        int length) {
  static char text[1 << 16];
  int used =
      snprintf(text, sizeof text, "func f(%%x: f32[3, 17] %s) {\n%%v0 = %s\n", domain, first);
  for (int i = 0; i < length; i++)
    used += snprintf(text + used, sizeof text - (size_t)used,
                     "%%a%d = %s(%%v%d)\n"
                     "%%v%d = mul.Scalar(%%a%d, other=%d)\n",
                     i, link, i, i + 1, i, factor);
  snprintf(text + used, sizeof text - (size_t)used, "return %%v%d }\n", length);
  put_file("f.vc", text, strlen(text));
}

static void rounding_adds_up_along_a_chain_that_forgets_its_input(void **state) {
  write_chain("", "neg(%x)", "sin", 1, 500);
  assert_status(run_vmapcheck("verify", "f.vc"), 0);
}

static void a_chain_that_hides_any_rule_is_not_verified(void **state) {
  /* Only a NaN that spreads to another lane shows through it, and a sorted input gets none. */
  write_chain("", "demo::center(%x)", "cos", 9, 40);
  assert_fails_as(run_vmapcheck("verify", "--plugin", DEMO_PLUGIN, "f.vc", "--json"), "values");
  write_chain("sorted", "demo::center(%x)", "cos", 9, 40);
  command *run = run_vmapcheck("verify", "--plugin", DEMO_PLUGIN, "f.vc", "--json");
  assert_fails_as(run, "unverified");
  assert_contains(json_text_at(run, "failures.0.finding"), "a wrong rule would pass too");
}

static void what_no_nudge_of_an_input_reaches_raises_no_alarm(void **state) {
  assert_status(
      verify_program(
          DEMO_PLUGIN,
          "func constant_row(%x: f32[16, 33], %m: bool[16, 1]) { %a = masked_fill(%x, %m, 0.1)\n"
          "  %y = layer_norm(%a, [33]) return %y }\n"
          "func signed_zero(%x: f32[16], %t: f32[16]) { %l = cross_entropy(%x, %t)\n"
          "  %y = atan2(%l, %l) return %y }"),
      0);
}

static void a_steep_function_is_not_taken_for_a_noisy_one(void **state) {
  assert_fails_as(verify_program(ROUNDED, "func f(%x: f32[16, 5]) { %a = hidden::scale(%x, 0)\n"
                                          "  %y = prod(%a) return %y }"),
                  "values");
}

static void results_that_are_never_finite_are_not_verified(void **state) {
  static const char *const ops[][2] = {{"demo::center", "asin"}, {"neg", "exp"}};
  for (int i = 0; i < VC_LENGTH(ops); i++) {
    char text[256];
    snprintf(text, sizeof text,
             "func f(%%x: f32[5]) { %%c = %s(%%x) %%s = square(%%c) "
             "%%b = add.Scalar(%%s, other=200) %%y = %s(%%b) return %%y }",
             ops[i][0], ops[i][1]);
    command *run = verify_program(DEMO_PLUGIN, text);
    assert_fails_as(run, "unverified");
    assert_int_equal(json_int_at(run, "compared"), 0);
  }
}

static void a_kernel_that_leaves_the_fill_fails_by_name(void **state) {
  static const char *const ops[] = {"unwritten::adds_to_result", "unwritten::adds_integers",
                                    "unwritten::takes_greater",  "unwritten::skips_negatives",
                                    "unwritten::skips_nan",      "unwritten::skips_rank_zero"};
  for (int i = 0; i < VC_LENGTH(ops); i++) {
    command *run = run_vmapcheck("verify", "--plugin", UNWRITTEN, ops[i], "--json");
    assert_fails_as(run, "plain_call");
    assert_contains(json_text_at(run, "failures.0.remarks.1.text"), ops[i]);
    assert_contains(json_text_at(run, "failures.0.remarks.1.text"), "kernel");
    assert_status(
        run_vmapcheck("replay", "--plugin", UNWRITTEN, json_text_at(run, "failures.0.id")), 1);
  }
}

static void the_kernel_is_named_inside_a_program(void **state) {
  command *run = verify_program(
      UNWRITTEN,
      "func f(%x: f32[4]) { %y = unwritten::adds_to_result(%x) %z = sin(%y) return %z }");
  assert_fails_as(run, "plain_call");
  assert_contains(json_text_at(run, "failures.0.remarks.1.text"), "unwritten::adds_to_result");
}

static void values_that_only_look_like_the_fill_pass(void **state) {
  assert_status(run_vmapcheck("verify", "--plugin", UNWRITTEN, "written::*"), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(no_element_is_excused_by_another),
      cmocka_unit_test(a_finite_value_does_not_stand_for_a_pole),
      cmocka_unit_test(an_element_in_a_tail_borrows_from_its_terms),
      folder_test(a_program_that_only_moves_data_is_exact),
      folder_test(rounding_adds_up_along_a_chain_that_forgets_its_input),
      folder_test(a_chain_that_hides_any_rule_is_not_verified),
      folder_test(what_no_nudge_of_an_input_reaches_raises_no_alarm),
      folder_test(a_steep_function_is_not_taken_for_a_noisy_one),
      folder_test(results_that_are_never_finite_are_not_verified),
      cmocka_unit_test(a_kernel_that_leaves_the_fill_fails_by_name),
      folder_test(the_kernel_is_named_inside_a_program),
      cmocka_unit_test(values_that_only_look_like_the_fill_pass),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
