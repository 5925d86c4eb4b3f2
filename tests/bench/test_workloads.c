#include <math.h>

#include "base/array.h"
#include "base/common.h"
#include "bench/measure.h"
#include "bench/methods.h"
#include "support/testing.h"
#include "tensor/context.h"

static void open_workload(vc_ctx *c, char *name, vc_problem *problem) {
  vc_targets targets = vc_room_for_targets(c, 0);
  vc_add_targets(c, &targets, name);
  assert_int_equal(targets.count, 1);
  vc_open_workload(c, targets.items[0].workload, false, problem);
}

static void every_workload_agrees_with_its_loop_and_needs_no_fallback(void **state) {
  for (int i = 0; i < VC_WORKLOAD_COUNT; i++) {
    vc_bench_row row = {.batch = 9};
    vc_measure(*state, &(vc_target){.workload = &vc_workloads[i]}, 1e-6, &row);
    assert_string_equal(row.note, "");
    assert_int_equal(row.status, VC_BENCH_TIMED);
  }
}

static void inputs_are_row_major_with_the_batch_at_their_in_dim(void **state) {
  vc_ctx *c = *state;
  static const struct {
    char *workload;
    int input;
    const char *type;
  } expected[] = {
      {"add_bias", 0, "f32[5, 256]"},        {"add_bias", 1, "f32[256]"},
      {"add_mixed_dims", 1, "f32[1024, 5]"}, {"sum_middle", 0, "f32[64, 5, 64]"},
      {"gather", 1, "i64[5, 64]"},           {"conv_ensemble", 1, "f32[5, 16, 8, 3, 3]"},
  };
  for (int i = 0; i < VC_LENGTH(expected); i++) {
    vc_problem problem;
    open_workload(c, expected[i].workload, &problem);
    vc_tensor *in[VC_MAX_INPUTS];
    vc_make_problem_inputs(c, &problem, 5, in);
    const vc_array *array = vc_array_of(c, in[expected[i].input]);
    vc_spelling type = vc_spell_type(array);
    assert_string_equal(type.text, expected[i].type);
    assert_true(vc_array_is_row_major(array));
  }
}

static void values_have_the_moments_of_a_standard_normal(void **state) {
  vc_ctx *c = *state;
  vc_problem problem;
  open_workload(c, "tanh", &problem);
  vc_tensor *x;
  vc_make_problem_inputs(c, &problem, 256, &x);
  vc_tensor *squares = vc_square(c, x);
  assert_true(fabs(vc_item(c, vc_mean(c, x, VC_NO_INTS, false))) < 0.02);
  assert_true(fabs(vc_item(c, vc_mean(c, squares, VC_NO_INTS, false)) - 1) < 0.03);
  assert_true(fabs(vc_item(c, vc_mean(c, vc_square(c, squares), VC_NO_INTS, false)) - 3) < 0.2);
}

static void each_method_nests_and_only_the_fallback_falls_back(void **state) {
  vc_ctx *c = *state;
  vc_problem problem;
  open_workload(c, "pairwise_dist", &problem);
  vc_tensor *in[] = {tensor_of(c, VC_F32, VC_INTS(2, 2), VALUES(0, 0, 3, 4)),
                     tensor_of(c, VC_F32, VC_INTS(2, 2), VALUES(3, 0, 6, 8))};
  vc_batch_plan plan;
  vc_plan_batch(c, &problem, 2, in, &plan);
  for (vc_method method = 0; method < VC_METHOD_COUNT; method++) {
    vc_tensor *out[VC_MAX_OUTPUTS];
    int64_t before = vc_fallback_uses(c, "vc::sub");
    vc_run_batch(c, &plan, method, in, out);
    assert_tensor(c, out[0], VC_F32, VC_INTS(2, 2), VALUES(3, 10, 4, 5));
    /* Once at the inner level, and at the outer for each inner lane. */
    assert_int_equal(vc_fallback_uses(c, "vc::sub") - before, method == VC_BY_FALLBACK ? 3 : 0);
  }
}

static void an_op_is_timed_without_leaving_anything_on_the_context(void **state) {
  vc_ctx *c = *state;
  static const char *const names[] = {"split", "add_", "max.dim", "cat"};
  vc_targets targets = vc_room_for_targets(c, 0);
  for (int i = 0; i < 4; i++)
    vc_add_targets(c, &targets, names[i]);
  assert_int_equal(targets.count, 4);
  size_t live_bytes = c->buffers.live_bytes;
  for (int i = 0; i < targets.count; i++) {
    vc_bench_row row = {.batch = 3};
    vc_measure(c, &targets.items[i], 1e-4, &row);
    assert_int_equal(row.status, VC_BENCH_TIMED);
    assert_int_equal(c->buffers.live_bytes, live_bytes);
    assert_int_equal(c->rules, VC_RULES_IN_FORCE);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(every_workload_agrees_with_its_loop_and_needs_no_fallback),
      context_test(inputs_are_row_major_with_the_batch_at_their_in_dim),
      context_test(values_have_the_moments_of_a_standard_normal),
      context_test(each_method_nests_and_only_the_fallback_falls_back),
      context_test(an_op_is_timed_without_leaving_anything_on_the_context),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
