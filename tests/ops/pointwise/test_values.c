/* Results worked out by hand, on both devices. */
#include <math.h>

#include "ops/vectors.h"

static void unary_ops_of_floats(void **state) {
  vc_ctx *c = *state;
  for (vc_dtype dtype = VC_F32; dtype <= VC_F64; dtype++) {
    vc_tensor *x = VECTOR(dtype, -2, 0, 0.25, 4, NAN);
    assert_vector(vc_neg(c, x), dtype, 2, 0, -0.25, -4, NAN);
    assert_vector(vc_abs(c, x), dtype, 2, 0, 0.25, 4, NAN);
    assert_vector(vc_sign(c, x), dtype, -1, 0, 1, 1, 0);
    assert_vector(vc_square(c, x), dtype, 4, 0, 0.0625, 16, NAN);
    assert_vector(vc_relu(c, x), dtype, 0, 0, 0.25, 4, NAN);
    assert_vector(vc_sqrt(c, x), dtype, NAN, 0, 0.5, 2, NAN);
    assert_vector(vc_rsqrt(c, x), dtype, NAN, INFINITY, 2, 0.5, NAN);
    assert_vector(vc_exp(c, x), dtype, 0.1353352832366127, 1, 1.2840254166877414,
                  54.598150033144236, NAN);
    assert_vector(vc_log(c, x), dtype, NAN, -INFINITY, -1.3862943611198906, 1.3862943611198906,
                  NAN);
    assert_vector(vc_tanh(c, x), dtype, -0.9640275800758169, 0, 0.24491866240370913,
                  0.999329299739067, NAN);
    vc_tensor *grad = VECTOR(dtype, 2);
    assert_vector(vc_tanh_backward(c, grad, x), dtype, -6, 2, 1.875, -30, NAN);
    assert_vector(vc_threshold_backward(c, grad, x, vc_real(0.25)), dtype, 0, 0, 0, 2, 2);
  }
}

static void zeros_keep_their_signs_apart(void **state) {
  vc_ctx *c = *state;
  vc_tensor *zeros = VECTOR(VC_F32, 0.0, -0.0);
  vc_tensor *one = VECTOR(VC_F32, 1);
  assert_vector(vc_div(c, one, vc_neg(c, zeros)), VC_F32, -INFINITY, INFINITY);
  assert_vector(vc_div(c, one, vc_abs(c, zeros)), VC_F32, INFINITY, INFINITY);
  assert_vector(vc_div(c, VECTOR(VC_F32, 1, -1), VECTOR(VC_F32, -0.0)), VC_F32, -INFINITY,
                INFINITY);
}

static void rounding_at_ties_and_where_fractions_end(void **state) {
  vc_ctx *c = *state;
  for (vc_dtype dtype = VC_F32; dtype <= VC_F64; dtype++) {
    double whole = dtype == VC_F32 ? 0x1p23 : 0x1p52;
    vc_tensor *x = VECTOR(dtype, -2.5, -0.25, 0.5, 1.5, whole - 0.5, whole + 1, -INFINITY, NAN);
    assert_close(c, vc_round(c, x), VECTOR(dtype, -2, 0, 0, 2, whole, whole + 1, -INFINITY, NAN),
                 0);
    assert_close(c, vc_floor(c, x),
                 VECTOR(dtype, -3, -1, 0, 1, whole - 1, whole + 1, -INFINITY, NAN), 0);
    assert_vector(vc_reciprocal(c, vc_ceil(c, VECTOR(dtype, -0.75, 0, 1.25))), dtype, -INFINITY,
                  INFINITY, 0.5);
    assert_vector(vc_reciprocal(c, vc_trunc(c, VECTOR(dtype, -0.75, 0.75, -2.5))), dtype, -INFINITY,
                  INFINITY, -0.5);
  }
}

