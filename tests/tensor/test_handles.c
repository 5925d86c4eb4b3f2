/* Making tensors and looking at them. */
#include <math.h>

#include "support/testing.h"

static void from_values_copies_and_borrow_does_not(void **state) {
  vc_ctx *c = *state;
  int32_t memory[] = {1, 2, 3};
  vc_tensor *copy = vc_from_values(c, VC_I32, VC_INTS(3), memory);
  vc_tensor *reversed = vc_borrow(c, &(vc_array){memory + 2, VC_I32, 1, {3}, {-1}});
  vc_add_(c, reversed, vc_mul_scalar(c, copy, vc_int(10)));
  assert_memory_equal(memory, ((int32_t[]){31, 22, 13}), sizeof memory);
  assert_tensor(c, copy, VC_I32, VC_INTS(3), VALUES(1, 2, 3));
}

static void only_an_empty_tensor_needs_no_memory(void **state) {
  vc_ctx *c = *state;
  assert_tensor(c, vc_from_values(c, VC_F32, VC_INTS(0, 2), NULL), VC_F32, VC_INTS(0, 2),
                NO_VALUES);
  assert_tensor(c, vc_borrow(c, &(vc_array){NULL, VC_I8, 1, {0}, {1}}), VC_I8, VC_INTS(0),
                NO_VALUES);
  vc_from_values(c, VC_F32, VC_INTS(1), NULL);
  assert_error(c, VC_ERROR_ARGUMENT, "NULL");
  vc_borrow(c, &(vc_array){NULL, VC_I8, 1, {1}, {1}});
  assert_error(c, VC_ERROR_ARGUMENT, "NULL");
}

static void an_impossible_shape_or_dtype_is_an_error(void **state) {
  vc_ctx *c = *state;
  vc_empty(c, VC_F32, VC_INTS(2, -1));
  assert_error(c, VC_ERROR_ARGUMENT, "the shape [2, -1]");
  vc_empty(c, VC_F32, VC_INTS(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1));
  assert_error(c, VC_ERROR_ARGUMENT, "12");
  vc_borrow(c, &(vc_array){.rank = 1000});
  assert_error(c, VC_ERROR_ARGUMENT, "an array of rank 0 to 12");
  vc_empty(c, VC_F16, VC_INTS(2));
  assert_error(c, VC_ERROR_ARGUMENT, "not of f16");
}

static void a_size_that_overflows_is_an_error(void **state) {
  vc_ctx *c = *state;
  const int64_t huge = INT64_C(1) << 32;
  vc_empty(c, VC_F32, VC_INTS(huge, huge));
  assert_error(c, VC_ERROR_ARGUMENT, "the shape [4294967296, 4294967296]");
  vc_empty(c, VC_F64, VC_INTS(INT64_MAX / 4));
  assert_error(c, VC_ERROR_ARGUMENT, "the shape");
  vc_tensor *one = vc_constant(c, VC_F32, vc_int(1));
  vc_add(c, vc_expand(c, one, VC_INTS(huge, 1)), vc_expand(c, one, VC_INTS(huge)));
  assert_error(c, VC_ERROR_ARGUMENT, "vc::add");
}

static void shapes_can_be_asked_of_anything(void **state) {
  vc_tensor *x = vc_empty(*state, VC_I8, VC_INTS(2, 3));
  assert_int_equal(vc_extent(x, -1), 3);
  assert_int_equal(vc_extent(x, 2), 1);
  assert_int_equal(vc_extent(x, INT64_MIN), 1);
  assert_int_equal(vc_count(x), 6);
  assert_int_equal(vc_rank(NULL), 0);
  assert_int_equal(vc_shape(NULL).count, 0);
}

static void item_needs_one_element(void **state) {
  vc_ctx *c = *state;
  assert_true(vc_item(c, vc_constant(c, VC_F64, vc_real(0.1))) == 0.1);
  vc_item(c, vc_empty(c, VC_F32, VC_INTS(2)));
  assert_error(c, VC_ERROR_ARGUMENT, "the tensor is f32[2]");
  vc_constant(c, VC_F32, vc_none());
  assert_error(c, VC_ERROR_ARGUMENT, "a constant must be");
}

static void views_share_storage_and_copies_do_not(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_F32, VC_INTS(2, 3));
  assert_true(vc_shares_storage(vc_select(c, x, 0, 0), vc_transpose(c, x, 0, 1)));
  assert_false(vc_shares_storage(x, vc_clone(c, x)));
  assert_false(vc_shares_storage(x, NULL));
}

