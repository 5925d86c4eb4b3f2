/* The stock rules and the helpers for writing rules, each held against a loop over the lanes. */
#include "support/ops.h"

/* An op of one or two tensors, and the rest of its arguments. */
typedef struct {
  const vc_op *op;
  int tensor_count;
  vc_value args[3];
  int arg_count;
} call_form;

static void run_form(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  call_form form = *(call_form *)user;
  for (int i = 0; i < form.tensor_count; i++)
    form.args[i] = vc_operand(in[i]);
  out[0] = vc_apply(c, form.op, form.args, form.arg_count);
}

/* The first `size` of three lanes. */
static vc_tensor *loop(vc_ctx *c, call_form form, vc_tensor **in, const int *dims, int size) {
  vc_tensor *results[3];
  for (int lane = 0; lane < 3; lane++) {
    vc_tensor *slices[2];
    for (int i = 0; i < form.tensor_count; i++)
      slices[i] = dims[i] == VC_UNBATCHED ? in[i] : vc_select(c, in[i], dims[i], lane);
    run_form(c, slices, &results[lane], &form);
  }
  return vc_slice(c, vc_stack(c, (vc_tensors){results, 3}, 0), 0, 0, size, 1);
}

static void compare_with_loop(vc_ctx *c, call_form form, const vc_ints *shapes, const int *dims,
                              int size) {
  vc_tensor *whole[2] = {NULL};
  vc_tensor *in[2];
  for (int i = 0; i < form.tensor_count; i++) {
    bool batched = dims[i] != VC_UNBATCHED;
    whole[i] =
        random_tensor(c, VC_I64, batched ? vc_ints_insert(c, shapes[i], dims[i], 3) : shapes[i], i);
    in[i] = batched ? vc_slice(c, whole[i], dims[i], 0, size, 1) : whole[i];
  }
  vc_tensor *out;
  vc_vmap(c, (vc_function){run_form, form.tensor_count, 1, &form},
          (vc_vmap_options){.in_dims = dims}, in, &out);
  assert_close(c, out, loop(c, form, whole, dims, size), 0);
}

/* Every in-dim, or none, for each tensor; with three lanes and with none. */
static void assert_batches(vc_ctx *c, call_form form, const vc_ints *shapes) {
  int last = form.tensor_count == 2 ? shapes[1].count : -1;
  for (int first = -1; first <= shapes[0].count; first++) {
    for (int second = first < 0 ? 0 : -1; second <= last; second++) {
      int dims[] = {first < 0 ? VC_UNBATCHED : first, second < 0 ? VC_UNBATCHED : second};
      compare_with_loop(c, form, shapes, dims, 3);
      compare_with_loop(c, form, shapes, dims, 0);
    }
  }
}

static void assert_unary_batches(vc_ctx *c, const vc_op *op, vc_ints shape) {
  assert_batches(c, (call_form){.op = op, .tensor_count = 1, .arg_count = 1}, &shape);
}

static void assert_binary_batches(vc_ctx *c, const vc_op *op, vc_ints left, vc_ints right) {
  assert_batches(c, (call_form){.op = op, .tensor_count = 2, .arg_count = 2},
                 (vc_ints[]){left, right});
}

/* The body of an op that is the built-in one named by its data. */
static void delegate(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_apply(c, vc_find_op(c, vc_op_data(call)), vc_copy_args(c, call), vc_arg_count(call));
}

#define LIKE(built_in, arguments, stock_rule)                                                      \
  {                                                                                                \
    .schema = "test::f(" arguments ") -> Tensor", .decompose = delegate, .data = (built_in),       \
    .rule = (stock_rule)                                                                           \
  }

static void the_pointwise_rule_broadcasts_lanes_of_unequal_ranks(void **state) {
  static const vc_op op = LIKE("sub", "Tensor a, Tensor b", vc_rule_pointwise);
  register_ops(*state, &op);
  assert_binary_batches(*state, &op, VC_INTS(2, 1, 4), VC_INTS(3, 4));
  assert_binary_batches(*state, &op, VC_NO_INTS, VC_INTS(3, 3));
}

