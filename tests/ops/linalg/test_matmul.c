#include <math.h>
#include <omp.h>

#include "ops/blas.h"
#include "ops/linalg/operands.h"

static vc_tensor *counting_product(vc_ctx *c, vc_dtype dtype, vc_ints a, vc_ints b) {
  return vc_matmul(c, counting_tensor(c, dtype, a), counting_tensor(c, dtype, b));
}

static void every_pair_of_ranks_multiplies(void **state) {
  vc_ctx *c = *state;
  for (vc_device device = VC_CPU; device <= VC_REF; device++) {
    vc_set_device(c, device);
    for (vc_dtype dtype = VC_I8; dtype <= VC_F64; dtype++) {
      assert_tensor(c, counting_product(c, dtype, VC_INTS(2, 3), VC_INTS(3, 2)), dtype,
                    VC_INTS(2, 2), VALUES(10, 13, 28, 40));
      assert_tensor(c, counting_product(c, dtype, VC_INTS(4), VC_INTS(4)), dtype, VC_NO_INTS,
                    VALUES(14));
      assert_tensor(c, counting_product(c, dtype, VC_INTS(3), VC_INTS(2, 3, 2)), dtype,
                    VC_INTS(2, 2), VALUES(10, 13, 28, 31));
      assert_tensor(c, counting_product(c, dtype, VC_INTS(2, 2, 3), VC_INTS(3)), dtype,
                    VC_INTS(2, 2), VALUES(5, 14, 23, 32));
      assert_tensor(c, counting_product(c, dtype, VC_INTS(2, 1, 1, 2), VC_INTS(3, 2, 1)), dtype,
                    VC_INTS(2, 3, 1, 1), VALUES(1, 3, 5, 3, 13, 23));
    }
  }
}

static void an_empty_sum_is_zero(void **state) {
  vc_ctx *c = *state;
  assert_tensor(c, counting_product(c, VC_F32, VC_INTS(2, 0), VC_INTS(0, 1)), VC_F32, VC_INTS(2, 1),
                VALUES(0, 0));
  assert_tensor(c, counting_product(c, VC_F32, VC_INTS(0, 3), VC_INTS(3, 2)), VC_F32, VC_INTS(0, 2),
                NO_VALUES);
}

static void integers_wrap_around(void **state) {
  vc_ctx *c = *state;
  vc_tensor *bytes = tensor_of(c, VC_I8, VC_INTS(2), VALUES(100, 7));
  assert_tensor(c, vc_dot(c, bytes, bytes), VC_I8, VC_NO_INTS, VALUES(10049 - 39 * 256));
  vc_tensor *words = tensor_of(c, VC_I64, VC_INTS(2), VALUES(0x1p32, 3));
  assert_tensor(c, vc_dot(c, words, words), VC_I64, VC_NO_INTS, VALUES(9));
}

static void linear_adds_bias_to_the_product_with_the_transpose(void **state) {
  vc_ctx *c = *state;
  vc_tensor *input = tensor_of(c, VC_F32, VC_INTS(1, 3), VALUES(1, 2, 3));
  vc_tensor *weight = counting_tensor(c, VC_F32, VC_INTS(2, 3));
  vc_tensor *bias = tensor_of(c, VC_F32, VC_INTS(2), VALUES(100, 200));
  assert_tensor(c, vc_linear(c, input, weight, NULL), VC_F32, VC_INTS(1, 2), VALUES(8, 26));
  assert_tensor(c, vc_linear(c, input, weight, bias), VC_F32, VC_INTS(1, 2), VALUES(108, 226));
  vc_linear(c, input, weight, counting_tensor(c, VC_F32, VC_INTS(4, 2)));
  assert_error(c, VC_ERROR_ARGUMENT, "bias must broadcast to the shape of the product");
}

