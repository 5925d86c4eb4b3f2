/* Large and slow functions: the limits count only what a rule does, and the plan fits a budget. */
#include <string.h>

#include "base/common.h"
#include "support/command.h"
#include "support/folder.h"

#define verify(...)                                                                                \
  run_vmapcheck("verify", "--json", "--plugin", TEST_PLUGIN("costly"), __VA_ARGS__)

static void put_program(const char *text) { put_file("f.vc", text, strlen(text)); }

static void the_engines_memory_is_not_the_rules(void **state) {
  /* A sanitizer holds on to what is freed. */
  if (SANITIZED)
    skip();
  command *run = verify("costly::large", "--profile", "quick", "--memory-limit", "16");
  assert_status(run, 0);
  assert_true(json_int_at(run, "compared") > 9);
}

static void a_large_function_keeps_its_axes_whatever_the_seed_and_jobs(void **state) {
  static const char *const axes[] = {"axes.positions",   "axes.idle_level", "axes.batch_sizes",
                                     "axes.empty_batch", "axes.layouts",    "axes.nesting",
                                     "axes.chunks",      "axes.poison",     "axes.leaks"};
  put_program("func f(%x: f32[2000]) { %a = unsqueeze(%x, dim=1) %y = sub(%a, %x) return %y }");
  command *run = verify("f.vc", "--jobs", "1");
  assert_status(run, 0);
  for (int i = 0; i < VC_LENGTH(axes); i++)
    assert_true(json_int_at(run, axes[i]) > 0);
  assert_string_equal(json_text_at(run, "left_out.4"), "wide_batch");
  assert_true(json_equal(json_at(run, "axes"), json_at(verify("f.vc", "--seed", "7"), "axes")));
}

static void what_was_cut_survives_a_merge(void **state) {
  put_program("func f(%x: f32[2000]) { %a = unsqueeze(%x, dim=1) %y = sub(%a, %x) return %y }");
  command *run = verify("f.vc", "--results", "all.jsonl", "--profile", "quick");
  assert_true(json_int_at(run, "cut") > 0);
  command *merged = run_vmapcheck("merge", "all.jsonl", "--json");
  assert_int_equal(json_int_at(merged, "cut"), json_int_at(run, "cut"));
  assert_contains(run_vmapcheck("merge", "all.jsonl")->out,
                  "cases cut, since its tensors are large");
}

static void large_intermediates_count_too(void **state) {
  command *run = verify("costly::pairwise", "--results", "all.jsonl");
  assert_status(run, 0);
  assert_contains(json_text_at(run, "why_left_out.wide_batch"), "cost too much");
  assert_true(json_equal(json_at(run, "why_left_out"),
                         json_at(run_vmapcheck("merge", "all.jsonl", "--json"), "why_left_out")));
}

static void a_wrong_rule_on_a_large_sample_is_shrunk(void **state) {
  command *run = verify("costly::reverses_lanes");
  assert_status(run, 1);
  assert_string_equal(json_text_at(run, "failures.0.headline"), "lanes are reordered or repeated");
  assert_contains(json_text_at(run, "failures.0.remarks.0.text"), "self: f32[],");
}

static void a_large_function_can_still_hang_or_allocate(void **state) {
  command *run = verify("costly::hangs", "--timeout", "0.2");
  assert_string_equal(json_text_at(run, "failures.0.kind"), "hang");
  /* A sanitizer holds on to 256 MiB of what is freed, and shadows the rest. */
  run = verify("costly::allocates", "--memory-limit", SANITIZED ? "512" : "64");
  assert_string_equal(json_text_at(run, "failures.0.kind"), "memory");
}

/* 70,001 lanes would take 7 s. */
static void a_long_batch_of_a_slow_function_is_no_hang(void **state) {
  command *run = verify("costly::slow", "--timeout", "1");
  assert_status(run, 0);
  assert_true(json_int_at(run, "axes.wide_batch") > 0);
  assert_true(json_int_at(run, "cut") > 0);
  assert_int_equal(json_int_at(run, "skipped"), 0);
}

static void a_long_batch_of_a_fast_function_may_be(void **state) {
  command *run = verify("costly::hangs_when_wide", "--timeout", "1");
  assert_string_equal(json_text_at(run, "failures.0.kind"), "hang");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_engines_memory_is_not_the_rules),
      folder_test(a_large_function_keeps_its_axes_whatever_the_seed_and_jobs),
      folder_test(what_was_cut_survives_a_merge),
      folder_test(large_intermediates_count_too),
      cmocka_unit_test(a_wrong_rule_on_a_large_sample_is_shrunk),
      cmocka_unit_test(a_large_function_can_still_hang_or_allocate),
      cmocka_unit_test(a_long_batch_of_a_slow_function_is_no_hang),
      cmocka_unit_test(a_long_batch_of_a_fast_function_may_be),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
