#include <math.h>

#include "support/testing.h"

static void flip_copies_in_reverse(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_F32, VC_INTS(2, 3));
  assert_tensor(c, vc_flip(c, x, VC_INTS(-1)), VC_F32, VC_INTS(2, 3), VALUES(2, 1, 0, 5, 4, 3));
  assert_tensor(c, vc_flip(c, x, VC_INTS(1, 0)), VC_F32, VC_INTS(2, 3), VALUES(5, 4, 3, 2, 1, 0));
  assert_false(vc_shares_storage(vc_flip(c, x, VC_NO_INTS), x));
  assert_tensor(c, vc_flip(c, vc_constant(c, VC_I8, vc_int(3)), VC_INTS(0)), VC_I8, VC_NO_INTS,
                VALUES(3));
  vc_flip(c, x, VC_INTS(0, -2));
  assert_error(c, VC_ERROR_ARGUMENT, "dims");
}

static void cat_joins_and_promotes(void **state) {
  vc_ctx *c = *state;
  vc_tensor *wide = counting_tensor(c, VC_I64, VC_INTS(2, 2));
  vc_tensor *thin = tensor_of(c, VC_F32, VC_INTS(2, 1), VALUES(0.5, 1.5));
  assert_tensor(c, vc_cat(c, VC_TENSORS(wide, thin, wide), -1), VC_F32, VC_INTS(2, 5),
                VALUES(0, 1, 0.5, 0, 1, 2, 3, 1.5, 2, 3));
  assert_tensor(c, vc_cat(c, VC_TENSORS(wide, vc_transpose(c, wide, 0, 1)), 0), VC_I64,
                VC_INTS(4, 2), VALUES(0, 1, 2, 3, 0, 2, 1, 3));
}

static void cat_takes_an_empty_vector_beside_any_shape(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_I8, VC_INTS(1, 2));
  vc_tensor *nothing = vc_empty(c, VC_F64, VC_INTS(0));
  assert_tensor(c, vc_cat(c, VC_TENSORS(nothing, x, nothing), 1), VC_F64, VC_INTS(1, 2),
                VALUES(0, 1));
  assert_tensor(c, vc_cat(c, VC_TENSORS(nothing, nothing), 0), VC_F64, VC_INTS(0), NO_VALUES);
}

static void stack_adds_an_axis(void **state) {
  vc_ctx *c = *state;
  vc_tensor *a = counting_tensor(c, VC_I32, VC_INTS(3));
  vc_tensor *b = tensor_of(c, VC_I8, VC_INTS(3), VALUES(7, 8, 9));
  assert_tensor(c, vc_stack(c, VC_TENSORS(a, b), 0), VC_I32, VC_INTS(2, 3),
                VALUES(0, 1, 2, 7, 8, 9));
  assert_tensor(c, vc_stack(c, VC_TENSORS(a, b), -1), VC_I32, VC_INTS(3, 2),
                VALUES(0, 7, 1, 8, 2, 9));
}

static void joining_names_the_item_that_does_not_fit(void **state) {
  vc_ctx *c = *state;
  vc_tensor *a = vc_empty(c, VC_F32, VC_INTS(2, 3));
  vc_tensor *b = vc_empty(c, VC_F32, VC_INTS(2, 4));
  vc_cat(c, VC_TENSORS(a, a, b), 0);
  assert_error(c, VC_ERROR_ARGUMENT, "`tensors[2]` of shape [2, 4] does not fit `tensors[0]`");
  vc_stack(c, VC_TENSORS(a, b), 1);
  assert_error(c, VC_ERROR_ARGUMENT, "`tensors[1]` of shape [2, 4] does not fit `tensors[0]`");
  vc_cat(c, VC_TENSORS(vc_empty(c, VC_F32, VC_NO_INTS)), 0);
  assert_error(c, VC_ERROR_ARGUMENT, "`tensors[0]` has rank 0");
  vc_stack(c, (vc_tensors){NULL, 0}, 0);
  assert_error(c, VC_ERROR_ARGUMENT, "`tensors` is empty");
}

static void joining_rejects_a_total_that_overflows(void **state) {
  vc_ctx *c = *state;
  enum { COUNT = 256 };
  vc_tensor *items[COUNT];
  for (int i = 0; i < COUNT; i++)
    items[i] = vc_expand(c, vc_constant(c, VC_I8, vc_int(0)), VC_INTS(INT64_C(1) << 56));
  vc_cat(c, (vc_tensors){items, COUNT}, 0);
  assert_error(c, VC_ERROR_ARGUMENT, "overflows");
  vc_stack(c, (vc_tensors){items, COUNT}, 0);
  assert_error(c, VC_ERROR_ARGUMENT, "overflows");
}

