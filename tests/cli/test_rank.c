#include <string.h>

#include "support/command.h"
#include "support/folder.h"

#define RANK "coverage", "--rank", "--time", "0.01", "--batch", "8"
#define BARE "--plugin", TEST_PLUGIN("ruleless")
#define STATUSES "--plugin", TEST_PLUGIN("statuses")

/* bare::slow sleeps for 200 microseconds a lane. */
static const double SLEEP_OF_BATCH = 8 * 200;

static double real_at(command *run, const char *path) {
  return json_real_value(json_at(run, path));
}

static void ops_come_by_cost_and_those_not_timed_last(void **state) {
  command *run = run_vmapcheck(RANK, BARE, "bare::quick", "bare::slow", "bare::unsampled",
                               "vc::tanh", "--json");
  assert_status(run, 0);
  assert_int_equal(json_array_size(json_at(run, "ops")), 3);
  assert_string_equal(json_text_at(run, "ops.0.name"), "bare::slow");
  assert_true(real_at(run, "ops.0.fallback_us") >= SLEEP_OF_BATCH);
  assert_contains(json_text_at(run, "ops.0.shapes"), "f32[B, ");
  assert_string_equal(json_text_at(run, "ops.1.name"), "bare::quick");
  assert_true(real_at(run, "ops.1.fallback_us") > 0);
  assert_true(json_is_null(json_at(run, "ops.2.fallback_us")));
  assert_contains(json_text_at(run, "ops.2.note"), "no valid sample");
}

static void partial_and_indirect_gaps_are_timed_and_explained(void **state) {
  command *run = run_vmapcheck(RANK, STATUSES, "status::*", "--missing");
  assert_status(run, 1);
  assert_contains(run->out, "]  (its rule covers only some in-dims");
  assert_contains(run->out, "]  (it calls status::fallback");
  assert_contains(run->out, "3 ops fall back; a time is for 8 lanes");
}

static void a_call_is_ranked_at_its_own_shapes_and_in_dims(void **state) {
  command *run = run_vmapcheck(RANK, BARE, "bare::quick([5])", "tanh", "bare::slow([7])",
                               "--in-dims", "1", "--json");
  assert_status(run, 0);
  assert_int_equal(json_array_size(json_at(run, "ops")), 2);
  assert_string_equal(json_text_at(run, "ops.0.name"), "bare::slow");
  assert_string_equal(json_text_at(run, "ops.0.shapes"), "f32[7, B]");
  assert_true(real_at(run, "ops.0.fallback_us") >= SLEEP_OF_BATCH);
  assert_string_equal(json_text_at(run, "ops.1.shapes"), "f32[5, B]");
  assert_status(run_vmapcheck(RANK, BARE, "bare::quick([5])", "--in-dims", "2"), 2);
  assert_status(run_vmapcheck(RANK, BARE, "bare::quick([5"), 2);
  assert_contains(run_vmapcheck(RANK, "--in-dims", "0")->err, "needs the ops");
}

static void in_a_program_an_op_costs_all_of_its_batched_calls(void **state) {
  static const char text[] = "func f(%x: f32[3], %w: f32[3]) {\n"
                             "  %a = bare::quick(%x)\n"
                             "  %b = bare::slow(%a)\n"
                             "  %c = bare::slow(%b)\n"
                             "  %shared = bare::fragile(%w)\n"
                             "  %y = add(%c, %shared)\n"
                             "  return %y\n"
                             "}\n";
  put_file("f.vc", text, strlen(text));
  command *run = run_vmapcheck(RANK, BARE, "f.vc", "--in-dims", "0,None", "--json");
  assert_status(run, 0);
  assert_int_equal(json_array_size(json_at(run, "ops")), 2);
  assert_string_equal(json_text_at(run, "ops.0.name"), "bare::slow");
  assert_int_equal(json_int_at(run, "ops.0.calls"), 2);
  assert_true(real_at(run, "ops.0.fallback_us") >= 2 * SLEEP_OF_BATCH);
  assert_true(real_at(run, "total_us") >= 2 * SLEEP_OF_BATCH);
  assert_true(real_at(run, "ops.0.share") > real_at(run, "ops.1.share"));
  assert_true(real_at(run, "ops.0.share") + real_at(run, "ops.1.share") <= 1);

  run = run_vmapcheck(RANK, BARE, "f.vc", "--in-dims", "0,None", "--without-rule", "add");
  assert_contains(run->out, "%  in 2 calls, at f.vc:3, 4\n");
  assert_contains(run->out, "3 ops fall back in f, which takes ");
}

static void after_passes_it_still_points_at_the_lines_as_written(void **state) {
  static const char text[] = "func f(%x: f32[3]) {\n"
                             "  # a comment, so that no line has its place in the printed program\n"
                             "  %y = mean(%x)\n"
                             "  return %y\n"
                             "}\n";
  put_file("f.vc", text, strlen(text));
  command *run = run_vmapcheck(RANK, "f.vc", "--passes", "decompose", "--without-rule", "sum");
  assert_contains(run->out, "vc::sum ");
  assert_contains(run->out, "in 1 call, at f.vc:3\n");
  run = run_vmapcheck("coverage", "f.vc", "--passes", "decompose", "--json");
  assert_string_equal(json_text_at(run, "ops.1.name"), "vc::div");
  assert_int_equal(json_int_at(run, "ops.1.line"), 3);
  assert_status(run_vmapcheck("coverage", "f.vc", "--passes", "nothing"), 2);
  assert_contains(run_vmapcheck("coverage", "sum", "--passes", "dce")->err, "is for a .vc file");
}

static void a_crash_ends_only_the_measurement(void **state) {
  static const char text[] = "func f(%x: f32[2, 3]) {\n"
                             "  %y = bare::fragile(%x)\n"
                             "  return %y\n"
                             "}\n";
  put_file("f.vc", text, strlen(text));
  command *run = run_vmapcheck(RANK, BARE, "f.vc");
  assert_status(run, 2);
  assert_contains(run->err, "`f` cannot be timed: it was killed");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(ops_come_by_cost_and_those_not_timed_last),
      cmocka_unit_test(partial_and_indirect_gaps_are_timed_and_explained),
      cmocka_unit_test(a_call_is_ranked_at_its_own_shapes_and_in_dims),
      folder_test(in_a_program_an_op_costs_all_of_its_batched_calls),
      folder_test(after_passes_it_still_points_at_the_lines_as_written),
      folder_test(a_crash_ends_only_the_measurement),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
