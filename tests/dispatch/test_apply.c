/* The path of a call: binding its arguments, infer, and the kernel or the decomposition. */
#include "support/ops.h"

static void report_arguments(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_fail(c, VC_ERROR_DATA, "%g %g %d %d %s", vc_real_arg(call, 1), vc_real_arg(call, 2),
          vc_bool_arg(call, 3), (int)vc_axes_arg(call, 4, 2).items[0], vc_text_arg(call, 5));
}

static const vc_op report_op = {
    .schema = "test::report(Tensor x, float a, Scalar b=2, bool c=True, Axis[] axes=[-1], "
              "str mode='mean', Tensor? extra=None) -> Tensor",
    .infer = vc_infer_like_first,
    .kernel = report_arguments,
};

static void defaults_are_filled_in_and_an_error_shows_the_whole_call(void **state) {
  vc_ctx *c = *state;
  register_ops(c, &report_op);
  vc_apply(c, &report_op, VC_ARGS(vc_operand(vc_empty(c, VC_I8, VC_INTS(2, 3))), vc_int(7)));
  assert_error(c, VC_ERROR_DATA,
               "test::report(x: i8[2, 3], a=7.0, b=2, c=True, axes=[-1], mode='mean', "
               "extra=None): 7 2 1 1 mean");
}

