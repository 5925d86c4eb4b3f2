#include "support/folder.h"
#include "verify/harness.h"
#include "verify/runner/replay.h"

static void every_failure_replays_to_its_verdict(void **state) {
  harness *h = *state;
  add_wrong_ops(h);
  const vc_summary *summaries = run_with_seed(h, 2, 7);
  for (int i = 0; i < h->task_count; i++) {
    assert_true(summaries[i].failure_count > 0);
    for (int k = 0; k < summaries[i].failure_count; k++) {
      const vc_failure *found = &summaries[i].failures[k];
      vc_failure replayed;
      vc_error error;
      if (!vc_replay_case(h->tasks[i].subject, found->id, NULL, &replayed, &error))
        fail_msg("%s: %s", found->id, error.message);
      if (replayed.verdict != found->verdict)
        fail_msg("%s replays as %s", found->id, vc_verdict_name(replayed.verdict));
      assert_string_equal(replayed.remarks[0].text, found->remarks[0].text);
    }
  }
}

static void malformed_ids_are_refused(void **state) {
  static const char *const tails[] = {
      "",
      "/",
      "/f32",
      "/f31/s0/in=0/b=2",
      "/i64/s0/in=0/b=2",
      "/f32/s1/in=0/b=2",
      "/f32/s-1/in=0/b=2",
      "/f32/s0",
      "/f32/s0/in=0",
      "/f32/s0/b=2",
      "/f32/s0/in=3/b=2",
      "/f32/s0/in=0,0/b=2",
      "/f32/s0/in=0:0/b=2",
      "/f32/s0/in=0:0:0:0/b=2:2:2:2",
      "/f32/s0/in=0/b=-1",
      "/f32/s0/in=0/b=2x",
      "/f32/s0/in=0/b=99999999999999999999",
      "/f32/s0/in=0/b=2/",
      "/f32/s0/in=0/b=2/colour=red",
      "/f32/s0/in=0/b=2/chunk=0",
      "/f32/s0/in=0/b=2/layout=folded",
      "/f32/s0/in=0/b=2/poison=nan:1:0",
      "/f32/s0/in=0/b=2/poison=extent:0:0",
      "/f32/s0/in=0/b=2/@missing=1",
      "/f32/s0/x1=f32:2/in=0/b=2",
      "/f32/s0/x0=f32:99999x99999x99999/in=0/b=2",
      "/f32/s0/x0=f32:1x1x1x1x1x1x1x1x1x1x1x1x1/in=0/b=2",
  };
  const vc_subject *subject = add_op(*state, "right::shifts_axis_late")->subject;
  vc_failure result;
  vc_error error;
  assert_true(vc_replay_case(subject, "op/f32/s0/in=0/b=2", NULL, &result, &error));
  assert_int_equal(result.verdict, VC_PASS_COMPARED);
  for (int i = 0; i < VC_LENGTH(tails); i++) {
    char id[128];
    snprintf(id, sizeof id, "op%s", tails[i]);
    if (vc_replay_case(subject, id, NULL, &result, &error))
      fail_msg("%s is accepted", id);
    assert_contains(error.message, "bad case id");
  }
}

#define CENTER_CASE "wrong::reduces_lanes_together/f32/s0/x0=f32:2/in=1/b=3/whole"

static void the_command_shows_what_the_rule_received_and_returned(void **state) {
  command *run = run_vmapcheck("replay", "--plugin", TEST_PLUGIN("faults"), CENTER_CASE);
  assert_status(run, 1);
  assert_contains(run->out, "received   self: f32[2, 3], batch at 1, strides [3, 1] = [[");
  assert_contains(run->out, "returned   out[0]: f32[3, 2], batch at 0");
  assert_contains(run->out, "FAIL wrong::reduces_lanes_together");
}

static void saved_files_hold_the_input_and_both_results(void **state) {
  assert_status(
      run_vmapcheck("replay", "--plugin", TEST_PLUGIN("faults"), "--save", "case", CENTER_CASE), 1);
  vc_ctx *c = vc_ctx_create();
  vc_tensor *lanes = vc_transpose(c, vc_load_npy(c, "case/input_0_self.npy"), 0, 1);
  assert_close(c, vc_load_npy(c, "case/loop_0.npy"),
               vc_sub(c, lanes, vc_mean(c, lanes, VC_INTS(1), true)), 4);
  assert_close(c, vc_load_npy(c, "case/vmap_0.npy"),
               vc_sub(c, lanes, vc_mean(c, lanes, VC_NO_INTS, false)), 4);
  vc_ctx_destroy(c);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      harness_test(every_failure_replays_to_its_verdict),
      harness_test(malformed_ids_are_refused),
      cmocka_unit_test(the_command_shows_what_the_rule_received_and_returned),
      folder_test(saved_files_hold_the_input_and_both_results),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
