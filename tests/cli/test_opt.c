#include <string.h>
#include <unistd.h>

#include "support/command.h"
#include "support/folder.h"

#define opt(...) run_vmapcheck("opt", "in.vc", __VA_ARGS__)

static void put_programs(void) {
  static const char text[] = "func first(%x: f32[3]) { %dead = exp(%x) %y = neg(%x) return %y }\n"
                             "func second(%x: f32[2]) { %y = demo::total(%x) return %y }\n";
  put_file("in.vc", text, strlen(text));
}

static void every_function_goes_through_the_passes(void **state) {
  put_programs();
  command *run = opt("--plugin", DEMO_PLUGIN, "--passes", "vmap(batch_size=4), dce");
  assert_status(run, 0);
  assert_contains(run->out, "func first(%x: f32[4, 3]) -> f32[4, 3] {\n"
                            "  %y: f32[4, 3] = neg(%x)\n  return %y\n}\n\nfunc second(");
  assert_string_equal(run->err, "");
}

static void a_function_can_be_named_after_a_colon(void **state) {
  put_programs();
  command *run = run_vmapcheck("opt", "in.vc:first", "--plugin", DEMO_PLUGIN);
  assert_status(run, 0);
  assert_contains(run->out, "func first(");
  assert_null(strstr(run->out, "second"));
  assert_status(run_vmapcheck("opt", "in.vc:third", "--plugin", DEMO_PLUGIN), 2);
}

static void one_function_can_be_written_to_a_file_and_read_again(void **state) {
  put_programs();
  command *run = opt("--plugin", DEMO_PLUGIN, "--function", "first", "-o", "out.vc");
  assert_status(run, 0);
  assert_string_equal(run->out, "");
  char written[256];
  get_file("out.vc", written, sizeof written);
  assert_null(strstr(written, "second"));
  assert_string_equal(run_vmapcheck("opt", "out.vc")->out, written);
}

static void each_stage_is_shown_on_standard_error(void **state) {
  put_programs();
  command *run =
      opt("--plugin", DEMO_PLUGIN, "--passes", "vmap(batch_size=4) ,dce", "--print-after-all");
  assert_contains(run->err, "# after vmap(batch_size=4)\nfunc first(%x: f32[4, 3]) -> f32[4, 3] {\n"
                            "  %dead");
  assert_contains(run->err, "# after dce\n");
  assert_null(strstr(run->out, "# after"));
}

static void json_has_the_functions_and_the_stages(void **state) {
  put_programs();
  command *run = opt("--plugin", DEMO_PLUGIN, "--passes", "cse,dce", "--print-after-all", "--json");
  assert_int_equal(json_int_at(run, "stages.0.instructions"), 2);
  assert_int_equal(json_int_at(run, "functions.0.instructions"), 1);
  assert_contains(json_text_at(run, "functions.1.text"), "func second(");
}

static void a_failing_pass_exits_1_and_writes_nothing(void **state) {
  put_programs();
  command *run = opt("--plugin", DEMO_PLUGIN, "--passes", "vmap(batch_size=4, fallback=False)",
                     "--output", "out.vc", "--json");
  assert_status(run, 1);
  assert_contains(run->err, "the fallback is off");
  assert_contains(json_text_at(run, "error"), "in.vc:2");
  assert_int_not_equal(access("out.vc", F_OK), 0);
}

static void what_cannot_be_read_exits_2(void **state) {
  assert_status(opt("--passes", "dce"), 2);
  put_programs();
  command *run = opt("--plugin", DEMO_PLUGIN, "--passes", "dce, cs");
  assert_status(run, 2);
  assert_contains(run->err, "column 6: unknown pass 'cs'; nearest: cse");
  assert_status(opt("--plugin", DEMO_PLUGIN, "--function", "third"), 2);
  assert_status(opt("--plugin", DEMO_PLUGIN, "-o", "no/such/folder.vc"), 2);
  assert_status(opt("--plugin", DEMO_PLUGIN, "--passes", "dce", "--passes", "cse"), 2);
  assert_contains(run_vmapcheck("opt", "-")->err, "standard input:1:1");
}

static void a_mistake_is_shown_with_a_caret(void **state) {
  static const char text[] = "func f(%x: f32[3]) {\n\treturn %y\n}\n";
  put_file("in.vc", text, strlen(text));
  command *run = run_vmapcheck("opt", "in.vc");
  assert_status(run, 2);
  assert_contains(run->err, "in.vc:2:9: unknown variable %y; nearest: %x\n return %y\n        ^\n");
}

static void the_passes_are_listed_with_their_options(void **state) {
  assert_contains(run_vmapcheck("opt", "--list-passes")->out,
                  "vmap(in_dims=0, out_dims=0, batch_size=..., fallback=True)\n");
  assert_string_equal(
      json_text_at(run_vmapcheck("opt", "--list-passes", "--json"), "passes.0.name"), "vmap");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      folder_test(every_function_goes_through_the_passes),
      folder_test(a_function_can_be_named_after_a_colon),
      folder_test(one_function_can_be_written_to_a_file_and_read_again),
      folder_test(each_stage_is_shown_on_standard_error),
      folder_test(json_has_the_functions_and_the_stages),
      folder_test(a_failing_pass_exits_1_and_writes_nothing),
      folder_test(what_cannot_be_read_exits_2),
      folder_test(a_mistake_is_shown_with_a_caret),
      cmocka_unit_test(the_passes_are_listed_with_their_options),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
