/* The loop that stands in for a missing rule, its switch and its counts. */
#include "support/ops.h"
#include "tensor/context.h"

static const vc_op first_op = DOUBLING("test::first(Tensor x) -> Tensor");
static const vc_op second_op = DOUBLING("test::second(Tensor x) -> Tensor");

static void an_op_without_a_rule_runs_lane_by_lane_and_is_counted(void **state) {
  vc_ctx *c = *state;
  register_ops(c, &first_op, &second_op);
  assert_tensor(c, vmap_op(c, &first_op, counting_tensor(c, VC_I8, VC_INTS(3, 2))), VC_I8,
                VC_INTS(3, 2), VALUES(0, 2, 4, 6, 8, 10));
  assert_tensor(c, vmap_op(c, &first_op, vc_empty(c, VC_I8, VC_INTS(0, 2))), VC_I8, VC_INTS(0, 2),
                NO_VALUES);
  vmap_op(c, &second_op, vc_arange(c, 4, VC_F32));
  assert_int_equal(vc_fallback_uses(c, "test::first"), 2);
  assert_int_equal(vc_fallback_uses(c, "second"), 1);
  assert_int_equal(vc_fallback_uses(c, "mul.Scalar"), 0);
  assert_int_equal(vc_fallback_uses(c, NULL), 3);
}

static void map_again(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *op) {
  out[0] = vmap_op(c, op, in[0]);
}

static void the_fallback_nests(void **state) {
  vc_ctx *c = *state;
  register_ops(c, &first_op);
  vc_tensor *x = counting_tensor(c, VC_I8, VC_INTS(2, 3));
  vc_vmap(c, (vc_function){map_again, 1, 1, (void *)&first_op},
          (vc_vmap_options){.in_dims = VC_DIMS(1)}, &x, &x);
  assert_tensor(c, x, VC_I8, VC_INTS(3, 2), VALUES(0, 6, 2, 8, 4, 10));
}

static bool falls_back(vc_ctx *c, const vc_op *op) {
  vmap_op(c, op, vc_arange(c, 2, VC_F32));
  if (!vc_failed(c))
    return true;
  assert_error(c, VC_ERROR_NO_RULE, "it has no batching rule, and the fallback is off");
  return false;
}

static void with_the_fallback_off_the_error_names_the_op(void **state) {
  vc_ctx *c = *state;
  register_ops(c, &first_op);
  vc_set_fallback(c, NULL, false);
  vmap_op(c, &first_op, vc_empty(c, VC_F32, VC_INTS(0, 3)));
  assert_error(c, VC_ERROR_NO_RULE, "test::first(x: f32[3])");
  assert_int_equal(vc_fallback_uses(c, NULL), 0);
  assert_true(vc_item(c, apply_to(c, &first_op, vc_constant(c, VC_F32, vc_int(1)))) == 2);
}

static void the_latest_switch_wins_until_its_scope_ends(void **state) {
  vc_ctx *c = *state;
  register_ops(c, &first_op, &second_op);
  vc_scope_begin(c);
  vc_set_fallback(c, "first", false);
  assert_true(!falls_back(c, &first_op) && falls_back(c, &second_op));
  vc_scope_begin(c);
  vc_set_fallback(c, NULL, false);
  vc_set_fallback(c, "first", true);
  assert_true(falls_back(c, &first_op) && !falls_back(c, &second_op));
  vc_scope_end(c);
  assert_true(!falls_back(c, &first_op) && falls_back(c, &second_op));
  vc_scope_end(c);
  assert_true(falls_back(c, &first_op) && falls_back(c, &second_op));
}

static void the_switch_needs_a_known_op(void **state) {
  vc_ctx *c = *state;
  register_ops(c, &first_op);
  vc_set_fallback(c, "frist", false);
  assert_error(c, VC_ERROR_ARGUMENT, "test::first");
  assert_true(falls_back(c, &first_op));
}

static void give_zeros(vc_ctx *c, const vc_call *call, vc_batched *out) {
  out[0] = (vc_batched){vc_full(c, vc_result_shape(call, 0), vc_int(0), VC_F32), VC_UNBATCHED};
}

static void negate(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_neg(c, vc_tensor_arg(call, 0));
}

static void a_rule_wins_over_a_decomposition_and_that_over_the_fallback(void **state) {
  static const vc_op ruled_op =
      DOUBLING("test::ruled(Tensor x) -> Tensor", .decompose = negate, .rule = give_zeros);
  static const vc_op composite_op =
      DOUBLING("test::composite(Tensor x) -> Tensor", .decompose = negate);
  vc_ctx *c = *state;
  register_ops(c, &ruled_op, &composite_op);
  vc_tensor *x = tensor_of(c, VC_F32, VC_INTS(2), VALUES(1, 2));
  assert_tensor(c, vmap_op(c, &ruled_op, x), VC_F32, VC_INTS(2), VALUES(0, 0));
  assert_tensor(c, vmap_op(c, &composite_op, x), VC_F32, VC_INTS(2), VALUES(-1, -2));
  assert_tensor(c, apply_to(c, &composite_op, x), VC_F32, VC_INTS(2), VALUES(2, 4));
  assert_int_equal(vc_fallback_uses(c, NULL), 0);
}

