#include <math.h>

#include "ops/linalg/operands.h"

/* Either side of every vector width, of the largest order that takes a lane, and of the largest
 * that does not go to LAPACK. */
static const int64_t orders[] = {1, 2, 3, 4, 5, 8, 9, 17, 48, 49, 128, 192, 193};

/* Symmetric, and dominated by the diagonal. With `rotate`, the rows of each matrix are then rotated
 * by a different amount, so that the lanes need different pivots. */
static vc_tensor *well_conditioned(vc_ctx *c, vc_dtype dtype, int64_t count, int64_t order,
                                   bool rotate) {
  const vc_array *noise = vc_array_of(c, random_tensor(c, dtype, VC_INTS(count, order, order), 1));
  vc_tensor *matrices = vc_empty(c, dtype, vc_array_shape(noise));
  for (int64_t matrix = 0, position = 0; matrix < count; matrix++)
    for (int64_t row = 0; row < order; row++)
      for (int64_t j = 0; j < order; j++) {
        int64_t i = rotate ? (row + matrix + 1) % order : row;
        double value =
            vc_read(noise, (matrix * order + vc_larger(i, j)) * order + vc_smaller(i, j));
        vc_write(vc_array_of(c, matrices), position++, i == j ? value + 4.0 * order : value);
      }
  return matrices;
}

static vc_tensor *solve(vc_ctx *c, void *user) {
  vc_tensor *const *operands = user;
  return vc_solve(c, operands[0], operands[1]);
}

static vc_tensor *determinant(vc_ctx *c, void *user) { return vc_det(c, user); }
static vc_tensor *sign_of_determinant(vc_ctx *c, void *user) { return vc_slogdet(c, user).sign; }
static vc_tensor *log_determinant(vc_ctx *c, void *user) { return vc_slogdet(c, user).logabsdet; }
static vc_tensor *lower_factor(vc_ctx *c, void *user) { return vc_cholesky(c, user, false); }
static vc_tensor *upper_factor(vc_ctx *c, void *user) { return vc_cholesky(c, user, true); }

static void solve_pivots_past_a_zero(void **state) {
  vc_ctx *c = *state;
  for (vc_device device = VC_CPU; device <= VC_REF; device++) {
    vc_set_device(c, device);
    vc_tensor *a = tensor_of(c, VC_F64, VC_INTS(3, 3), VALUES(0, 2, 1, 1, 1, 0, 4, 0, 2));
    assert_tensor(c, vc_solve(c, a, tensor_of(c, VC_F64, VC_INTS(3), VALUES(7, 3, 10))), VC_F64,
                  VC_INTS(3), VALUES(1, 2, 3));
    vc_tensor *b = tensor_of(c, VC_F64, VC_INTS(3, 2), VALUES(7, 4, 3, 0, 10, 0));
    assert_tensor(c, vc_solve(c, a, b), VC_F64, VC_INTS(3, 2), VALUES(1, -1, 2, 1, 3, 2));
  }
}

static void b_holds_vectors_only_if_it_is_shaped_like_the_rows_of_a(void **state) {
  vc_ctx *c = *state;
  vc_tensor *a = tensor_of(c, VC_F32, VC_INTS(2, 2, 2), VALUES(1, 0, 0, 2, 4, 0, 0, 8));
  vc_tensor *b = tensor_of(c, VC_F32, VC_INTS(2, 2), VALUES(8, 16, 24, 32));
  assert_tensor(c, vc_solve(c, a, b), VC_F32, VC_INTS(2, 2), VALUES(8, 8, 6, 4));
  assert_tensor(c, vc_solve(c, a, vc_unsqueeze(c, b, 0)), VC_F32, VC_INTS(2, 2, 2),
                VALUES(8, 16, 12, 16, 2, 4, 3, 4));
  assert_tensor(c, vc_solve(c, a, vc_select(c, b, 0, 0)), VC_F32, VC_INTS(2, 2),
                VALUES(8, 8, 2, 2));
}