static void infinities_and_nan_give_their_limits(void **state) {
  vc_ctx *c = *state;
  for (vc_dtype dtype = VC_F32; dtype <= VC_F64; dtype++) {
    vc_tensor *x = VECTOR(dtype, -INFINITY, -1000, 1000, INFINITY, NAN);
    vc_tensor *three = VECTOR(dtype, 3);
    assert_vector(vc_isfinite(c, x), VC_BOOL, 0, 1, 1, 0, 0);
    assert_vector(vc_isnan(c, x), VC_BOOL, 0, 0, 0, 0, 1);
    assert_vector(vc_nan_to_num(c, x, vc_none(), vc_real(7), vc_real(-3)), dtype, -3, -1000, 1000,
                  7, 0);
    assert_vector(vc_clamp(c, x, vc_int(-1), vc_none()), dtype, -1, -1, 1000, INFINITY, NAN);
    assert_vector(vc_minimum(c, three, x), dtype, -INFINITY, -1000, 3, 3, NAN);
    assert_vector(vc_sigmoid(c, x), dtype, 0, 0, 1, 1, NAN);
    assert_vector(vc_softplus(c, x, vc_int(1), vc_int(20)), dtype, 0, 0, 1000, INFINITY, NAN);
    assert_vector(vc_logaddexp(c, x, three), dtype, 3, 3, 1000, INFINITY, NAN);
    assert_vector(vc_logaddexp(c, x, x), dtype, -INFINITY, -1000 + log(2), 1000 + log(2), INFINITY,
                  NAN);
    assert_vector(vc_floor_divide(c, three, x), dtype, -1, -1, 0, 0, NAN);
    assert_vector(vc_remainder(c, three, x), dtype, -INFINITY, -997, 3, 3, NAN);
    assert_vector(vc_floor_divide(c, x, three), dtype, NAN, -334, 333, NAN, NAN);
    assert_vector(vc_pow_scalar(c, x, vc_int(0)), dtype, 1, 1, 1, 1, 1);
  }
}

static void floored_division_is_exact_and_never_traps(void **state) {
  vc_ctx *c = *state;
  assert_vector(vc_floor_divide(c, VECTOR(VC_F64, 1), VECTOR(VC_F64, 0.1)), VC_F64, 9);
  const double least[] = {[VC_I8] = INT8_MIN, [VC_I32] = INT32_MIN, [VC_I64] = -0x1p63};
  for (vc_dtype dtype = VC_I8; dtype <= VC_I64; dtype++) {
    vc_tensor *a = VECTOR(dtype, 7, -7, 7, -7, least[dtype]);
    vc_tensor *b = VECTOR(dtype, 2, 2, -2, -2, -1);
    assert_vector(vc_floor_divide(c, a, b), dtype, 3, -4, -4, 3, least[dtype]);
    assert_vector(vc_remainder(c, a, b), dtype, 1, 1, -1, -1, 0);
  }
}

static void integers_divided_by_zero_are_a_data_error(void **state) {
  vc_ctx *c = *state;
  vc_floor_divide(c, VECTOR(VC_I32, 1), VECTOR(VC_I8, 1, 0));
  assert_error(c, VC_ERROR_DATA, "integer division by zero");
  vc_remainder(c, VECTOR(VC_I64, 1), VECTOR(VC_BOOL, 0));
  assert_error(c, VC_ERROR_DATA, "integer division by zero");
  vc_tensor *nothing = vc_empty(c, VC_I32, VC_INTS(0));
  assert_close(c, vc_remainder(c, nothing, VECTOR(VC_I32, 0)), nothing, 0);
}

static void integer_powers_wrap_and_truncate(void **state) {
  vc_ctx *c = *state;
  assert_vector(vc_pow(c, VECTOR(VC_I8, 3, 0, 2, 1, -1, -1), VECTOR(VC_I8, 5, 0, -1, -3, -3, -128)),
                VC_I8, -13, 1, 0, 1, -1, 1);
}

static void a_scalar_must_be_in_range(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = VECTOR(VC_I8, 1, 2);
  assert_vector(vc_masked_fill(c, x, VECTOR(VC_BOOL, 1, 0), vc_int(-128)), VC_I8, -128, 2);
  vc_masked_fill(c, x, VECTOR(VC_BOOL, 0), vc_real(-INFINITY));
  assert_error(c, VC_ERROR_ARGUMENT, "`value` is beyond the range of i8");
  vc_clamp(c, x, vc_none(), vc_int(128));
  assert_error(c, VC_ERROR_ARGUMENT, "`max` is beyond the range of i8");
}

