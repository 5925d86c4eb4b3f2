/* Determinants and orthogonal factorisations, on matrices that the samples do not reach. */
#include <math.h>

#include "base/common.h"
#include "support/testing.h"

enum { EPSILONS = 400 };

static const struct {
  int64_t rows;
  int64_t columns;
  int64_t rank;
  double scale;
} kinds[] = {
    {40, 40, 40, 1}, {37, 9, 9, 1},      {9, 37, 9, 1},    {20, 12, 3, 1},
    {12, 20, 1, 1},  {5, 4, 0, 1},       {7, 7, 7, 1e300}, {7, 7, 7, 1e-280},
    {70, 50, 50, 1}, {50, 70, 4, 1e300}, {24, 24, 24, 1},
};

static vc_tensor *matrix_of_kind(vc_ctx *c, int i) {
  vc_tensor *left = random_tensor(c, VC_F64, VC_INTS(kinds[i].rows, kinds[i].rank), 1);
  vc_tensor *right = random_tensor(c, VC_F64, VC_INTS(kinds[i].rank, kinds[i].columns), 2);
  return vc_mul_scalar(c, vc_mm(c, left, right), vc_real(kinds[i].scale));
}

static void assert_orthonormal_columns(vc_ctx *c, vc_tensor *matrix) {
  int64_t count = vc_extent(matrix, 1);
  assert_close(c, vc_mm(c, vc_transpose(c, matrix, 0, 1), matrix), vc_eye(c, count, count, VC_F64),
               EPSILONS);
}

static void qr_rebuilds_its_matrix_at_any_rank_and_scale(void **state) {
  vc_ctx *c = *state;
  for (int i = 0; i < VC_LENGTH(kinds); i++) {
    vc_tensor *a = matrix_of_kind(c, i);
    vc_qr_factors factors = vc_qr(c, a, "complete");
    assert_orthonormal_columns(c, factors.q);
    assert_close(c, vc_mm(c, factors.q, vc_triu(c, factors.r, 0)), a, EPSILONS);
  }
}

static void svd_rebuilds_its_matrix_at_any_rank_and_scale(void **state) {
  vc_ctx *c = *state;
  for (int i = 0; i < VC_LENGTH(kinds); i++) {
    vc_tensor *a = matrix_of_kind(c, i);
    vc_svd_factors thin = vc_svd(c, a, false);
    assert_close(c, vc_mm(c, vc_mul(c, thin.u, thin.s), thin.vh), a, EPSILONS);
    assert_close(c, thin.s, vc_sort_values(c, vc_abs(c, thin.s), 0, true), 0);
    vc_svd_factors full = vc_svd(c, a, true);
    assert_orthonormal_columns(c, full.u);
    assert_orthonormal_columns(c, full.vh);
  }
}

/* [[0, A], [A^T, 0]] has a zero diagonal, values of both signs, and often many that are 0. */
static void eigh_rebuilds_its_matrix_at_any_rank_and_scale(void **state) {
  vc_ctx *c = *state;
  for (int i = 0; i < VC_LENGTH(kinds); i++) {
    vc_tensor *upper = vc_pad(c, matrix_of_kind(c, i),
                              VC_INTS(kinds[i].rows, 0, 0, kinds[i].columns), "constant", 0);
    vc_eigenpairs pairs = vc_eigh(c, upper, "U");
    vc_tensor *vectors = pairs.eigenvectors;
    assert_orthonormal_columns(c, vectors);
    assert_close(c, vc_einsum(c, "ik,k,jk", VC_TENSORS(vectors, pairs.eigenvalues, vectors)),
                 vc_add(c, upper, vc_transpose(c, upper, 0, 1)), EPSILONS);
  }
}

/* Its neighbours need more sweeps than it does, and its vectors are not unique. */
static void a_matrix_is_factored_alike_alone_and_in_a_batch(void **state) {
  vc_ctx *c = *state;
  vc_tensor *repeating =
      vc_add(c, vc_eye(c, 6, 6, VC_F64), vc_full(c, VC_INTS(6, 6), vc_int(1), VC_F64));
  vc_tensor *batch =
      vc_select_scatter(c, random_tensor(c, VC_F64, VC_INTS(11, 6, 6), 1), repeating, 0, 9);
  assert_close(c, vc_select(c, vc_eigh(c, batch, "L").eigenvectors, 0, 9),
               vc_eigh(c, repeating, "L").eigenvectors, 0);
  assert_close(c, vc_select(c, vc_svd(c, batch, true).u, 0, 9), vc_svd(c, repeating, true).u, 0);
  assert_close(c, vc_select(c, vc_qr(c, batch, "reduced").q, 0, 9),
               vc_qr(c, repeating, "reduced").q, 0);
}

