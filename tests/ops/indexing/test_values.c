#include <math.h>

#include "support/testing.h"

static vc_tensor *indices(vc_ctx *c, vc_ints shape, values row_major) {
  return tensor_of(c, VC_I64, shape, row_major);
}

static void gather_reads_along_one_axis(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_F32, VC_INTS(3, 4));
  vc_tensor *index = indices(c, VC_INTS(2, 3), VALUES(2, 0, 2, 1, 1, 0));
  assert_tensor(c, vc_gather(c, x, -1, index), VC_F32, VC_INTS(2, 3), VALUES(2, 0, 2, 5, 5, 4));
  assert_tensor(c, vc_gather(c, x, 0, vc_to(c, index, VC_I32)), VC_F32, VC_INTS(2, 3),
                VALUES(8, 1, 10, 4, 5, 2));
}

static void index_select_takes_whole_slices(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_I8, VC_INTS(2, 3, 2));
  vc_tensor *index = indices(c, VC_INTS(2), VALUES(2, 0));
  assert_tensor(c, vc_index_select(c, x, 1, index), VC_I8, VC_INTS(2, 2, 2),
                VALUES(4, 5, 0, 1, 10, 11, 6, 7));
  assert_tensor(c, vc_index_select(c, x, -1, indices(c, VC_NO_INTS, VALUES(1))), VC_I8,
                VC_INTS(2, 3, 1), VALUES(1, 3, 5, 7, 9, 11));
}

static void scatter_add_sums_what_meets(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = tensor_of(c, VC_F64, VC_INTS(2, 3), VALUES(10, 20, 30, 40, 50, 60));
  vc_tensor *source = counting_tensor(c, VC_F64, VC_INTS(3, 3));
  vc_tensor *index = indices(c, VC_INTS(2, 2), VALUES(1, 1, 1, 0));
  assert_tensor(c, vc_scatter_add(c, x, 1, index, source), VC_F64, VC_INTS(2, 3),
                VALUES(10, 21, 30, 44, 53, 60));
  assert_tensor(c, vc_scatter_add(c, x, 0, index, source), VC_F64, VC_INTS(2, 3),
                VALUES(10, 24, 30, 43, 51, 60));
  assert_tensor(c, x, VC_F64, VC_INTS(2, 3), VALUES(10, 20, 30, 40, 50, 60));
}

static void scatter_add_wraps_integers_and_saturates_bools(void **state) {
  vc_ctx *c = *state;
  vc_tensor *index = indices(c, VC_INTS(2), VALUES(0, 0));
  vc_tensor *large = tensor_of(c, VC_I32, VC_INTS(2), VALUES(INT32_MAX, 3));
  assert_tensor(c, vc_scatter_add(c, large, 0, index, large), VC_I32, VC_INTS(2), VALUES(1, 3));
  vc_tensor *flags = tensor_of(c, VC_BOOL, VC_INTS(2), VALUES(1, 0));
  assert_tensor(c, vc_scatter_add(c, flags, 0, index, flags), VC_BOOL, VC_INTS(2), VALUES(1, 0));
}

static void rank_0_counts_as_one_element(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = vc_constant(c, VC_F32, vc_real(1.5));
  vc_tensor *zeros = indices(c, VC_INTS(2), VALUES(0, 0));
  assert_tensor(c, vc_gather(c, x, -1, zeros), VC_F32, VC_INTS(2), VALUES(1.5, 1.5));
  assert_tensor(c, vc_index_select(c, x, 0, vc_slice(c, zeros, 0, 0, 1, 1)), VC_F32, VC_NO_INTS,
                VALUES(1.5));
  assert_tensor(c, vc_scatter_add(c, x, 0, vc_select(c, zeros, 0, 0), x), VC_F32, VC_NO_INTS,
                VALUES(3));
}

static void an_empty_index_may_have_any_shape(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_F32, VC_INTS(2));
  vc_tensor *empty = indices(c, VC_INTS(5, 0), NO_VALUES);
  assert_tensor(c, vc_gather(c, x, 0, empty), VC_F32, VC_INTS(5, 0), NO_VALUES);
  assert_tensor(c, vc_scatter_add(c, x, 0, empty, x), VC_F32, VC_INTS(2), VALUES(0, 1));
}