static void operands_that_do_not_fit_are_rejected(void **state) {
  vc_ctx *c = *state;
  counting_product(c, VC_F32, VC_INTS(2, 3), VC_INTS(4, 2));
  assert_error(c, VC_ERROR_ARGUMENT, "3 in self, and 4 in other");
  counting_product(c, VC_F32, VC_INTS(2, 1, 1), VC_INTS(3, 1, 1));
  assert_error(c, VC_ERROR_ARGUMENT, "broadcast");
  counting_product(c, VC_F32, VC_NO_INTS, VC_INTS(1));
  assert_error(c, VC_ERROR_ARGUMENT, "rank");
  counting_product(c, VC_BOOL, VC_INTS(1), VC_INTS(1));
  assert_error(c, VC_ERROR_ARGUMENT, "bool");
  vc_matmul(c, counting_tensor(c, VC_F32, VC_INTS(2)), counting_tensor(c, VC_F64, VC_INTS(2)));
  assert_error(c, VC_ERROR_ARGUMENT, "f64");
  vc_dot(c, counting_tensor(c, VC_F32, VC_INTS(2, 2)), counting_tensor(c, VC_F32, VC_INTS(2)));
  assert_error(c, VC_ERROR_ARGUMENT, "rank");
}

typedef struct {
  int64_t count, rows, depth, columns;
} extents;

static vc_tensor *multiply(vc_ctx *c, void *user) {
  vc_tensor *const *operands = user;
  return vc_matmul(c, operands[0], operands[1]);
}

static void check_product(vc_ctx *c, vc_dtype dtype, extents size, layout left, layout right) {
  vc_scope_begin(c);
  vc_tensor *a = random_tensor(c, dtype, VC_INTS(size.count, size.rows, size.depth), 1);
  vc_tensor *b = random_tensor(c, dtype, VC_INTS(size.count, size.depth, size.columns), 2);
  vc_tensor *operands[] = {laid_out(c, a, left), laid_out(c, b, right)};
  assert_cpu_matches_ref(c, multiply, operands, 16);
  vc_scope_end(c);
}

static void every_tile_matches_ref(void **state) {
  const int64_t columns[] = {2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 24, 31, 32, 33, 48, 49, 63, 64, 65};
  for (vc_dtype dtype = VC_F32; dtype <= VC_F64; dtype++)
    for (int64_t rows = 1; rows <= 13; rows++)
      for (int i = 0; i < VC_LENGTH(columns); i++)
        check_product(*state, dtype, (extents){2, rows, 3, columns[i]}, ROW_MAJOR, ROW_MAJOR);
}

static void every_kernel_matches_ref_on_any_strides(void **state) {
  const extents sizes[] = {
      {15, 2, 2, 2},  {16, 2, 2, 2}, {19, 2, 2, 2}, {17, 4, 4, 4},  {17, 3, 5, 2}, {35, 1, 3, 1},
      {33, 1, 16, 1}, {5, 7, 17, 1}, {5, 1, 17, 7}, {2, 9, 19, 18}, {17, 3, 3, 3}, {16, 5, 5, 5},
      {16, 7, 6, 7},  {16, 8, 8, 8}, {16, 9, 2, 8}, {5, 1, 257, 5},
  };
  for (vc_dtype dtype = VC_F32; dtype <= VC_F64; dtype++)
    for (int i = 0; i < VC_LENGTH(sizes); i++)
      for (layout left = ROW_MAJOR; left < LAYOUT_COUNT; left++)
        for (layout right = ROW_MAJOR; right < LAYOUT_COUNT; right++)
          check_product(*state, dtype, sizes[i], left, right);
}

static void integer_kernels_match_ref(void **state) {
  for (vc_dtype dtype = VC_I8; dtype <= VC_I64; dtype++)
    for (layout kind = ROW_MAJOR; kind < LAYOUT_COUNT; kind++) {
      check_product(*state, dtype, (extents){2, 3, 9, 15}, kind, kind);
      check_product(*state, dtype, (extents){2, 3, 9, 67}, kind, kind);
    }
}

static void dots_of_every_length_match_ref(void **state) {
  for (vc_dtype dtype = VC_F32; dtype <= VC_F64; dtype++) {
    for (int64_t depth = 1; depth <= 130; depth++)
      check_product(*state, dtype, (extents){17, 1, depth, 1}, ROW_MAJOR, ROW_MAJOR);
    check_product(*state, dtype, (extents){5, 1, 4200, 1}, ROW_MAJOR, ROW_MAJOR);
  }
}

