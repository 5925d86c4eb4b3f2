#include "support/command.h"

#define ATTEND (VC_SOURCE_DIR "/examples/attend.vc")

static void the_fallback_takes_over(void **state) {
  command *run =
      run_vmapcheck("verify", "--without-rule", "tanh", "vc::tanh", "--profile", "quick", "--json");
  assert_status(run, 0);
  assert_true(json_int_at(run, "by_fallback") > 0);
}

static void a_decomposition_takes_over_first(void **state) {
  command *run = run_vmapcheck("coverage", "--without-rule", "softmax", "softmax", "--json");
  assert_string_equal(json_text_at(run, "ops.0.status"), "composite");
}

static void coverage_shows_the_ops_that_depend_on_the_rule(void **state) {
  command *run = run_vmapcheck("coverage", "--without-rule", "softmax", "--without-rule", "vc::exp",
                               "softmax", "--missing");
  assert_status(run, 1);
  assert_contains(run->out, "it calls vc::exp, which falls back");
}

static void it_applies_to_programs(void **state) {
  command *run = run_vmapcheck("coverage", ATTEND, "--without-rule", "mul.Sc*", "--missing");
  assert_status(run, 1);
  assert_contains(run->out, "mul.Scalar");
  run = run_vmapcheck("verify", ATTEND, "--without-rule", "mul", "--profile", "quick", "--json");
  assert_status(run, 0);
  assert_true(json_int_at(run, "by_fallback") > 0);
}

static void bench_times_the_fallback_in_its_place(void **state) {
  const char *const targets[] = {"vc::mul.Scalar", ATTEND};
  for (size_t i = 0; i < sizeof targets / sizeof *targets; i++) {
    command *run = run_vmapcheck("bench", targets[i], "--without-rule", "mul", "--batch", "8",
                                 "--time", "0.001", "--threads", "1");
    assert_status(run, 0);
    assert_contains(run->out, "no rule: vmap takes the fallback");
  }
}

static void the_replay_line_carries_it(void **state) {
  command *run = run_vmapcheck("verify", "--without-rule", "tan[h]", "vc::tanh", "--no-fallback",
                               "--profile", "quick");
  assert_status(run, 1);
  assert_contains(run->out, "replay --without-rule 'tan[h]' 'vc::tanh/");

  const char *id = "vc::tanh/f32/s0/in=0/b=2/no-fallback/seed=1";
  assert_status(run_vmapcheck("replay", id), 0);
  run = run_vmapcheck("replay", "--without-rule", "tanh", id);
  assert_status(run, 1);
  assert_contains(run->out, "into the fallback of vc::tanh");
}

/* The fallback takes and stores lanes with these very ops, and an outer level batches them. */
static void the_ops_that_vmap_is_made_of_can_fall_back_when_nested(void **state) {
  command *run = run_vmapcheck("verify", "--without-rule", "*", "--profile", "quick", "slice",
                               "copy_", "movedim", "unsqueeze", "expand", "clone");
  assert_status(run, 0);
  run =
      run_vmapcheck("verify", "--without-rule", "*", "vc::select.int", "--timeout", "60", "--json");
  assert_status(run, 0);
  assert_true(json_int_at(run, "axes.nesting") > 0);
  assert_true(json_int_at(run, "axes.chunks") > 0);
  assert_true(json_int_at(run, "by_fallback") > 0);
}

static void a_rule_that_is_not_there_is_an_error(void **state) {
  static const char *const commands[] = {"verify", "coverage", "bench", "replay"};
  for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
    command *run = run_vmapcheck(commands[i], "--plugin", DEMO_PLUGIN, "--without-rule",
                                 "demo::total", "tanh");
    assert_status(run, 2);
    assert_contains(run->err, "'demo::total' has no rule to take away");
  }
  command *run = run_vmapcheck("verify", "--without-rule", "tanhh");
  assert_status(run, 2);
  assert_contains(run->err, "unknown op 'tanhh'; nearest: vc::tanh");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_fallback_takes_over),
      cmocka_unit_test(a_decomposition_takes_over_first),
      cmocka_unit_test(coverage_shows_the_ops_that_depend_on_the_rule),
      cmocka_unit_test(it_applies_to_programs),
      cmocka_unit_test(bench_times_the_fallback_in_its_place),
      cmocka_unit_test(the_replay_line_carries_it),
      cmocka_unit_test(the_ops_that_vmap_is_made_of_can_fall_back_when_nested),
      cmocka_unit_test(a_rule_that_is_not_there_is_an_error),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