static void join_and_flip(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = vc_cat(c, VC_TENSORS(in[0], vc_flip(c, in[1], VC_INTS(0)), in[2]), 0);
  out[1] = vc_stack(c, (vc_tensors){in, 3}, -1);
}

static void lists_may_mix_batched_and_unbatched_items(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_I32, VC_INTS(2, 2));
  vc_tensor *in[] = {tensor_of(c, VC_I32, VC_INTS(2), VALUES(8, 9)), x, x};
  vc_tensor *out[2];
  vc_set_fallback(c, NULL, false);
  vc_vmap(c, (vc_function){join_and_flip, 3, 2, NULL},
          (vc_vmap_options){.in_dims = VC_DIMS(VC_UNBATCHED, 1, 0)}, in, out);
  assert_tensor(c, out[0], VC_I32, VC_INTS(2, 6), VALUES(8, 9, 2, 0, 0, 1, 8, 9, 3, 1, 2, 3));
  assert_tensor(c, out[1], VC_I32, VC_INTS(2, 2, 3), VALUES(8, 0, 0, 9, 2, 1, 8, 1, 2, 9, 3, 3));
}

/* Parts of mixed layouts and dtypes, copied into strided parts of the result. */
static vc_tensor *join_parts(vc_ctx *c, void *user) {
  vc_tensor *x = user;
  vc_tensor *columns = vc_transpose(c, vc_to(c, vc_transpose(c, x, 0, 1), VC_I8), 0, 1);
  vc_tensor *wide = vc_cat(c, VC_TENSORS(x, columns), 1);
  return vc_stack(c, VC_TENSORS(wide, vc_flip(c, wide, VC_INTS(0, 1))), -1);
}

static void tuned_copies_match_the_reference(void **state) {
  vc_ctx *c = *state;
  assert_cpu_matches_ref(c, join_parts, random_tensor(c, VC_F32, VC_INTS(3, 17), 1), 0);
  assert_cpu_matches_ref(c, join_parts, random_tensor(c, VC_F32, VC_INTS(257, 263), 2), 0);
}

static void full_converts_its_value(void **state) {
  vc_ctx *c = *state;
  assert_tensor(c, vc_full(c, VC_INTS(2), vc_real(-2.5), VC_I32), VC_I32, VC_INTS(2),
                VALUES(-2, -2));
  assert_tensor(c, vc_full(c, VC_NO_INTS, vc_int(-128), VC_I8), VC_I8, VC_NO_INTS, VALUES(-128));
  assert_tensor(c, vc_full(c, VC_INTS(1), vc_int(2), VC_BOOL), VC_BOOL, VC_INTS(1), VALUES(1));
  assert_tensor(c, vc_full(c, VC_INTS(1), vc_real(INFINITY), VC_F32), VC_F32, VC_INTS(1),
                VALUES(INFINITY));
}

static void full_takes_its_dtype_from_the_value_by_default(void **state) {
  vc_ctx *c = *state;
  const vc_op *full = vc_find_op(c, "full");
  assert_tensor(c, vc_apply(c, full, VC_ARGS(vc_int_list(VC_INTS(1)), vc_int(4))), VC_I64,
                VC_INTS(1), VALUES(4));
  assert_tensor(c, vc_apply(c, full, VC_ARGS(vc_int_list(VC_INTS(1)), vc_real(4))), VC_F32,
                VC_INTS(1), VALUES(4));
}

static void full_rejects_a_value_that_does_not_fit(void **state) {
  vc_ctx *c = *state;
  vc_full(c, VC_INTS(1), vc_int(128), VC_I8);
  assert_error(c, VC_ERROR_ARGUMENT, "`fill_value` does not fit i8");
  vc_full(c, VC_INTS(1), vc_real(NAN), VC_I64);
  assert_error(c, VC_ERROR_ARGUMENT, "`fill_value` does not fit i64");
  vc_full(c, VC_INTS(1), vc_real(0x1p63), VC_I64);
  assert_error(c, VC_ERROR_ARGUMENT, "`fill_value` does not fit i64");
  assert_tensor(c, vc_full(c, VC_NO_INTS, vc_real(-128.5), VC_I8), VC_I8, VC_NO_INTS, VALUES(-128));
  vc_full(c, VC_INTS(1), vc_real(1e39), VC_F32);
  assert_error(c, VC_ERROR_ARGUMENT, "`fill_value` does not fit f32");
}