static void the_rule_along_an_axis_shifts_it(void **state) {
  static const vc_op op = LIKE("cumsum", "Tensor x, Axis dim", vc_rule_along_axis);
  register_ops(*state, &op);
  for (int axis = -2; axis < 2; axis++)
    assert_batches(*state, (call_form){&op, 1, {[1] = vc_int(axis)}, 2}, &VC_INTS(2, 4));
  assert_batches(*state, (call_form){&op, 1, {[1] = vc_int(-1)}, 2}, &VC_NO_INTS);
}

static void the_reduction_rule_spares_the_batch_axis(void **state) {
  static const vc_op op = LIKE("sum", "Tensor x, Axis[]? dim, bool keepdim", vc_rule_reduction);
  register_ops(*state, &op);
  vc_value axes[] = {vc_none(), vc_int_list(VC_NO_INTS), vc_int_list(VC_INTS(1)),
                     vc_int_list(VC_INTS(-1, 0))};
  for (int keep = 0; keep < 2; keep++) {
    for (int i = 0; i < 4; i++)
      assert_batches(*state, (call_form){&op, 1, {[1] = axes[i], vc_bool(keep)}, 3},
                     &VC_INTS(2, 4, 5));
    assert_batches(*state, (call_form){&op, 1, {[1] = axes[0], vc_bool(keep)}, 3}, &VC_NO_INTS);
  }
}

static void a_single_axis_that_is_none_means_the_flattened_lane(void **state) {
  static const vc_op op = LIKE("argmax", "Tensor x, Axis? dim, bool keepdim", vc_rule_reduction);
  register_ops(*state, &op);
  for (int keep = 0; keep < 2; keep++)
    assert_batches(*state, (call_form){&op, 1, {[2] = vc_bool(keep)}, 3}, &VC_INTS(2, 4));
}

static void the_leading_axis_rule_batches_every_tensor(void **state) {
  static const vc_op op = LIKE("matmul", "Tensor a, Tensor b", vc_rule_leading_axis);
  register_ops(*state, &op);
  assert_binary_batches(*state, &op, VC_INTS(2, 4), VC_INTS(4, 5));
}

static void the_broadcasting_rule_lines_up_leading_axes(void **state) {
  static const vc_op op = LIKE("matmul", "Tensor a, Tensor b", vc_rule_broadcast_leading);
  register_ops(*state, &op);
  assert_binary_batches(*state, &op, VC_INTS(2, 4), VC_INTS(3, 4, 5));
}

static void the_folding_rule_falls_back_only_for_the_other_tensors(void **state) {
  static const vc_op op = LIKE("matmul", "Tensor a, Tensor b", vc_rule_fold_batch);
  vc_ctx *c = *state;
  register_ops(c, &op);
  vc_ints shapes[] = {VC_INTS(2, 4), VC_INTS(4, 5)};
  assert_binary_batches(c, &op, shapes[0], shapes[1]);
  vc_set_fallback(c, NULL, false);
  call_form form = {.op = &op, .tensor_count = 2, .arg_count = 2};
  compare_with_loop(c, form, shapes, VC_DIMS(1, VC_UNBATCHED), 3);
  vc_tensor *x = vc_full(c, VC_INTS(3, 2, 2), vc_int(1), VC_F32);
  vc_vmap(c, (vc_function){run_form, 2, 1, &form}, (vc_vmap_options){0}, VC_TENSORS(x, x).items,
          &x);
  assert_error(c, VC_ERROR_NO_RULE, "no batching rule for these in-dims");
}

static void fold_into_last_axis(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_tensor *folded = vc_fold_into(c, vc_batched_arg(call, 0), -1);
  out[0] = vc_unfold_from(c, vc_cumsum(c, folded, 0), -1, vc_batch_size(call));
}

static void unfolding_undoes_folding(void **state) {
  static const vc_op op = LIKE("cumsum", "Tensor x, Axis dim=0", fold_into_last_axis);
  vc_ctx *c = *state;
  register_ops(c, &op);
  assert_unary_batches(c, &op, VC_INTS(2, 4));
  vmap_op(c, &op, vc_arange(c, 3, VC_I64));
  assert_error(c, VC_ERROR_ARGUMENT, "lanes of rank 0 have no axis -1");
}