/* Past the blocks of depth and rows, and shared between threads in each of the ways. */
static const extents large[] = {
    {1, 7, 256, 9},   {1, 7, 257, 9},   {1, 95, 5, 70},   {1, 577, 17, 70},
    {1, 5, 260, 167}, {2, 96, 5, 70},   {3, 50, 100, 90}, {1, 601, 70, 1},
    {1201, 4, 4, 4},  {1301, 1, 16, 1}, {41, 17, 16, 18},
};

static void large_products_match_ref(void **state) {
  for (int i = 0; i < VC_LENGTH(large); i++) {
    check_product(*state, VC_F32, large[i], ROW_MAJOR, ROW_MAJOR);
    check_product(*state, VC_F64, large[i], TRANSPOSED, TRANSPOSED);
  }
}

static void the_thread_count_changes_no_bit(void **state) {
  vc_ctx *c = *state;
  for (int i = 0; i < VC_LENGTH(large); i++) {
    extents size = large[i];
    vc_tensor *a = random_tensor(c, VC_F32, VC_INTS(size.count, size.rows, size.depth), 1);
    vc_tensor *b = random_tensor(c, VC_F32, VC_INTS(size.count, size.depth, size.columns), 2);
    vc_set_threads(c, 1);
    vc_tensor *alone = vc_matmul(c, a, b);
    vc_set_threads(c, 3);
    assert_close(c, vc_matmul(c, a, b), alone, 0);
  }
}

static void a_shared_operand_matches_ref(void **state) {
  vc_ctx *c = *state;
  const extents sizes[] = {{19, 3, 3, 3}, {19, 5, 9, 1}, {19, 1, 9, 5}, {7, 9, 20, 21}};
  for (int i = 0; i < VC_LENGTH(sizes); i++) {
    extents size = sizes[i];
    for (layout kind = ROW_MAJOR; kind < LAYOUT_COUNT; kind++) {
      vc_tensor *a = random_tensor(c, VC_F32, VC_INTS(size.count, size.rows, size.depth), 1);
      vc_tensor *b = random_tensor(c, VC_F32, VC_INTS(size.count, size.depth, size.columns), 2);
      a = laid_out(c, a, kind);
      b = laid_out(c, b, kind);
      vc_tensor *pairs[][2] = {{vc_select(c, a, 0, 0), b},
                               {a, vc_select(c, b, 0, 0)},
                               {vc_unsqueeze(c, a, 1), b},
                               {a, vc_unsqueeze(c, b, 1)}};
      for (int pair = 0; pair < VC_LENGTH(pairs); pair++)
        assert_cpu_matches_ref(c, multiply, pairs[pair], 16);
    }
  }
}

/* The reference is too slow at this size, so each side is applied to a few vectors. */
static void products_for_openblas_are_associative(void **state) {
  vc_ctx *c = *state;
  for (vc_dtype dtype = VC_F32; dtype <= VC_F64; dtype++) {
    vc_tensor *a = random_tensor(c, dtype, VC_INTS(513, 514), 1);
    vc_tensor *b = random_tensor(c, dtype, VC_INTS(514, 515), 2);
    vc_tensor *probe = random_tensor(c, dtype, VC_INTS(515, 2), 3);
    vc_tensor *expected = vc_matmul(c, a, vc_matmul(c, b, probe));
    const layout layouts[][2] = {
        {ROW_MAJOR, TRANSPOSED}, {TRANSPOSED, ROW_MAJOR}, {STEPPED, REVERSED}};
    for (int i = 0; i < VC_LENGTH(layouts); i++) {
      vc_tensor *product =
          vc_matmul(c, laid_out(c, a, layouts[i][0]), laid_out(c, b, layouts[i][1]));
      assert_close(c, vc_matmul(c, product, probe), expected, 32);
    }
  }
}