static void cholesky_reads_one_triangle_and_clears_the_other(void **state) {
  vc_ctx *c = *state;
  for (vc_device device = VC_CPU; device <= VC_REF; device++) {
    vc_set_device(c, device);
    vc_tensor *a = tensor_of(c, VC_F32, VC_INTS(3, 3), VALUES(4, NAN, 99, 2, 17, 99, -6, 5, 38));
    assert_tensor(c, vc_cholesky(c, a, false), VC_F32, VC_INTS(3, 3),
                  VALUES(2, 0, 0, 1, 4, 0, -3, 2, 5));
    assert_tensor(c, vc_cholesky(c, vc_transpose(c, a, 0, 1), true), VC_F32, VC_INTS(3, 3),
                  VALUES(2, 1, -3, 0, 4, 2, 0, 0, 5));
  }
}

static void shapes_that_do_not_fit_are_rejected(void **state) {
  vc_ctx *c = *state;
  vc_tensor *square = counting_tensor(c, VC_F32, VC_INTS(3, 3));
  vc_tensor *oblong = counting_tensor(c, VC_F32, VC_INTS(2, 3));
  vc_solve(c, oblong, square);
  assert_error(c, VC_ERROR_ARGUMENT, "A must be square");
  vc_solve(c, square, oblong);
  assert_error(c, VC_ERROR_ARGUMENT, "A has 3 rows, but B has 2");
  vc_cholesky(c, oblong, false);
  assert_error(c, VC_ERROR_ARGUMENT, "self must be square");
  vc_solve_triangular(c, counting_tensor(c, VC_F32, VC_INTS(3, 3)),
                      counting_tensor(c, VC_F32, VC_INTS(3, 2)), true, false, false);
  assert_error(c, VC_ERROR_ARGUMENT, "self has 3 columns, but B has 2");
  vc_cholesky(c, counting_tensor(c, VC_I32, VC_INTS(1, 1)), false);
  assert_error(c, VC_ERROR_ARGUMENT, "i32");
}

typedef struct {
  vc_tensor *a, *b;
  bool upper, left, unitriangular;
} triangular_system;

static vc_tensor *solve_triangle(vc_ctx *c, void *user) {
  const triangular_system *system = user;
  return vc_solve_triangular(c, system->a, system->b, system->upper, system->left,
                             system->unitriangular);
}

static void solve_triangular_reads_only_its_triangle(void **state) {
  vc_ctx *c = *state;
  vc_ints square = VC_INTS(2, 2);
  vc_tensor *lower = tensor_of(c, VC_F32, square, VALUES(2, NAN, 3, 4));
  vc_tensor *unit_upper = tensor_of(c, VC_F32, square, VALUES(NAN, 3, NAN, NAN));
  vc_tensor *b = tensor_of(c, VC_F32, square, VALUES(2, 4, 11, 18));
  for (vc_device device = VC_CPU; device <= VC_REF; device++) {
    vc_set_device(c, device);
    assert_tensor(c, vc_solve_triangular(c, lower, b, false, true, false), VC_F32, square,
                  VALUES(1, 2, 2, 3));
    assert_tensor(c, vc_solve_triangular(c, lower, b, false, false, false), VC_F32, square,
                  VALUES(-0.5, 1, -1.25, 4.5));
    assert_tensor(c, vc_solve_triangular(c, unit_upper, b, true, true, true), VC_F32, square,
                  VALUES(-31, -50, 11, 18));
  }
}

static void a_zero_on_the_diagonal_of_a_triangle_is_divided_by(void **state) {
  vc_ctx *c = *state;
  for (int64_t order = 2; order <= 130; order += 64) {
    vc_tensor *a = well_conditioned(c, VC_F64, 1, order, false);
    vc_write(vc_array_of(c, a), order * order - 1, 0);
    vc_tensor *b = random_tensor(c, VC_F64, VC_INTS(order, 1), 2);
    const vc_array *x = vc_array_of(c, vc_solve_triangular(c, a, b, false, true, false));
    assert_true(isfinite(vc_read(x, order - 2)));
    assert_true(isinf(vc_read(x, order - 1)));
  }
}