static void pad_and_sum(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched padded = vc_pad_lane_rank(c, vc_batched_arg(call, 0), 4);
  assert_int_equal(vc_lane_rank(padded), 4);
  assert_memory_equal(vc_lane_shape(c, padded).items, VC_INTS(1, 1, 2, 4).items,
                      4 * sizeof(int64_t));
  padded.value = vc_cumsum(c, padded.value, vc_physical_axis(padded, -2));
  out[0].value = vc_reshape(c, vc_move_batch(c, padded, 0), VC_INTS(vc_batch_size(call), 2, 4));
  out[0].position = 0;
}

static void helpers_translate_between_lanes_and_physical_tensors(void **state) {
  static const vc_op op = LIKE("cumsum", "Tensor x, Axis dim=0", pad_and_sum);
  register_ops(*state, &op);
  assert_unary_batches(*state, &op, VC_INTS(2, 4));
}

static void set_nothing(vc_ctx *c, const vc_call *call, vc_batched *out) {}

static void forget_position(vc_ctx *c, const vc_call *call, vc_batched *out) {
  out[0].value = vc_tensor_arg(call, 0);
}

static void overshoot_position(vc_ctx *c, const vc_call *call, vc_batched *out) {
  out[0] = (vc_batched){vc_tensor_arg(call, 0), 2};
}

static void change_dtype(vc_ctx *c, const vc_call *call, vc_batched *out) {
  out[0] = (vc_batched){vc_to(c, vc_tensor_arg(call, 0), VC_F64), 0};
}

static void lose_a_lane(vc_ctx *c, const vc_call *call, vc_batched *out) {
  out[0] = (vc_batched){vc_slice(c, vc_tensor_arg(call, 0), 0, 0, 1, 1), 0};
}

static void return_too_late(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_scope_begin(c);
  out[0] = (vc_batched){vc_neg(c, vc_tensor_arg(call, 0)), 0};
  vc_scope_end(c);
}

static void read_as_list(vc_ctx *c, const vc_call *call, vc_batched *out) {
  out[0] = vc_batched_item(call, 0, 0);
}

static void a_rule_that_breaks_its_contract_is_blamed(void **state) {
  static const struct {
    vc_rule_fn *rule;
    const char *message;
  } cases[] = {
      {set_nothing, "vc::neg(self: f32[3]): the rule did not set result 0"},
      {forget_position, "f32[2, 3] as result 0, unbatched, but a lane should be f32[3]"},
      {overshoot_position, "with the batch at position 2, which it lacks"},
      {change_dtype, "the rule returned f64[2, 3]"},
      {lose_a_lane, "the rule returned f32[1, 3]"},
      {return_too_late, "after its scope ended"},
      {read_as_list, "is read as a list of tensors"},
      {vc_rule_along_axis, "this stock rule needs an argument of type Axis"},
  };
  vc_ctx *c = *state;
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    vc_register(c, &(vc_plugin)VC_PLUGIN_TABLE(.rules = VC_RULES({"neg", cases[i].rule})));
    vmap_op(c, vc_find_op(c, "neg"), counting_tensor(c, VC_F32, VC_INTS(2, 3)));
    assert_error(c, VC_ERROR_BAD_RULE, cases[i].message);
  }
  vc_move_batch(c, (vc_batched){vc_arange(c, 2, VC_F32), 0}, 0);
  assert_error(c, VC_ERROR_BAD_RULE, "only a rule can move a batch axis");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(the_pointwise_rule_broadcasts_lanes_of_unequal_ranks),
      context_test(the_rule_along_an_axis_shifts_it),
      context_test(the_reduction_rule_spares_the_batch_axis),
      context_test(a_single_axis_that_is_none_means_the_flattened_lane),
      context_test(the_leading_axis_rule_batches_every_tensor),
      context_test(the_broadcasting_rule_lines_up_leading_axes),
      context_test(the_folding_rule_falls_back_only_for_the_other_tensors),
      context_test(unfolding_undoes_folding),
      context_test(helpers_translate_between_lanes_and_physical_tensors),
      context_test(a_rule_that_breaks_its_contract_is_blamed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
