/* The examples do what their comments say. */
#include <string.h>
#include <unistd.h>

#include "support/command.h"
#include "support/folder.h"

#define NEAREST (VC_BINARY_DIR "/examples/nearest")

static void verify_finds_the_wrong_rule_and_no_other(void **state) {
  command *run = run_vmapcheck("verify", "--plugin", DEMO_PLUGIN, "demo::*");
  assert_status(run, 1);
  assert_contains(run->out, "FAIL demo::center: lanes affect each other");
  assert_contains(run->out, "in-dim 0");
  assert_contains(run->out, "lane 0");
  assert_null(strstr(run->out, "FAIL demo::diff"));
  assert_null(strstr(run->out, "FAIL demo::total"));
}

static void the_failure_replays(void **state) {
  command *run = run_vmapcheck("verify", "--plugin", DEMO_PLUGIN, "center", "--json");
  assert_string_equal(json_text_at(run, "failures.0.op"), "demo::center");
  run = run_vmapcheck("replay", "--plugin", DEMO_PLUGIN, json_text_at(run, "failures.0.id"));
  assert_status(run, 1);
  assert_contains(run->out, "FAIL demo::center");
}

static void coverage_finds_the_missing_rule(void **state) {
  command *run = run_vmapcheck("coverage", "--plugin", DEMO_PLUGIN, "demo::*", "--missing");
  assert_status(run, 1);
  assert_contains(run->out, "demo::total");
  assert_contains(run->out, "1 of 3 ops lacks a rule");
}

static void the_plugin_computes_what_it_says(void **state) {
  vc_ctx *c = vc_ctx_create();
  vc_load_plugin(c, DEMO_PLUGIN);
  vc_value x = vc_operand(tensor_of(c, VC_F64, VC_INTS(2, 3), VALUES(1, 2, 4, 8, 7, 2)));
  assert_tensor(c, vc_apply(c, vc_find_op(c, "diff"), &x, 1), VC_F64, VC_INTS(2, 2),
                VALUES(1, 2, -1, -5));
  assert_tensor(c, vc_apply(c, vc_find_op(c, "center"), &x, 1), VC_F64, VC_INTS(2, 3),
                VALUES(-3, -2, 0, 4, 3, -2));
  assert_tensor(c, vc_apply(c, vc_find_op(c, "total"), &x, 1), VC_F64, VC_NO_INTS, VALUES(24));
  vc_ctx_destroy(c);
}

static void save_inputs(void) {
  vc_ctx *c = vc_ctx_create();
  vc_save_npy(c, "points.npy", tensor_of(c, VC_F32, VC_INTS(4, 2), VALUES(9, 1, 1, 1, 2, 8, 6, 0)));
  vc_save_npy(c, "centers.npy", tensor_of(c, VC_F64, VC_INTS(3, 2), VALUES(0, 0, 10, 0, 0, 10)));
  assert_false(vc_failed(c));
  vc_ctx_destroy(c);
}

static void the_program_labels_each_point(void **state) {
  save_inputs();
  assert_status(run_program(NEAREST, "points.npy", "centers.npy", "labels.npy"), 0);
  vc_ctx *c = vc_ctx_create();
  assert_tensor(c, vc_load_npy(c, "labels.npy"), VC_I64, VC_INTS(4), VALUES(1, 0, 2, 1));
  vc_ctx_destroy(c);
}

static void the_program_reports_a_cut_off_file_and_writes_nothing(void **state) {
  save_inputs();
  assert_int_equal(truncate("points.npy", 140), 0);
  command *run = run_program(NEAREST, "points.npy", "centers.npy", "labels.npy");
  assert_status(run, 2);
  assert_contains(run->err, "points.npy");
  assert_int_not_equal(access("labels.npy", F_OK), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      folder_test(verify_finds_the_wrong_rule_and_no_other),
      folder_test(the_failure_replays),
      folder_test(coverage_finds_the_missing_rule),
      folder_test(the_plugin_computes_what_it_says),
      folder_test(the_program_labels_each_point),
      folder_test(the_program_reports_a_cut_off_file_and_writes_nothing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