static void binary_ops_in_each_dtype_of_numbers(void **state) {
  vc_ctx *c = *state;
  for (vc_dtype dtype = VC_I8; dtype <= VC_F64; dtype++) {
    vc_tensor *a = VECTOR(dtype, -3, 2, 7);
    vc_tensor *b = VECTOR(dtype, 4, 2, -2);
    assert_vector(vc_add(c, a, b), dtype, 1, 4, 5);
    assert_vector(vc_sub(c, a, b), dtype, -7, 0, 9);
    assert_vector(vc_add_scaled(c, a, b, vc_int(3)), dtype, 9, 8, 1);
    assert_vector(vc_sub_scaled(c, a, b, vc_int(3)), dtype, -15, -4, 13);
    assert_vector(vc_mul(c, a, b), dtype, -12, 4, -14);
    assert_vector(vc_div(c, a, b), dtype == VC_F64 ? VC_F64 : VC_F32, -0.75, 1, -3.5);
    assert_vector(vc_maximum(c, a, b), dtype, 4, 2, 7);
    assert_vector(vc_eq(c, a, b), VC_BOOL, 0, 1, 0);
    assert_vector(vc_lt(c, a, b), VC_BOOL, 1, 0, 0);
    assert_vector(vc_where(c, VECTOR(VC_BOOL, 1, 0, 0), a, b), dtype, -3, 2, -2);
  }
}

static void nan_passes_through_maximum_but_not_past_where(void **state) {
  vc_ctx *c = *state;
  vc_tensor *a = VECTOR(VC_F32, NAN, 1, NAN, -INFINITY);
  vc_tensor *b = VECTOR(VC_F32, 1, NAN, NAN, INFINITY);
  assert_vector(vc_maximum(c, a, b), VC_F32, NAN, NAN, NAN, INFINITY);
  assert_vector(vc_eq(c, a, b), VC_BOOL, 0, 0, 0, 0);
  assert_vector(vc_lt(c, a, b), VC_BOOL, 0, 0, 0, 1);
  assert_vector(vc_where(c, VECTOR(VC_BOOL, 0, 1, 1, 1), a, b), VC_F32, 1, 1, NAN, -INFINITY);
  assert_vector(vc_add_scaled(c, b, a, vc_int(0)), VC_F32, NAN, NAN, NAN, NAN);
}

static void integers_wrap_around(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = VECTOR(VC_I8, -128, 127, -12);
  assert_vector(vc_neg(c, x), VC_I8, -128, -127, 12);
  assert_vector(vc_abs(c, x), VC_I8, -128, 127, 12);
  assert_vector(vc_square(c, x), VC_I8, 0, 1, -112);
  assert_vector(vc_relu(c, x), VC_I8, 0, 127, 0);
  assert_vector(vc_add_scalar(c, x, vc_int(257)), VC_I8, -127, -128, -11);
  assert_vector(vc_mul_scalar(c, VECTOR(VC_I32, INT32_MAX), vc_int(2)), VC_I32, -2);
  vc_tensor *least = VECTOR(VC_I64, -0x1p63);
  assert_vector(vc_abs(c, least), VC_I64, -0x1p63);
  vc_tensor *wrapped = vc_sub(c, least, VECTOR(VC_I64, 1));
  assert_true(vc_read_int(vc_array_of(c, wrapped), 0) == INT64_MAX);
}

static void bools_add_as_or_and_multiply_as_and(void **state) {
  vc_ctx *c = *state;
  vc_tensor *a = VECTOR(VC_BOOL, 0, 0, 1, 1);
  vc_tensor *b = VECTOR(VC_BOOL, 0, 1, 0, 1);
  assert_vector(vc_to(c, vc_add(c, a, b), VC_I32), VC_I32, 0, 1, 1, 1);
  assert_vector(vc_add_scaled(c, a, b, vc_bool(false)), VC_BOOL, 0, 0, 1, 1);
  assert_vector(vc_add_scaled(c, a, b, vc_int(-1)), VC_BOOL, 0, 1, 1, 1);
  assert_vector(vc_mul(c, a, b), VC_BOOL, 0, 0, 0, 1);
  assert_vector(vc_maximum(c, a, b), VC_BOOL, 0, 1, 1, 1);
  assert_vector(vc_lt(c, a, b), VC_BOOL, 0, 1, 0, 0);
  assert_vector(vc_square(c, b), VC_I64, 0, 1, 0, 1);
}