/* `a` is scaled so that a unit diagonal dominates it too, and is symmetric no more. */
static void check_triangles(vc_ctx *c, vc_tensor *definite, vc_tensor *b, layout kind) {
  vc_tensor *noise = random_tensor(c, vc_dtype_of(b), vc_shape(definite), 3);
  vc_tensor *a = vc_mul_scalar(c, vc_add(c, definite, vc_tanh(c, noise)),
                               vc_real(0.125 / (double)vc_extent(b, -2)));
  triangular_system system = {.a = laid_out(c, a, kind)};
  for (int flags = 0; flags < 4; flags++) {
    system.upper = flags & 1;
    system.left = flags & 2;
    system.unitriangular = system.upper == (kind == ROW_MAJOR);
    system.b = system.left ? b : vc_transpose(c, b, -1, -2);
    assert_cpu_matches_ref(c, solve_triangle, &system, 16);
  }
}

static void check_all(vc_ctx *c, vc_dtype dtype, int64_t count, int64_t order, int64_t columns,
                      layout kind) {
  vc_scope_begin(c);
  vc_tensor *system[] = {
      laid_out(c, well_conditioned(c, dtype, count, order, true), kind),
      laid_out(c, random_tensor(c, dtype, VC_INTS(count, order, columns), 2), kind)};
  assert_cpu_matches_ref(c, solve, system, 16);
  assert_cpu_matches_ref(c, sign_of_determinant, system[0], 0);
  assert_cpu_matches_ref(c, order < 17 ? determinant : log_determinant, system[0], 16);
  vc_tensor *definite = laid_out(c, well_conditioned(c, dtype, count, order, false), kind);
  assert_cpu_matches_ref(c, lower_factor, definite, 16);
  assert_cpu_matches_ref(c, upper_factor, definite, 16);
  check_triangles(c, definite, system[1], kind);
  vc_scope_end(c);
}

static void every_order_matches_ref(void **state) {
  for (vc_dtype dtype = VC_F32; dtype <= VC_F64; dtype++)
    for (int i = 0; i < VC_LENGTH(orders); i++) {
      check_all(*state, dtype, 1, orders[i], 1, ROW_MAJOR);
      if (orders[i] < 128)
        check_all(*state, dtype, orders[i] < 48 ? 5 : 2, orders[i], 2, TRANSPOSED);
    }
}

static void every_count_matches_ref_on_any_strides(void **state) {
  const int64_t counts[] = {2, 3, 4, 7, 8, 9, 15, 16, 17};
  for (vc_dtype dtype = VC_F32; dtype <= VC_F64; dtype++)
    for (layout kind = ROW_MAJOR; kind < LAYOUT_COUNT; kind++) {
      for (int i = 0; i < VC_LENGTH(counts); i++)
        check_all(*state, dtype, counts[i], 5, 1, kind);
      check_all(*state, dtype, 2, 3, 19, kind);
      check_all(*state, dtype, 17, 3, 19, kind);
      check_all(*state, dtype, 1, 5, 67, kind);
      check_all(*state, dtype, 1, 50, 3, kind);
    }
}

static void work_shared_between_threads_matches_ref(void **state) {
  check_all(*state, VC_F32, 263, 8, 1, ROW_MAJOR);
  check_all(*state, VC_F64, 4, 70, 2, ROW_MAJOR);
  check_all(*state, VC_F64, 2, 130, 2, STEPPED);
}

static void a_small_matrix_has_the_same_bits_alone_and_in_a_batch(void **state) {
  vc_ctx *c = *state;
  for (vc_isa isa = VC_ISA_BASELINE; isa <= VC_ISA_AVX512 && vc_set_isa(c, isa); isa++)
    for (vc_dtype dtype = VC_F32; dtype <= VC_F64; dtype++)
      for (int i = 0; orders[i] < 128; i++) {
        vc_tensor *a = random_tensor(c, dtype, VC_INTS(17, orders[i], orders[i]), 1);
        vc_tensor *b = random_tensor(c, dtype, VC_INTS(orders[i]), 2);
        assert_close(c, vc_solve(c, vc_select(c, a, 0, 3), b),
                     vc_select(c, vc_solve(c, a, b), 0, 3), 0);
        assert_close(c, vc_inv(c, vc_select(c, a, 0, 3)), vc_select(c, vc_inv(c, a), 0, 3), 0);
        assert_close(c, log_determinant(c, vc_select(c, a, 0, 11)),
                     vc_select(c, log_determinant(c, a), 0, 11), 0);
        a = well_conditioned(c, dtype, 17, orders[i], false);
        assert_close(c, lower_factor(c, vc_select(c, a, 0, 3)),
                     vc_select(c, lower_factor(c, a), 0, 3), 0);
      }
}

