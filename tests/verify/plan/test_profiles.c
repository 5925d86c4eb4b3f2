#include "verify/harness.h"
#include "verify/report/findings.h"

static void assert_report_contains(const harness *h, const char *part) {
  char text[4096] = {0};
  vc_terminal terminal = {.stream = fmemopen(text, sizeof text - 1, "w")};
  assert_non_null(terminal.stream);
  vc_show_findings(&terminal, &h->findings, NULL);
  fclose(terminal.stream);
  assert_contains(text, part);
}

static void join(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_cat(c, vc_tensors_arg(call, 0), 0);
}

/* `op` is filled in, and must last as long as it is used. */
static vc_task *add_join(harness *h, vc_op *op, const char *const *samples) {
  *op = (vc_op){.schema = "test::join(Tensor[] tensors) -> Tensor",
                .decompose = join,
                .samples = samples,
                .dtypes = VC_DTYPE_BIT(VC_F32)};
  vc_register(h->host.c, &(vc_plugin)VC_PLUGIN_TABLE(.ops = VC_OPS(op)));
  return add_op(h, "test::join");
}

static void each_profile_adds_cases_and_all_keep_every_position(void **state) {
  for (int i = 0; i < VC_PROFILE_COUNT; i++)
    add_op(*state, "right::forgets_unequal_ranks")->profile = &vc_profiles[i];
  const vc_summary *summaries = run_tasks(*state, 2);
  for (int i = 0; i < VC_PROFILE_COUNT; i++) {
    assert_passed(&summaries[i]);
    /* Two matrices have 4 * 4 - 1 choices of in-dims, each with 3 out-dims, in 2 dtypes. */
    assert_int_equal(summaries[i].counts.by_dimension[VC_DIMENSION_POSITIONS], 15 * 3 * 2);
    assert_true(i == 0 || summaries[i].counts.compared > summaries[i - 1].counts.compared);
  }
  assert_report_contains(*state, "nothing: every choice of in-dims was tried");
}

static void quick_touches_every_dimension(void **state) {
  static const char *const names[] = {"right::offsets_in_index_dtype", "right::drops_scalar"};
  for (int i = 0; i < VC_LENGTH(names); i++)
    add_op(*state, names[i])->profile = &vc_profiles[VC_PROFILE_QUICK];
  add_op(*state, "wrong::squeezes_everything")->profile = &vc_profiles[VC_PROFILE_QUICK];
  const vc_summary *summaries = run_tasks(*state, 2);
  for (int dimension = 0; dimension < VC_DIMENSION_COUNT; dimension++)
    assert_int_equal(summaries[0].counts.by_dimension[dimension] +
                             summaries[1].counts.by_dimension[dimension] >
                         0,
                     dimension != VC_DIMENSION_AUTOCAST &&
                         dimension != VC_DIMENSION_COMPILED); /* no op has these modes */
  assert_caught(&summaries[2], VC_FAIL_VALUES);
}

static void a_cap_is_reported_and_exhaustive_lifts_it(void **state) {
  harness *h = *state;
  vc_op op;
  vc_task *task = add_join(h, &op, VC_SAMPLES("([2], [2], [2], [2], [2], [2], [2], [2])"));
  h->ops[0].subject.dimensions_left_out = ~VC_DIMENSION_BIT(VC_DIMENSION_POSITIONS);
  const vc_counts *counts = &run_tasks(h, 2)->counts;
  /* Each of 8 vectors is unbatched or has its batch at one of 2 positions. */
  assert_int_equal(counts->in_dims_possible, 6561 - 1);
  assert_int_equal(counts->compared - counts->compared_on_guesses, 2 * counts->in_dims_tried);
  assert_report_contains(h, "of 6560 choices of in-dims were tried");

  task->profile = &vc_profiles[VC_PROFILE_EXHAUSTIVE];
  counts = &run_tasks(h, 2)->counts;
  assert_int_equal(counts->samples_capped, 0);
  assert_int_equal(counts->compared - counts->compared_on_guesses, 2 * 6560);
}

static void a_sample_too_large_for_any_batch_is_reported(void **state) {
  vc_op op;
  add_join(*state, &op, VC_SAMPLES("([2])", "([20000, 10000])"));
  assert_passed(run_tasks(*state, 2));
  assert_report_contains(*state, "1 pair of sample and dtype too large to batch");
}

static void an_op_whose_samples_are_all_rejected_is_not_verified(void **state) {
  vc_op op;
  add_join(*state, &op, VC_SAMPLES("([2], [2, 3])"));
  const vc_summary *summary = run_tasks(*state, 2);
  assert_caught(summary, VC_FAIL_UNVERIFIED);
  assert_true(summary->counts.rejected > 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      harness_test(each_profile_adds_cases_and_all_keep_every_position),
      harness_test(quick_touches_every_dimension),
      harness_test(a_cap_is_reported_and_exhaustive_lifts_it),
      harness_test(a_sample_too_large_for_any_batch_is_reported),
      harness_test(an_op_whose_samples_are_all_rejected_is_not_verified),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
