/* Wrong rules that invite a false diagnosis. Each replaces the rule of a negation. */
#include "verify/harness.h"

static vc_tensor *lanes_of(vc_ctx *c, const vc_call *call) {
  return vc_move_batch(c, vc_batched_arg(call, 0), 0);
}

static vc_tensor *call_again(vc_ctx *c, const vc_call *call) {
  return vc_apply(c, vc_call_op(call), VC_ARGS(vc_operand(lanes_of(c, call))));
}

static void negate(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_neg(c, vc_tensor_arg(call, 0));
}

static void rectify(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_relu(c, vc_tensor_arg(call, 0));
}

static const vc_summary *check(harness *h, vc_op given, int seeds) {
  static vc_op op;
  op = given;
  op.schema = "claims::op(Tensor x) -> Tensor";
  op.decompose = op.decompose ? op.decompose : negate;
  vc_register(h->host.c, &(vc_plugin)VC_PLUGIN_TABLE(.ops = VC_OPS(&op)));
  for (int seed = 1; seed <= seeds; seed++) {
    add_op(h, "claims::op")->seed = (uint64_t)seed;
    h->ops[seed - 1].subject.dimensions_left_out = VC_DIMENSION_BIT(VC_DIMENSION_LARGE);
  }
  const vc_summary *summaries = run_tasks(h, 2);
  for (int i = 0; i < seeds; i++)
    assert_true(summaries[i].failure_count > 0);
  return summaries;
}

enum { SEEDS = SANITIZED ? 2 : 8 };

static void assert_nothing_is_claimed(const vc_summary *summaries) {
  for (int i = 0; i < SEEDS; i++) {
    assert_string_equal(summaries[i].failures->headline, "wrong values");
    assert_string_equal(summaries[i].failures->finding, "");
  }
}

static void saturating_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *lanes = lanes_of(c, call);
  vc_tensor *ones = vc_add_scalar(c, vc_zeros_like(c, lanes), vc_int(1));
  out[0] = (vc_batched){vc_neg(c, vc_minimum(c, lanes, ones)), 0};
}

static void a_lane_that_fails_by_its_own_values_is_not_blamed_on_the_others(void **state) {
  assert_nothing_is_claimed(
      check(*state, (vc_op){.rule = saturating_rule, .samples = VC_SAMPLES("[]")}, SEEDS));
}

static void zeroing_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  out[0] = (vc_batched){vc_zeros_like(c, lanes_of(c, call)), 0};
}

static void a_lane_that_equals_another_by_chance_is_not_said_to_repeat_it(void **state) {
  vc_op op = {.decompose = rectify, .rule = zeroing_rule, .samples = VC_SAMPLES("[]")};
  assert_nothing_is_claimed(check(*state, op, SEEDS));
}

static void nudging_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  out[0] = (vc_batched){vc_mul_scalar(c, lanes_of(c, call), vc_real(-1.0001)), 0};
}

static void a_small_mistake_is_not_called_a_loss_of_precision(void **state) {
  const vc_summary *summary =
      check(*state, (vc_op){.rule = nudging_rule, .samples = VC_SAMPLES("[3]")}, 1);
  assert_string_equal(summary->failures->headline, "slightly wrong values");
}

static void narrowing_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *lanes = lanes_of(c, call);
  out[0] = (vc_batched){vc_to(c, vc_neg(c, vc_to(c, lanes, VC_F32)), vc_dtype_of(lanes)), 0};
}

static void a_result_that_was_a_narrower_float_has_lost_precision(void **state) {
  const vc_summary *summary =
      check(*state, (vc_op){.rule = narrowing_rule, .samples = VC_SAMPLES("[3]")}, 1);
  assert_string_equal(summary->failures->headline, "precision is lost");
  assert_string_equal(summary->failures->pattern, "fails only in f64");
}

/* Its own call shows the level outside a lane of one more axis. */
static void low_rank_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  bool is_too_high = vc_lane_rank(vc_batched_arg(call, 0)) > 1;
  out[0] = (vc_batched){is_too_high ? vc_clone(c, lanes_of(c, call)) : call_again(c, call), 0};
}

static void two_levels_are_not_blamed_where_one_fails_too(void **state) {
  harness *h = *state;
  vc_op op = {.rule = low_rank_rule, .samples = VC_SAMPLES("[3]")};
  check(h, op, 1);
  h->ops[0].subject.dimensions_left_out = ~VC_DIMENSION_BIT(VC_DIMENSION_NESTING);
  const vc_summary *summary = run_tasks(h, 2);
  assert_int_equal(summary->failures->dimensions, VC_DIMENSION_BIT(VC_DIMENSION_NESTING));
  assert_non_null(strstr(summary->failures->id, "/in=0/b=2/"));
  assert_null(strstr(summary->failures->pattern, "level"));
  assert_null(strstr(summary->failures->pattern, "nested"));
}

/* The plan meets a batch of 3 only where it equals the sample's extent, or holds a poison. */
static void refusing_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  if (vc_batch_size(call) > 2)
    vc_fail(c, VC_ERROR_ARGUMENT, "too many lanes");
  out[0] = (vc_batched){vc_neg(c, lanes_of(c, call)), 0};
}

static void what_the_failing_cases_share_by_the_plan_s_design_is_not_blamed(void **state) {
  harness *h = *state;
  check(h, (vc_op){.rule = refusing_rule, .samples = VC_SAMPLES("[3]")}, 1);
  h->ops[0].subject.fixed_shapes = true;
  h->ops[0].subject.dimensions_left_out =
      ~(VC_DIMENSION_BIT(VC_DIMENSION_POSITIONS) | VC_DIMENSION_BIT(VC_DIMENSION_BATCH_SIZES));
  assert_string_equal(run_tasks(h, 2)->failures->pattern, "");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      harness_test(a_lane_that_fails_by_its_own_values_is_not_blamed_on_the_others),
      harness_test(a_lane_that_equals_another_by_chance_is_not_said_to_repeat_it),
      harness_test(a_small_mistake_is_not_called_a_loss_of_precision),
      harness_test(a_result_that_was_a_narrower_float_has_lost_precision),
      harness_test(two_levels_are_not_blamed_where_one_fails_too),
      harness_test(what_the_failing_cases_share_by_the_plan_s_design_is_not_blamed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