static void the_first_bad_matrix_is_named_at_any_thread_count(void **state) {
  vc_ctx *c = *state;
  for (int64_t order = 16; order <= 66; order += 50) {
    vc_tensor *a = well_conditioned(c, VC_F32, 70, order, false);
    for (int64_t i = 0; i < order * order; i++) {
      vc_write(vc_array_of(c, a), 37 * order * order + i, 1);
      vc_write(vc_array_of(c, a), 69 * order * order + i, 1);
    }
    for (int threads = 1; threads <= 3; threads++) {
      vc_set_threads(c, threads);
      vc_solve(c, a, counting_tensor(c, VC_F32, VC_INTS(order)));
      assert_error(c, VC_ERROR_DATA, "A is singular (matrix 37 of 70)");
      vc_cholesky(c, a, false);
      assert_error(c, VC_ERROR_DATA, "self is not positive definite (matrix 37 of 70)");
    }
  }
}

static void nan_is_treated_alike_at_every_order(void **state) {
  vc_ctx *c = *state;
  for (int i = 0; i < VC_LENGTH(orders); i++) {
    int64_t order = orders[i];
    vc_tensor *a = well_conditioned(c, VC_F64, 2, order, false);
    vc_write(vc_array_of(c, a), order * order - 1, NAN);
    vc_tensor *system[] = {a, vc_full(c, VC_INTS(order), vc_int(0), VC_F64)};
    assert_true(isnan(vc_read(vc_array_of(c, solve(c, system)), 0)));
    assert_cpu_matches_ref(c, solve, system, 0);
    assert_true(isnan(vc_read(vc_array_of(c, vc_det(c, a)), 0)));
    vc_cholesky(c, a, false);
    assert_error(c, VC_ERROR_DATA, "not positive definite (matrix 0 of 2)");
  }
}

static void solve_of(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = vc_solve(c, in[0], in[1]);
}

static void cholesky_of(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = vc_cholesky(c, in[0], true);
}

/* With every extent 3, physical shapes would often make matrices look like vectors. */
static void the_rules_match_a_loop(void **state) {
  vc_ctx *c = *state;
  vc_tensor *single = well_conditioned(c, VC_F64, 3, 3, true);
  vc_tensor *stacked = vc_reshape(c, well_conditioned(c, VC_F64, 9, 3, false), VC_INTS(3, 3, 3, 3));
  for (int rank = 2; rank <= 5; rank++) {
    vc_tensor *b = random_tensor(c, VC_F64, (vc_ints){VC_INTS(3, 3, 3, 3, 3).items, rank}, 2);
    assert_rule_matches_loop(c, (vc_function){solve_of, 2, 1, NULL}, VC_TENSORS(single, b));
    assert_rule_matches_loop(c, (vc_function){solve_of, 2, 1, NULL}, VC_TENSORS(stacked, b));
  }
  assert_rule_matches_loop(c, (vc_function){cholesky_of, 1, 1, NULL}, VC_TENSORS(stacked));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(solve_pivots_past_a_zero),
      context_test(b_holds_vectors_only_if_it_is_shaped_like_the_rows_of_a),
      context_test(cholesky_reads_one_triangle_and_clears_the_other),
      context_test(shapes_that_do_not_fit_are_rejected),
      context_test(solve_triangular_reads_only_its_triangle),
      context_test(a_zero_on_the_diagonal_of_a_triangle_is_divided_by),
      context_test(every_order_matches_ref),
      context_test(every_count_matches_ref_on_any_strides),
      context_test(work_shared_between_threads_matches_ref),
      context_test(a_small_matrix_has_the_same_bits_alone_and_in_a_batch),
      context_test(the_first_bad_matrix_is_named_at_any_thread_count),
      context_test(nan_is_treated_alike_at_every_order),
      context_test(the_rules_match_a_loop),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