static void dtypes_promote_as_in_pytorch(void **state) {
  static const vc_dtype cases[][3] = {
      {VC_BOOL, VC_BOOL, VC_BOOL}, {VC_BOOL, VC_I8, VC_I8},  {VC_I8, VC_I32, VC_I32},
      {VC_I32, VC_I64, VC_I64},    {VC_I64, VC_F32, VC_F32}, {VC_F32, VC_F64, VC_F64},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    assert_int_equal(vc_promote(cases[i][0], cases[i][1]), cases[i][2]);
    assert_int_equal(vc_promote(cases[i][1], cases[i][0]), cases[i][2]);
  }
}

static void a_scalar_raises_only_the_category(void **state) {
  assert_int_equal(vc_promote_scalar(VC_BOOL, vc_bool(true)), VC_BOOL);
  assert_int_equal(vc_promote_scalar(VC_BOOL, vc_int(1)), VC_I64);
  assert_int_equal(vc_promote_scalar(VC_I8, vc_int(1000)), VC_I8);
  assert_int_equal(vc_promote_scalar(VC_I64, vc_real(1)), VC_F32);
  assert_int_equal(vc_promote_scalar(VC_F64, vc_real(1)), VC_F64);
}

static void rank_plays_no_part_in_promotion(void **state) {
  vc_ctx *c = *state;
  vc_tensor *half = vc_constant(c, VC_F64, vc_real(0.5));
  assert_tensor(c, vc_add(c, counting_tensor(c, VC_F32, VC_INTS(2)), half), VC_F64, VC_INTS(2),
                VALUES(0.5, 1.5));
}

static void floats_that_fit_no_integer_convert_through_the_least_i64(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = tensor_of(c, VC_F64, VC_INTS(4), VALUES(NAN, 1e30, 300.9, -1.9));
  assert_tensor(c, vc_to(c, x, VC_I64), VC_I64, VC_INTS(4), VALUES(-0x1p63, -0x1p63, 300, -1));
  assert_tensor(c, vc_to(c, x, VC_I8), VC_I8, VC_INTS(4), VALUES(0, 0, 44, -1));
}

static void an_alpha_that_does_not_fit_wraps(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = vc_arange(c, 2, VC_I8);
  assert_tensor(c, vc_add_scaled(c, x, x, vc_int(300)), VC_I8, VC_INTS(2), VALUES(0, 45));
}

static void assert_ints(vc_ints actual, vc_ints expected) {
  assert_int_equal(actual.count, expected.count);
  assert_memory_equal(actual.items, expected.items, (size_t)expected.count * sizeof(int64_t));
}

static void shapes_broadcast_from_the_end(void **state) {
  vc_ctx *c = *state;
  assert_ints(vc_broadcast_shapes(c, VC_INTS(4, 1, 0), VC_INTS(3, 1)), VC_INTS(4, 3, 0));
  assert_ints(vc_broadcast_shapes(c, VC_NO_INTS, VC_INTS(2)), VC_INTS(2));
  vc_broadcast_shapes(c, VC_INTS(2, 3), VC_INTS(5, 4, 3));
  assert_error(c, VC_ERROR_ARGUMENT, "[2, 3] and [5, 4, 3] do not broadcast at axis -2");
}

static void lists_are_edited_within_their_bounds(void **state) {
  vc_ctx *c = *state;
  vc_ints list = VC_INTS(5, 6);
  assert_ints(vc_ints_insert(c, list, 2, 7), VC_INTS(5, 6, 7));
  assert_ints(vc_ints_remove(c, list, 0), VC_INTS(6));
  assert_ints(vc_ints_replace(c, list, 1, 9), VC_INTS(5, 9));
  assert_int_equal(vc_ints_remove(c, list, 2).count, 0);
  assert_error(c, VC_ERROR_ARGUMENT, "position 2 is out of range for the list [5, 6]");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(from_values_copies_and_borrow_does_not),
      context_test(only_an_empty_tensor_needs_no_memory),
      context_test(an_impossible_shape_or_dtype_is_an_error),
      context_test(a_size_that_overflows_is_an_error),
      context_test(shapes_can_be_asked_of_anything),
      context_test(item_needs_one_element),
      context_test(views_share_storage_and_copies_do_not),
      context_test(dtypes_promote_as_in_pytorch),
      context_test(a_scalar_raises_only_the_category),
      context_test(rank_plays_no_part_in_promotion),
      context_test(floats_that_fit_no_integer_convert_through_the_least_i64),
      context_test(an_alpha_that_does_not_fit_wraps),
      context_test(shapes_broadcast_from_the_end),
      context_test(lists_are_edited_within_their_bounds),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