typedef struct {
  size_t bytes, handles;
  vc_arena_mark scratch;
} footprint;

static void compare_footprints(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  footprint *earlier = (footprint *)vc_op_data(call);
  footprint now = {c->buffers.live_bytes, c->owned_count, c->scratch.top};
  /* The first lane runs before there is room for the results. */
  if (vc_item(c, vc_tensor_arg(call, 0)) > 1)
    assert_memory_equal(&now, earlier, sizeof now);
  *earlier = now;
  twice(c, call, out);
}

static void a_long_loop_runs_in_constant_extra_memory(void **state) {
  enum { LANES = 20000 };
  static footprint latest;
  static const vc_op op = {.schema = "test::f(Tensor x) -> Tensor",
                           .infer = vc_infer_like_first,
                           .kernel = compare_footprints,
                           .data = &latest};
  vc_ctx *c = *state;
  register_ops(c, &op);
  vc_tensor *x = vc_arange(c, LANES, VC_I32);
  assert_close(c, vmap_op(c, &op, x), vc_add(c, x, x), 0);
}

static void use_fallback_for(vc_ctx *c, const char *op) {
  vc_register(c, &(vc_plugin)VC_PLUGIN_TABLE(.rules = VC_RULES({op, vc_rule_fallback})));
}

static void split_join_and_search(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_tensors halves = vc_split(c, in[0], 1, 0);
  assert_int_equal(halves.count, 2);
  vc_tensor *joined = vc_cat(c, VC_TENSORS(halves.items[1], in[1], halves.items[0]), 0);
  vc_indexed greatest = vc_max(c, joined, 0, false);
  out[0] = greatest.values;
  out[1] = greatest.indices;
}

static void the_fallback_takes_lists_and_several_results(void **state) {
  vc_ctx *c = *state;
  use_fallback_for(c, "split");
  use_fallback_for(c, "cat");
  use_fallback_for(c, "max");
  vc_tensor *in[] = {tensor_of(c, VC_F32, VC_INTS(2, 3), VALUES(9, 1, 1, 2, 8, 2)),
                     tensor_of(c, VC_F32, VC_INTS(1), VALUES(5))};
  vc_tensor *out[2];
  vc_vmap(c, (vc_function){split_join_and_search, 2, 2, NULL},
          (vc_vmap_options){.in_dims = VC_DIMS(1, VC_UNBATCHED)}, in, out);
  assert_tensor(c, out[0], VC_F32, VC_INTS(3), VALUES(9, 8, 5));
  assert_tensor(c, out[1], VC_I64, VC_INTS(3), VALUES(2, 0, 1));
  assert_int_equal(vc_fallback_uses(c, NULL), 3);
}

static void double_diagonal(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_tensor *diagonal = vc_diagonal(c, in[0], 0, 0, 1);
  vc_add_(c, diagonal, diagonal);
}

static void the_fallback_writes_in_place_but_never_to_a_copy_of_a_view(void **state) {
  vc_ctx *c = *state;
  vc_function function = {double_diagonal, 1, 0, NULL};
  vc_tensor *x = tensor_of(c, VC_F32, VC_INTS(2, 1, 2), VALUES(1, 2, 3, 4));
  use_fallback_for(c, "add_");
  vc_vmap(c, function, (vc_vmap_options){0}, &x, NULL);
  assert_tensor(c, x, VC_F32, VC_INTS(2, 1, 2), VALUES(2, 2, 6, 4));
  use_fallback_for(c, "diagonal");
  vc_vmap(c, function, (vc_vmap_options){0}, &x, NULL);
  assert_error(c, VC_ERROR_NO_RULE, "it should be a view, but vc::diagonal has no batching rule");
}

static void a_data_error_in_the_fallback_names_the_lane(void **state) {
  vc_ctx *c = *state;
  use_fallback_for(c, "cholesky");
  vmap_op(c, vc_find_op(c, "cholesky"),
          tensor_of(c, VC_F64, VC_INTS(4, 1, 1), VALUES(1, 4, -1, -1)));
  assert_error(c, VC_ERROR_DATA, "in lane 2");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(an_op_without_a_rule_runs_lane_by_lane_and_is_counted),
      context_test(the_fallback_nests),
      context_test(with_the_fallback_off_the_error_names_the_op),
      context_test(the_latest_switch_wins_until_its_scope_ends),
      context_test(the_switch_needs_a_known_op),
      context_test(a_rule_wins_over_a_decomposition_and_that_over_the_fallback),
      context_test(a_long_loop_runs_in_constant_extra_memory),
      context_test(the_fallback_takes_lists_and_several_results),
      context_test(the_fallback_writes_in_place_but_never_to_a_copy_of_a_view),
      context_test(a_data_error_in_the_fallback_names_the_lane),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