static void openblas_declines_what_its_integers_cannot_hold(void **state) {
  const vc_matrices dense = {NULL, 0, 8, 1};
  const vc_matrix_run run = {VC_F32, 1, 8, 8, 8, dense, dense, dense, {VC_WHOLE_MATRIX, false}};
  assert_true(vc_blas_can_multiply(&run, omp_get_num_procs()));
  vc_matrix_run tall = run;
  tall.rows = INT64_C(1) << 31;
  assert_false(vc_blas_can_multiply(&tall, omp_get_num_procs()));
  vc_matrix_run spread = run;
  spread.b.row_stride = INT64_C(1) << 32 | 8;
  assert_false(vc_blas_can_multiply(&spread, omp_get_num_procs()));
}

static void zero_times_infinity_is_nan_in_every_kernel(void **state) {
  vc_ctx *c = *state;
  const extents sizes[] = {{17, 2, 2, 2}, {17, 1, 16, 1}, {2, 9, 9, 9}, {1, 512, 512, 512}};
  for (int i = 0; i < VC_LENGTH(sizes); i++) {
    extents size = sizes[i];
    vc_tensor *a = vc_full(c, VC_INTS(size.count, size.rows, size.depth), vc_int(0), VC_F32);
    vc_tensor *b = vc_full(c, VC_INTS(size.count, size.depth, size.columns), vc_int(1), VC_F32);
    vc_write(vc_array_of(c, b), 0, INFINITY);
    const vc_array *product = vc_array_of(c, vc_matmul(c, a, b));
    assert_true(isnan(vc_read(product, (size.rows - 1) * size.columns)));
    assert_true(vc_read(product, 1) == 0);
  }
}

static void matmul_of(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = vc_matmul(c, in[0], in[1]);
}

static void the_rule_matches_a_loop(void **state) {
  vc_ctx *c = *state;
  const vc_ints left[] = {VC_INTS(3, 4), VC_INTS(3, 17, 4), VC_INTS(3, 2, 5, 4)};
  const vc_ints right[] = {VC_INTS(3, 4), VC_INTS(3, 4, 6), VC_INTS(3, 7, 1, 4, 6)};
  for (int i = 0; i < VC_LENGTH(left); i++)
    for (int j = 0; j < VC_LENGTH(right); j++)
      assert_rule_matches_loop(
          c, (vc_function){matmul_of, 2, 1, NULL},
          VC_TENSORS(random_tensor(c, VC_I64, left[i], 1), random_tensor(c, VC_I64, right[j], 2)));
}

static void large_matrices_may_have_their_batch_axis_last(void **state) {
  vc_ctx *c = *state;
  vc_tensor *in[] = {random_tensor(c, VC_F32, VC_INTS(16, 5, 3), 1),
                     random_tensor(c, VC_F32, VC_INTS(5, 17, 3), 2)};
  vc_tensor *out;
  vc_vmap(c, (vc_function){matmul_of, 2, 1, NULL}, (vc_vmap_options){.in_dims = VC_DIMS(2, 2)}, in,
          &out);
  assert_close(c, out, vc_matmul(c, vc_movedim(c, in[0], 2, 0), vc_movedim(c, in[1], 2, 0)), 16);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(every_pair_of_ranks_multiplies),
      context_test(an_empty_sum_is_zero),
      context_test(integers_wrap_around),
      context_test(linear_adds_bias_to_the_product_with_the_transpose),
      context_test(operands_that_do_not_fit_are_rejected),
      context_test(every_tile_matches_ref),
      context_test(every_kernel_matches_ref_on_any_strides),
      context_test(integer_kernels_match_ref),
      context_test(dots_of_every_length_match_ref),
      context_test(large_products_match_ref),
      context_test(the_thread_count_changes_no_bit),
      context_test(a_shared_operand_matches_ref),
      context_test(products_for_openblas_are_associative),
      context_test(openblas_declines_what_its_integers_cannot_hold),
      context_test(zero_times_infinity_is_nan_in_every_kernel),
      context_test(the_rule_matches_a_loop),
      context_test(large_matrices_may_have_their_batch_axis_last),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