static void dtypes_are_promoted_whatever_the_rank(void **state) {
  vc_ctx *c = *state;
  vc_tensor *small = VECTOR(VC_I8, 100, 4);
  assert_vector(vc_add(c, small, vc_constant(c, VC_I32, vc_int(100))), VC_I32, 200, 104);
  assert_vector(vc_add(c, small, VECTOR(VC_F64, 0.5)), VC_F64, 100.5, 4.5);
  assert_vector(vc_mul_scalar(c, small, vc_real(0.5)), VC_F32, 50, 2);
  assert_vector(vc_add_scalar(c, VECTOR(VC_BOOL, 0, 1), vc_int(2)), VC_I64, 2, 3);
  assert_vector(vc_sqrt(c, small), VC_F32, 10, 2);
  /* 2^24 + 1 is rounded to f32 before it is compared. */
  assert_vector(vc_eq(c, VECTOR(VC_I32, 0x1p24 + 1), VECTOR(VC_F32, 0x1p24)), VC_BOOL, 1);
}

static void operands_broadcast_together(void **state) {
  vc_ctx *c = *state;
  vc_tensor *column = tensor_of(c, VC_F32, VC_INTS(2, 1), VALUES(10, 20));
  assert_tensor(c, vc_sub(c, column, VECTOR(VC_F32, 1, 2, 3)), VC_F32, VC_INTS(2, 3),
                VALUES(9, 8, 7, 19, 18, 17));
  assert_tensor(c, vc_sub(c, column, vc_empty(c, VC_F32, VC_INTS(0))), VC_F32, VC_INTS(2, 0),
                NO_VALUES);
}

static void conversion_truncates_then_wraps(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = VECTOR(VC_F64, -1.75, 0.5, 0, 300.25);
  assert_vector(vc_to(c, x, VC_BOOL), VC_BOOL, 1, 1, 0, 1);
  assert_vector(vc_to(c, x, VC_I8), VC_I8, -1, 0, 0, 44);
  assert_vector(vc_to(c, x, VC_I64), VC_I64, -1, 0, 0, 300);
  assert_vector(vc_to(c, VECTOR(VC_I32, 256, 0), VC_BOOL), VC_BOOL, 1, 0);
  assert_vector(vc_to(c, VECTOR(VC_F32, NAN), VC_BOOL), VC_BOOL, 1);
  assert_vector(vc_to(c, VECTOR(VC_F32, NAN, INFINITY), VC_I64), VC_I64, -0x1p63, -0x1p63);
}

static void copies_are_row_major_and_separate(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = vc_transpose(c, counting_tensor(c, VC_I32, VC_INTS(2, 3)), 0, 1);
  vc_tensor *copy = vc_clone(c, x);
  assert_memory_equal(vc_array_of(c, copy)->data, ((int32_t[]){0, 3, 1, 4, 2, 5}),
                      sizeof(int32_t[6]));
  assert_false(vc_shares_storage(x, copy));
  assert_false(vc_shares_storage(x, vc_to(c, x, VC_I32)));
}

static void in_place_ops_write_through_a_view(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_I8, VC_INTS(2, 3));
  vc_add_(c, vc_select(c, x, 1, 0), VECTOR(VC_I64, 10, 256));
  vc_copy_(c, vc_select(c, x, 1, 2), VECTOR(VC_F32, -7.5));
  assert_tensor(c, x, VC_I8, VC_INTS(2, 3), VALUES(10, 1, -7, 3, 4, -7));
}

static void an_overlapping_source_is_read_first(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_F32, VC_INTS(2, 2));
  assert_tensor(c, vc_add_(c, x, x), VC_F32, VC_INTS(2, 2), VALUES(0, 2, 4, 6));
  assert_tensor(c, vc_copy_(c, x, vc_transpose(c, x, 0, 1)), VC_F32, VC_INTS(2, 2),
                VALUES(0, 4, 2, 6));
  assert_tensor(c, vc_add_(c, x, vc_select(c, x, 0, 0)), VC_F32, VC_INTS(2, 2),
                VALUES(0, 8, 2, 10));
  assert_tensor(c, vc_copy_(c, x, x), VC_F32, VC_INTS(2, 2), VALUES(0, 8, 2, 10));
}