static void a_bad_index_is_named_with_the_extent(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_F32, VC_INTS(3));
  vc_gather(c, x, 0, indices(c, VC_INTS(3), VALUES(0, 3, -1)));
  assert_error(c, VC_ERROR_DATA, "index 3 is out of range for extent 3");
  vc_index_select(c, x, 0, indices(c, VC_INTS(2), VALUES(-1, 3)));
  assert_error(c, VC_ERROR_DATA, "index -1 is out of range for extent 3");
  vc_scatter_add(c, x, 0, vc_constant(c, VC_I64, vc_int(INT64_MIN)), x);
  assert_error(c, VC_ERROR_DATA, "index -9223372036854775808 is out of range");
}

static void indices_into_an_empty_tensor_are_tested_too(void **state) {
  vc_ctx *c = *state;
  vc_tensor *one = indices(c, VC_INTS(1), VALUES(1));
  vc_index_select(c, vc_empty(c, VC_F32, VC_INTS(0, 1)), 1, one);
  assert_error(c, VC_ERROR_DATA, "index 1 is out of range for extent 1");
  vc_gather(c, vc_empty(c, VC_I64, VC_INTS(0)), 0, one);
  assert_error(c, VC_ERROR_DATA, "index 1 is out of range for extent 0");
  vc_scatter_add(c, vc_empty(c, VC_I64, VC_INTS(0)), 0, one, one);
  assert_error(c, VC_ERROR_DATA, "index 1 is out of range for extent 0");
}

static void shapes_and_dtypes_must_fit(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_F32, VC_INTS(2, 3));
  vc_tensor *index = vc_full(c, VC_INTS(3, 3), vc_int(0), VC_I64);
  vc_gather(c, x, 1, index);
  assert_error(c, VC_ERROR_ARGUMENT, "`index` is longer than `self` in axis 0");
  vc_gather(c, x, 0, vc_select(c, index, 0, 0));
  assert_error(c, VC_ERROR_ARGUMENT, "`index` must have the rank of `self`");
  vc_scatter_add(c, x, 0, index, x);
  assert_error(c, VC_ERROR_ARGUMENT, "`index` is longer than `src` in axis 0");
  vc_scatter_add(c, x, 0, index, index);
  assert_error(c, VC_ERROR_ARGUMENT, "src");
  vc_index_select(c, x, 0, index);
  assert_error(c, VC_ERROR_ARGUMENT, "rank");
  vc_gather(c, x, 0, x);
  assert_error(c, VC_ERROR_ARGUMENT, "i64");
}

static void nonzero_lists_coordinates_in_row_major_order(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = tensor_of(c, VC_F32, VC_INTS(2, 3), VALUES(0, 0.5, -0.0, NAN, 0, -2));
  assert_tensor(c, vc_nonzero(c, x), VC_I64, VC_INTS(3, 2), VALUES(0, 1, 1, 0, 1, 2));
  assert_tensor(c, vc_nonzero(c, vc_transpose(c, x, 0, 1)), VC_I64, VC_INTS(3, 2),
                VALUES(0, 1, 1, 0, 2, 1));
  assert_tensor(c, vc_nonzero(c, vc_constant(c, VC_I8, vc_int(4))), VC_I64, VC_INTS(1, 0),
                NO_VALUES);
  assert_tensor(c, vc_nonzero(c, vc_slice(c, x, 1, 0, 0, 1)), VC_I64, VC_INTS(0, 2), NO_VALUES);
}

static int open_reference(void **state) {
  int status = open_context(state);
  if (status == 0)
    vc_set_device(*state, VC_REF);
  return status;
}

#define on_both_devices(test)                                                                      \
  context_test(test), cmocka_unit_test_setup_teardown(test, open_reference, close_context)

