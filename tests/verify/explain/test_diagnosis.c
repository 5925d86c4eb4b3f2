/* What is said of a failure: its smallest case, its causes and what its cases have in common. */
#include <string.h>

#include "verify/harness.h"

static const vc_failure *sole_failure(const vc_summary *summary) {
  if (summary->failure_count != 1)
    fail_msg("%s has %d failures", summary->task->subject->name, summary->failure_count);
  assert_int_equal(summary->failures->count, summary->counts.failed);
  return summary->failures;
}

static void a_failure_is_shrunk_to_its_smallest_case(void **state) {
  static const char *const ids[] = {
      "wrong::reduces_lanes_together/f32/s0/x0=f32:2/in=0/b=2/whole/seed=1",
      "wrong::assumes_first_or_last/f32/s0/x0=f32:2x3/in=1/b=2/whole/seed=1",
      "wrong::skips_tail_lanes/f32/s0/x0=f32:2/in=0/b=65/whole/seed=1",
      "wrong::takes_axis_for_batch/f32/s0/x0=f32:2/x1=f32:2/in=0,-/b=2/whole/seed=1",
      "wrong::ignores_direction/f32/s0/x0=f32:2/in=0/b=2/layout=reversed/whole/seed=1",
      "wrong::lane_number_overflows/f32/s0/x0=f32:2/x1=i64:2:2/in=0,-/b=129/whole/seed=1",
  };
  for (int i = 0; i < VC_LENGTH(ids); i++) {
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(ids[i], "/"), ids[i]);
    add_wrong_op(*state, name);
  }
  const vc_summary *summaries = run_tasks(*state, 2);
  for (int i = 0; i < VC_LENGTH(ids); i++)
    assert_string_equal(sole_failure(&summaries[i])->id, ids[i]);
}

/* Each has one cause, however many axes of the plan it shows on. */
static void a_cause_is_reported_once_with_what_its_cases_share(void **state) {
  static const struct {
    const char *op;
    const char *finding;
    const char *pattern;
  } causes[] = {
      {"wrong::squeezes_everything", "", "fails only at batch size 1"},
      {"wrong::reshapes_empty_batch", "", "fails only at batch size 0"},
      {"wrong::reports_wrong_position", "the values are right, at position 1 instead of 0", ""},
      {"wrong::reduces_lanes_together", "fails when the lanes differ; passes when they are copies",
       ""},
      {"wrong::needs_both_batched", "", "fails only when `self` is batched and `other` is not"},
      {"wrong::folds_index_crosswise", "the values are right, at position 1 instead of 0",
       "fails only when `index` is batched and `self` is not"},
      {"wrong::shifts_negative_axis", "", "fails only when `dim` is negative"},
      {"wrong::keeps_negative_axes", "",
       "fails only when a batch axis is not first and when `dims` is negative"},
      {"wrong::accumulates_in_place", "", "fails only under nested vmap"},
      {"wrong::index_spills_backwards", "", "fails only when an index is negative"},
      {"wrong::index_spills_forwards", "", "fails only when an index is negative or out of range"},
      {"wrong::shares_maximum", "putting nan in lane 0 changes lane 1",
       "fails only when a lane holds extreme values"},
      {"wrong::tuned_path_skips_tail", "", "fails only on large inputs"},
  };
  for (int i = 0; i < VC_LENGTH(causes); i++)
    add_wrong_op(*state, causes[i].op);
  const vc_summary *summaries = run_tasks(*state, 2);
  for (int i = 0; i < VC_LENGTH(causes); i++) {
    assert_string_equal(sole_failure(&summaries[i])->finding, causes[i].finding);
    assert_string_equal(summaries[i].failures->pattern, causes[i].pattern);
  }
}

static void a_rare_failure_is_not_put_down_to_what_its_cases_share_by_chance(void **state) {
  add_wrong_op(*state, "wrong::counts_ties_as_less");
  add_wrong_op(*state, "wrong::reverses_full_vectors");
  const vc_summary *summaries = run_tasks(*state, 2);
  assert_string_equal(summaries[0].failures->finding, "");
  assert_string_equal(summaries[1].failures->pattern, "");
}

static void twice_wrong_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched x = vc_batched_arg(call, 0);
  vc_tensor *rows = vc_reshape(c, vc_move_batch(c, x, 0), VC_INTS(vc_batch_size(call), -1));
  vc_tensor *negated = vc_batch_size(call) == 1 ? vc_clone(c, rows) : vc_neg(c, rows);
  vc_ints shape = vc_ints_insert(c, vc_lane_shape(c, x), 0, vc_batch_size(call));
  out[0] = (vc_batched){vc_reshape(c, negated, shape), 0};
}

static void two_causes_are_reported_apart(void **state) {
  harness *h = *state;
  const vc_plugin plugin = VC_PLUGIN_TABLE(.rules = VC_RULES({"right::leaks", twice_wrong_rule}));
  vc_register(h->host.c, &plugin);
  add_op(h, "right::leaks");
  const vc_summary *summary = run_tasks(h, 2);
  assert_int_equal(summary->failure_count, 2);
  assert_string_equal(summary->failures[0].pattern,
                      "fails only at batch size 1, apart from the other failures");
  assert_string_equal(summary->failures[1].pattern,
                      "fails only at batch size 0, apart from the other failures");
  assert_int_equal(summary->failures[0].count + summary->failures[1].count, summary->counts.failed);
}

static void one_worker_and_two_find_the_same(void **state) {
  harness *h = *state;
  add_wrong_ops(h);
  run_tasks(h, 1);
  vc_findings alone = h->findings;
  h->findings = (vc_findings){0};
  const vc_summary *together = run_tasks(h, 2);
  for (int i = 0; i < h->task_count; i++) {
    assert_memory_equal(&alone.summaries[i].counts, &together[i].counts,
                        offsetof(vc_counts, seconds));
    assert_int_equal(alone.summaries[i].failure_count, together[i].failure_count);
    for (int k = 0; k < together[i].failure_count; k++) {
      const vc_failure *failure = &alone.summaries[i].failures[k];
      assert_string_equal(failure->id, together[i].failures[k].id);
      assert_string_equal(failure->pattern, together[i].failures[k].pattern);
      assert_int_equal(failure->verdict, together[i].failures[k].verdict);
      assert_int_equal(failure->count, together[i].failures[k].count);
    }
  }
  vc_findings_free(&alone);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      harness_test(a_failure_is_shrunk_to_its_smallest_case),
      harness_test(a_cause_is_reported_once_with_what_its_cases_share),
      harness_test(a_rare_failure_is_not_put_down_to_what_its_cases_share_by_chance),
      harness_test(two_causes_are_reported_apart),
      harness_test(one_worker_and_two_find_the_same),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