static void scatters_overwrite_a_view_of_a_copy(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = counting_tensor(c, VC_I32, VC_INTS(2, 3));
  vc_tensor *pair = tensor_of(c, VC_F32, VC_INTS(2), VALUES(7.5, 8));
  vc_tensor *square = vc_stack(c, VC_TENSORS(pair, pair), 0);
  assert_tensor(c, vc_select_scatter(c, x, pair, 1, -1), VC_I32, VC_INTS(2, 3),
                VALUES(0, 1, 7, 3, 4, 8));
  assert_tensor(c, vc_slice_scatter(c, x, square, -1, 0, 9, 2), VC_I32, VC_INTS(2, 3),
                VALUES(7, 1, 8, 7, 4, 8));
  assert_tensor(c, vc_diagonal_scatter(c, x, pair, 1, 0, 1), VC_I32, VC_INTS(2, 3),
                VALUES(0, 7, 2, 3, 4, 8));
  assert_tensor(c, x, VC_I32, VC_INTS(2, 3), VALUES(0, 1, 2, 3, 4, 5));
  vc_select_scatter(c, x, pair, 0, 0);
  assert_error(c, VC_ERROR_ARGUMENT, "`src` must have the shape [3]");
}

static void triangles_clear_the_other_side_even_of_nan(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = tensor_of(c, VC_F32, VC_INTS(2, 3), VALUES(1, 2, NAN, 4, 5, 6));
  assert_tensor(c, vc_tril(c, x, 0), VC_F32, VC_INTS(2, 3), VALUES(1, 0, 0, 4, 5, 0));
  assert_tensor(c, vc_tril(c, x, -1), VC_F32, VC_INTS(2, 3), VALUES(0, 0, 0, 4, 0, 0));
  assert_tensor(c, vc_triu(c, x, 1), VC_F32, VC_INTS(2, 3), VALUES(0, 2, NAN, 0, 0, 6));
  assert_close(c, vc_tril(c, x, INT64_MAX), x, 0);
  assert_close(c, vc_triu(c, x, INT64_MIN), x, 0);
  assert_close(c, vc_tril(c, x, INT64_MIN), vc_triu(c, x, INT64_MAX), 0);
}

static void diag_embed_puts_the_last_axis_on_a_diagonal(void **state) {
  vc_ctx *c = *state;
  vc_tensor *x = tensor_of(c, VC_I8, VC_INTS(2, 1), VALUES(7, 8));
  assert_tensor(c, vc_diag_embed(c, x, 1, -2, -1), VC_I8, VC_INTS(2, 2, 2),
                VALUES(0, 7, 0, 0, 0, 8, 0, 0));
  assert_tensor(c, vc_diag_embed(c, x, 1, 2, 0), VC_I8, VC_INTS(2, 2, 2),
                VALUES(0, 0, 0, 0, 7, 0, 8, 0));
  vc_diag_embed(c, x, INT64_MIN, 1, 2);
  assert_error(c, VC_ERROR_ARGUMENT, "`offset` is too large");
}

static void arange_counts_from_0(void **state) {
  vc_ctx *c = *state;
  assert_tensor(c, vc_arange(c, 4, VC_I64), VC_I64, VC_INTS(4), VALUES(0, 1, 2, 3));
  assert_tensor(c, vc_arange(c, 3, VC_F32), VC_F32, VC_INTS(3), VALUES(0, 1, 2));
  assert_tensor(c, vc_arange(c, 0, VC_I8), VC_I8, VC_INTS(0), NO_VALUES);
  vc_arange(c, -1, VC_I64);
  assert_error(c, VC_ERROR_ARGUMENT, "`end` is negative");
  vc_arange(c, 2, VC_BOOL);
  assert_error(c, VC_ERROR_ARGUMENT, "not bool");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(flip_copies_in_reverse),
      context_test(cat_joins_and_promotes),
      context_test(cat_takes_an_empty_vector_beside_any_shape),
      context_test(stack_adds_an_axis),
      context_test(joining_names_the_item_that_does_not_fit),
      context_test(joining_rejects_a_total_that_overflows),
      context_test(lists_may_mix_batched_and_unbatched_items),
      context_test(tuned_copies_match_the_reference),
      context_test(full_converts_its_value),
      context_test(full_takes_its_dtype_from_the_value_by_default),
      context_test(full_rejects_a_value_that_does_not_fit),
      context_test(scatters_overwrite_a_view_of_a_copy),
      context_test(triangles_clear_the_other_side_even_of_nan),
      context_test(diag_embed_puts_the_last_axis_on_a_diagonal),
      context_test(arange_counts_from_0),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