static void index_add_adds_scaled_slices(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_I32, VC_INTS(2, 2));
  vc_tensor *index = tensor_of(c, VC_I64, VC_INTS(3), VALUES(1, 0, 1));
  vc_tensor *rows = counting_tensor(c, VC_I32, VC_INTS(3, 2));
  assert_tensor(c, vc_index_add(c, x, 0, index, rows, vc_int(10)), VC_I32, VC_INTS(2, 2),
                VALUES(20, 31, 42, 63));
  assert_tensor(c, vc_index_add(c, x, -1, index, vc_transpose(c, rows, 0, 1), vc_int(1)), VC_I32,
                VC_INTS(2, 2), VALUES(2, 5, 5, 9));
  vc_index_add(c, x, 1, index, rows, vc_int(1));
  assert_error(c, VC_ERROR_ARGUMENT, "`source` must have the shape of `self`");
  vc_index_add(c, x, 0, index, rows, vc_real(0.5));
  assert_error(c, VC_ERROR_ARGUMENT, "`alpha` cannot scale i32");
}

static void put_at_1_1_0(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_tensor *index = tensor_of(c, VC_I64, VC_INTS(3), VALUES(1, -1, 0));
  out[1] =
      vc_index_put(c, vc_full(c, VC_INTS(2), vc_int(0), VC_F32), VC_TENSORS(index), in[0], false);
  out[0] = vc_sum(c, out[1], VC_NO_INTS, false);
}

static void the_last_of_repeated_indices_wins_and_alone_gets_a_gradient(void **state) {
  vc_ctx *c = *state;
  vc_tensor *written = tensor_of(c, VC_F32, VC_INTS(3), VALUES(5, 6, 7)), *out[2], *gradient;
  vc_grad(c, (vc_function){put_at_1_1_0, 1, 2, NULL}, &written, VC_NO_INTS, out, &gradient);
  assert_tensor(c, out[1], VC_F32, VC_INTS(2), VALUES(7, 6));
  assert_tensor(c, gradient, VC_F32, VC_INTS(3), VALUES(0, 1, 1));
}

static void product_of_three(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = vc_scatter_reduce(c, vc_constant(c, VC_F64, vc_int(9)), 0,
                             vc_full(c, VC_INTS(3), vc_int(0), VC_I64), in[0], "prod", false);
}

static void gradient_of_product(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_grad(c, (vc_function){product_of_three, 1, 1, NULL}, in, VC_NO_INTS, NULL, out);
}

static void a_scattered_product_has_its_second_derivatives_at_zeros(void **state) {
  vc_ctx *c = *state;
  vc_tensor *factors = tensor_of(c, VC_F64, VC_INTS(3), VALUES(0, 0, 4)), *gradient, *change;
  vc_tensor *direction = tensor_of(c, VC_F64, VC_INTS(3), VALUES(1, 2, 3));
  vc_jvp(c, (vc_function){gradient_of_product, 1, 1, NULL}, &factors, &direction, &gradient,
         &change);
  assert_tensor(c, change, VC_F64, VC_INTS(3), VALUES(8, 4, 0));
}

static void index_refuses_a_mask_and_says_what_to_use(void **state) {
  vc_ctx *c = *state;
  vc_index(c, counting_tensor(c, VC_F32, VC_INTS(2)),
           VC_TENSORS(tensor_of(c, VC_BOOL, VC_INTS(2), VALUES(1, 0))));
  assert_error(c, VC_ERROR_ARGUMENT, "use masked_select");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(index_add_adds_scaled_slices),
      on_both_devices(gather_reads_along_one_axis),
      on_both_devices(index_select_takes_whole_slices),
      on_both_devices(scatter_add_sums_what_meets),
      on_both_devices(scatter_add_wraps_integers_and_saturates_bools),
      on_both_devices(rank_0_counts_as_one_element),
      on_both_devices(an_empty_index_may_have_any_shape),
      on_both_devices(a_bad_index_is_named_with_the_extent),
      on_both_devices(indices_into_an_empty_tensor_are_tested_too),
      on_both_devices(shapes_and_dtypes_must_fit),
      on_both_devices(nonzero_lists_coordinates_in_row_major_order),
      context_test(the_last_of_repeated_indices_wins_and_alone_gets_a_gradient),
      context_test(a_scattered_product_has_its_second_derivatives_at_zeros),
      context_test(index_refuses_a_mask_and_says_what_to_use),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