static void a_determinant_does_not_overflow_on_the_way(void **state) {
  vc_ctx *c = *state;
  vc_tensor *diagonal =
      tensor_of(c, VC_F64, VC_INTS(4), VALUES(0x1p900, -0x1p900, 0x1p-900, 0x1p-899));
  assert_true(vc_item(c, vc_det(c, vc_diag_embed(c, diagonal, 0, 0, 1))) == -2);
}

static void threads_change_no_determinant(void **state) {
  vc_ctx *c = *state;
  vc_tensor *a = random_tensor(c, VC_F32, VC_INTS(301, 5, 5), 1);
  vc_set_threads(c, 1);
  vc_tensor *alone = vc_det(c, a);
  vc_set_threads(c, 3);
  assert_close(c, vc_det(c, a), alone, 0);
}

static void a_singular_matrix_has_a_determinant(void **state) {
  vc_ctx *c = *state;
  vc_tensor *a = tensor_of(c, VC_F32, VC_INTS(2, 2), VALUES(1, 2, 2, 4));
  vc_signed_logarithm det = vc_slogdet(c, a);
  assert_true(vc_item(c, vc_det(c, a)) == 0);
  assert_true(vc_item(c, det.sign) == 0);
  assert_true(vc_item(c, det.logabsdet) == -INFINITY);
}

static void determinants_keep_their_range_alone_and_in_a_batch(void **state) {
  vc_ctx *c = *state;
  const struct {
    double matrix[4];
    double det;
  } cases[] = {
      {{0x1p100, 0x1p100, 0x1p-100, 0x1p-98}, 3}, /* the multiple of a row is below f32's range */
      {{0x1p-100, 0x1p127, -0x1p-100, 0x1p127}, 0x1p28}, /* a pivot is above it */
      {{0, 1, 0, 2}, 0},
      {{3, 7, 3, 7}, 0},
      {{0, 1, NAN, 2}, NAN},
      {{0, NAN, 0, 2}, NAN},
  };
  for (vc_isa isa = VC_ISA_BASELINE; isa <= VC_ISA_AVX512 && vc_set_isa(c, isa); isa++)
    for (int i = 0; i < VC_LENGTH(cases); i++) {
      vc_tensor *a = vc_from_values(c, VC_F64, VC_INTS(2, 2), cases[i].matrix);
      vc_tensor *batch = vc_expand(c, vc_to(c, a, VC_F32), VC_INTS(3, 2, 2));
      vc_tensor *expected = vc_full(c, VC_INTS(3), vc_real(cases[i].det), VC_F32);
      assert_close(c, vc_det(c, batch), expected, 0);
      assert_close(c, vc_det(c, vc_select(c, batch, 0, 0)), vc_select(c, expected, 0, 0), 0);
    }
}

static void invert(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = vc_inv(c, in[0]);
}

static void solve(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = vc_solve(c, in[0], vc_arange(c, 2, VC_F32));
}

static void determinant(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = vc_det(c, in[0]);
}

static void determinant_gradient(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  vc_grad(c, (vc_function){determinant, 1, 1, NULL}, in, VC_NO_INTS, NULL, out);
}

static void singular_values(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  out[0] = vc_svd(c, in[0], false).s;
}

static void the_lane_of_a_bad_matrix_is_named(void **state) {
  vc_ctx *c = *state;
  vc_tensor *lanes =
      tensor_of(c, VC_F32, VC_INTS(3, 2, 2), VALUES(1, 0, 0, 1, 1, 2, 2, 4, 1, 0, 0, NAN));
  vc_tensor *out;
  vc_function inverting[] = {
      {invert, 1, 1, NULL}, {solve, 1, 1, NULL}, {determinant_gradient, 1, 1, NULL}};
  for (int i = 0; i < VC_LENGTH(inverting); i++) {
    vc_vmap(c, inverting[i], (vc_vmap_options){0}, &lanes, &out);
    vc_error error = vc_take_error(c);
    assert_int_equal(error.kind, VC_ERROR_DATA);
    assert_contains(error.message, "A is singular");
    assert_contains(error.message, "in lane 1");
  }
  vc_vmap(c, (vc_function){singular_values, 1, 1, NULL}, (vc_vmap_options){0}, &lanes, &out);
  assert_error(c, VC_ERROR_DATA, "in lane 2");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      context_test(qr_rebuilds_its_matrix_at_any_rank_and_scale),
      context_test(svd_rebuilds_its_matrix_at_any_rank_and_scale),
      context_test(eigh_rebuilds_its_matrix_at_any_rank_and_scale),
      context_test(a_matrix_is_factored_alike_alone_and_in_a_batch),
      context_test(a_determinant_does_not_overflow_on_the_way),
      context_test(threads_change_no_determinant),
      context_test(a_singular_matrix_has_a_determinant),
      context_test(determinants_keep_their_range_alone_and_in_a_batch),
      context_test(the_lane_of_a_bad_matrix_is_named),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