static void bad_arguments_are_named(void **state) {
  vc_ctx *c = *state;
  vc_tensor *flags = VECTOR(VC_BOOL, 0, 1);
  vc_tensor *integers = VECTOR(VC_I32, 1, 2);
  vc_tensor *reals = VECTOR(VC_F32, 1, 2);
  vc_add(c, reals, VECTOR(VC_F32, 1, 2, 3));
  assert_error(c, VC_ERROR_ARGUMENT, "broadcast");
  vc_neg(c, flags);
  assert_error(c, VC_ERROR_ARGUMENT, "bool");
  vc_sub(c, reals, flags);
  assert_error(c, VC_ERROR_ARGUMENT, "bool");
  vc_where(c, integers, reals, reals);
  assert_error(c, VC_ERROR_ARGUMENT, "condition");
  vc_add_scaled(c, integers, integers, vc_real(1));
  assert_error(c, VC_ERROR_ARGUMENT, "alpha may be a float only if the result is, and that is i32");
  vc_add_scaled(c, reals, reals, vc_bool(true));
  assert_error(c, VC_ERROR_ARGUMENT, "alpha may be a bool only if the result is, and that is f32");
  vc_to(c, reals, VC_F16);
  assert_error(c, VC_ERROR_ARGUMENT, "not of f16");
  vc_add_(c, integers, reals);
  assert_error(c, VC_ERROR_ARGUMENT, "self cannot hold a result of dtype f32");
  vc_add_(c, flags, integers);
  assert_error(c, VC_ERROR_ARGUMENT, "self cannot hold a result of dtype i32");
  vc_copy_(c, reals, counting_tensor(c, VC_F32, VC_INTS(3, 2)));
  assert_error(c, VC_ERROR_ARGUMENT, "self cannot hold a result of shape [3, 2]");
}

static void replace_if_smaller(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = vc_where(c, vc_lt(c, in[0], in[1]), in[1], vc_mul_scalar(c, in[0], vc_int(10)));
}

static void lanes_at_different_positions_line_up(void **state) {
  vc_ctx *c = *state;
  vc_tensor *in[] = {tensor_of(c, VC_F32, VC_INTS(2, 3), VALUES(1, 5, 3, 7, 2, 9)),
                     tensor_of(c, VC_F32, VC_INTS(1, 2), VALUES(4, 8))};
  vc_tensor *out;
  vc_vmap(c, (vc_function){replace_if_smaller, 2, 1, NULL},
          (vc_vmap_options){.in_dims = VC_DIMS(0, 1)}, in, &out);
  assert_tensor(c, out, VC_F32, VC_INTS(2, 3), VALUES(4, 50, 4, 8, 8, 90));
}

static int open_reference_context(void **state) {
  int status = open_context(state);
  vc_set_device(*state, VC_REF);
  return status;
}

#define on_both_devices(test)                                                                      \
  context_test(test), { #test " on ref", test, open_reference_context, close_context, NULL }

int main(void) {
  const struct CMUnitTest tests[] = {
      on_both_devices(unary_ops_of_floats),
      on_both_devices(zeros_keep_their_signs_apart),
      on_both_devices(rounding_at_ties_and_where_fractions_end),
      on_both_devices(infinities_and_nan_give_their_limits),
      on_both_devices(floored_division_is_exact_and_never_traps),
      on_both_devices(integers_divided_by_zero_are_a_data_error),
      on_both_devices(integer_powers_wrap_and_truncate),
      on_both_devices(a_scalar_must_be_in_range),
      on_both_devices(binary_ops_in_each_dtype_of_numbers),
      on_both_devices(nan_passes_through_maximum_but_not_past_where),
      on_both_devices(integers_wrap_around),
      on_both_devices(bools_add_as_or_and_multiply_as_and),
      on_both_devices(dtypes_are_promoted_whatever_the_rank),
      on_both_devices(operands_broadcast_together),
      on_both_devices(conversion_truncates_then_wraps),
      on_both_devices(copies_are_row_major_and_separate),
      on_both_devices(in_place_ops_write_through_a_view),
      on_both_devices(an_overlapping_source_is_read_first),
      on_both_devices(bad_arguments_are_named),
      on_both_devices(lanes_at_different_positions_line_up),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