static void arguments_must_fit_the_schema(void **state) {
  vc_ctx *c = *state;
  const vc_op *cat = vc_find_op(c, "cat");
  vc_tensor *x = vc_arange(c, 2, VC_F32);
  vc_value list = vc_operand_list(VC_TENSORS(x, x));
  const struct {
    const vc_value *args;
    int count;
    const char *message;
  } cases[] = {
      {NULL, 0, "vc::cat: `tensors` is missing"},
      {VC_ARGS(list, vc_int(0), vc_int(0)), "it takes 2 arguments, not 3"},
      {VC_ARGS(vc_operand(x)), "`tensors` must be of type Tensor[]"},
      {VC_ARGS(vc_operand_list((vc_tensors){NULL, 2})), "`tensors` must be of type Tensor[]"},
      {VC_ARGS(vc_operand_list(VC_TENSORS(x, NULL))), "tensors is NULL"},
      {VC_ARGS(list, vc_real(0)), "`dim` must be of type Axis"},
      {VC_ARGS(list, vc_none()), "`dim` must be of type Axis, not None"},
      {VC_ARGS(list, vc_int(INT64_MIN)), "(tensors: (f32[2], f32[2]), dim=-9223372036854775808)"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    vc_apply(c, cat, cases[i].args, cases[i].count);
    assert_error(c, VC_ERROR_ARGUMENT, cases[i].message);
  }
  vc_to(c, x, VC_C64);
  assert_error(c, VC_ERROR_ARGUMENT, "not of c64");
  vc_sum(c, x, VC_INTS(0, -1), false);
  assert_error(c, VC_ERROR_ARGUMENT, "`dim` names axis 0 twice");
}

static void thrice(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_mul_scalar(c, vc_tensor_arg(call, 0), vc_int(3));
}

static void the_device_chooses_the_kernel(void **state) {
  static const vc_op op = DOUBLING("test::f(Tensor x) -> Tensor", .reference = thrice);
  vc_ctx *c = *state;
  register_ops(c, &op);
  vc_tensor *one = vc_constant(c, VC_F32, vc_int(1));
  assert_true(vc_item(c, apply_to(c, &op, one)) == 2);
  vc_set_device(c, VC_REF);
  assert_true(vc_item(c, apply_to(c, &op, one)) == 3);
}

static void add_running_sums(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *x = vc_tensor_arg(call, 0);
  out[0] = vc_add_(c, x, vc_cumsum(c, x, 1));
}

static void a_decomposition_stands_in_for_infer_without_touching_values(void **state) {
  static const vc_op op = {.schema = "test::f_(Tensor(a!) x) -> Tensor(a!)",
                           .decompose = add_running_sums};
  vc_ctx *c = *state;
  register_ops(c, &op);
  vc_tensor *x = counting_tensor(c, VC_F32, VC_INTS(1, 3));
  assert_ptr_equal(apply_to(c, &op, x), x);
  assert_tensor(c, x, VC_F32, VC_INTS(1, 3), VALUES(0, 2, 5));
  apply_to(c, &op, vc_arange(c, 3, VC_F32));
  assert_error(c, VC_ERROR_ARGUMENT, "outside the range -1 to 0, in a call of test::f_(x: f32[3])");
}

static void count_up_to_value(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_arange(c, (int64_t)vc_item(c, vc_tensor_arg(call, 0)), VC_I32);
}

static void a_decomposition_that_reads_values_runs_but_cannot_be_batched(void **state) {
  static const vc_op op = {.schema = "test::f(Tensor x) -> Tensor", .decompose = count_up_to_value};
  vc_ctx *c = *state;
  register_ops(c, &op);
  assert_tensor(c, apply_to(c, &op, vc_constant(c, VC_I8, vc_int(2))), VC_I32, VC_INTS(2),
                VALUES(0, 1));
  vmap_op(c, &op, vc_arange(c, 2, VC_I8));
  assert_error(c, VC_ERROR_UNBATCHABLE, "test::f");
}

static void a_destination_must_not_overlap_itself(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = vc_arange(c, 3, VC_F32);
  vc_add_(c, vc_expand(c, x, VC_INTS(2, 3)), x);
  assert_error(c, VC_ERROR_ARGUMENT, "`self` cannot be written to, since it overlaps itself");
  float memory[3] = {0};
  vc_tensor *windows = vc_borrow(c, &(vc_array){memory, VC_F32, 2, {2, 2}, {1, 1}});
  vc_add_(c, windows, windows);
  assert_error(c, VC_ERROR_ARGUMENT, "overlaps itself");
  assert_tensor(c, vc_add_(c, vc_expand(c, x, VC_INTS(1, 3)), x), VC_F32, VC_INTS(1, 3),
                VALUES(0, 2, 4));
}

static void a_list_of_results_may_be_long(void **state) {
  vc_ctx *c = *state;
  vc_tensors pieces = vc_split(c, vc_arange(c, 5000, VC_I32), 1, 0);
  assert_int_equal(pieces.count, 5000);
  for (int i = 0; i < pieces.count; i++)
    assert_true(vc_item(c, pieces.items[i]) == i);
}

static void declare_nothing(vc_ctx *c, vc_call *call) {}

static void set_nothing(vc_ctx *c, const vc_call *call, vc_tensor **out) {}

static void change_shape(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_unsqueeze(c, out[0], 0);
}

static void leave_scope_open(vc_ctx *c, const vc_call *call, vc_tensor **out) { vc_scope_begin(c); }

static void misread_argument(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_int_arg(call, 0);
}

static void read_absent_argument(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor_arg(call, 1);
}

static void ask_batch_size(vc_ctx *c, const vc_call *call, vc_tensor **out) { vc_batch_size(call); }

static void an_op_that_breaks_its_contract_is_blamed(void **state) {
  static const struct {
    vc_op op;
    const char *message;
  } cases[] = {
      {{.schema = "test::a(Tensor x) -> Tensor", .infer = declare_nothing, .kernel = twice},
       "test::a(x: f32[2]): infer declared 0 results, but the schema has 1"},
      {{.schema = "test::b(Tensor x) -> Tensor", .decompose = set_nothing},
       "the decomposition did not set result 0"},
      {{.schema = "test::c(Tensor(a) x) -> Tensor(a)", vc_infer_like_first, set_nothing},
       "the kernel did not set result 0"},
      {{.schema = "test::d(Tensor x) -> Tensor", vc_infer_like_first, change_shape},
       "the kernel returned f32[1, 2] as result 0, but infer declared f32[2]"},
      {{.schema = "test::e(Tensor x) -> Tensor", vc_infer_like_first, leave_scope_open},
       "a scope was left open"},
      {{.schema = "test::f(Tensor x) -> Tensor", vc_infer_like_first, misread_argument},
       "argument 0, `x`, is read as an int"},
      {{.schema = "test::g(Tensor x) -> Tensor", vc_infer_like_first, read_absent_argument},
       "there is no argument 1"},
      {{.schema = "test::h(Tensor x) -> Tensor", vc_infer_like_first, ask_batch_size},
       "only a rule can ask about the batch"},
  };
  vc_ctx *c = *state;
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    register_ops(c, &cases[i].op);
    apply_to(c, &cases[i].op, vc_arange(c, 2, VC_F32));
    assert_error(c, VC_ERROR_BAD_RULE, cases[i].message);
  }
}

static void call_itself(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = apply_to(c, vc_call_op(call), vc_tensor_arg(call, 0));
}

static void endless_recursion_is_an_error(void **state) {
  static const vc_op op = {.schema = "test::f(Tensor x) -> Tensor", .decompose = call_itself};
  vc_ctx *c = *state;
  register_ops(c, &op);
  apply_to(c, &op, vc_arange(c, 2, VC_F32));
  assert_error(c, VC_ERROR_RESOURCE, "calls are nested more than 200 deep");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(defaults_are_filled_in_and_an_error_shows_the_whole_call),
      context_test(arguments_must_fit_the_schema),
      context_test(the_device_chooses_the_kernel),
      context_test(a_decomposition_stands_in_for_infer_without_touching_values),
      context_test(a_decomposition_that_reads_values_runs_but_cannot_be_batched),
      context_test(a_destination_must_not_overlap_itself),
      context_test(a_list_of_results_may_be_long),
      context_test(an_op_that_breaks_its_contract_is_blamed),
      context_test(endless_recursion_is_an_error),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
