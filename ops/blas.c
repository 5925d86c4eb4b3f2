#include "ops/blas.h"

#include <math.h>

#include "base/array.h"
#include "base/common.h"
#include "ops/openblas.h"

const char *vc_blas_kernel(void) {
  vc_openblas blas;
  return vc_find_openblas_with_room(1, &blas) ? blas.openblas_get_corename() : "none";
}

const char *vc_blas_threading(void) {
  vc_openblas blas;
  if (!vc_find_openblas_with_room(1, &blas))
    return "unavailable";
  int threading = blas.openblas_get_parallel();
  return threading == OPENBLAS_OPENMP   ? "OpenMP"
         : threading == OPENBLAS_THREAD ? "pthreads"
                                        : "sequential";
}

static bool fits(int64_t extent) { return extent >= 1 && extent <= INT_MAX; }

/* An operand as BLAS takes it. `leading` is 0 where its strides are beyond BLAS. */
typedef struct {
  enum CBLAS_TRANSPOSE transpose;
  blasint leading;
} blas_layout;

static blasint leading_stride(vc_matrices matrices, int64_t columns) {
  bool rows_are_apart = matrices.row_stride >= columns && fits(matrices.row_stride);
  return matrices.column_stride == 1 && rows_are_apart ? (blasint)matrices.row_stride : 0;
}

static blas_layout layout_of(vc_matrices matrices, int64_t rows, int64_t columns) {
  blasint leading = leading_stride(matrices, columns);
  if (leading)
    return (blas_layout){CblasNoTrans, leading};
  return (blas_layout){CblasTrans, leading_stride(vc_matrices_transposed(matrices), rows)};
}

bool vc_blas_can_multiply(const vc_matrix_run *run, int threads) {
  vc_openblas blas;
  return vc_dtype_is_float(run->dtype) && fits(run->rows) && fits(run->columns) &&
         fits(run->depth) && layout_of(run->a, run->rows, run->depth).leading &&
         layout_of(run->b, run->depth, run->columns).leading &&
         leading_stride(run->out, run->columns) && vc_find_openblas_for(threads, &blas);
}

void vc_blas_multiply(const vc_matrix_run *run, int threads) {
  vc_openblas blas;
  vc_find_openblas(&blas);
  blas_layout a = layout_of(run->a, run->rows, run->depth);
  blas_layout b = layout_of(run->b, run->depth, run->columns);
  blasint rows = (blasint)run->rows;
  blasint columns = (blasint)run->columns;
  blasint depth = (blasint)run->depth;
  blasint out_leading = leading_stride(run->out, run->columns);
  int earlier = vc_limit_blas_threads(threads);
  for (int64_t i = 0; i < run->count; i++) {
    vc_matrix_run item = vc_matrix_run_item(run, i);
    if (run->dtype == VC_F32)
      blas.cblas_sgemm(CblasRowMajor, a.transpose, b.transpose, rows, columns, depth, 1,
                       item.a.data, a.leading, item.b.data, b.leading, 0, item.out.data,
                       out_leading);
    else
      blas.cblas_dgemm(CblasRowMajor, a.transpose, b.transpose, rows, columns, depth, 1,
                       item.a.data, a.leading, item.b.data, b.leading, 0, item.out.data,
                       out_leading);
  }
  vc_lift_blas_limit(threads, earlier);
}

/* For a dense matrix. Magnitudes whose sum overflows count as not finite. */
static bool is_fit_for_lapack(const vc_openblas *blas, const vc_array *matrix) {
  int64_t length = matrix->shape[0];
  if (!fits(length) || !fits(matrix->shape[1]))
    return false;
  bool is_finite = true;
  int earlier = vc_limit_blas_threads(1);
  for (int64_t i = 0; is_finite && i < matrix->shape[1]; i++) {
    const void *line = vc_array_offset(matrix, i * length);
    is_finite = isfinite(matrix->dtype == VC_F32 ? blas->cblas_sasum((blasint)length, line, 1)
                                                 : blas->cblas_dasum((blasint)length, line, 1));
  }
  vc_lift_blas_limit(1, earlier);
  return is_finite;
}

/* LAPACK is column-major, so to it each `a` below is the transpose. */

vc_lapack_result vc_lapack_solve(const vc_array *a, const vc_array *b, int64_t *pivots,
                                 int threads) {
  vc_openblas blas;
  if (!vc_find_openblas_for(threads, &blas) || !is_fit_for_lapack(&blas, a) ||
      !is_fit_for_lapack(&blas, b))
    return VC_LAPACK_DECLINED;
  blasint order = (blasint)b->shape[0];
  blasint columns = (blasint)b->shape[1];
  blasint *swaps = (blasint *)pivots;
  blasint status = 0;
  char transpose = 'T';
  int earlier = vc_limit_blas_threads(threads);
  if (a->dtype == VC_F32)
    blas.sgetrf_(&order, &order, a->data, &order, swaps, &status);
  else
    blas.dgetrf_(&order, &order, a->data, &order, swaps, &status);
  if (status == 0 && a->dtype == VC_F32)
    blas.sgetrs_(&transpose, &order, &columns, a->data, &order, swaps, b->data, &order, &status);
  else if (status == 0)
    blas.dgetrs_(&transpose, &order, &columns, a->data, &order, swaps, b->data, &order, &status);
  vc_lift_blas_limit(threads, earlier);
  if (status != 0)
    return VC_LAPACK_BAD_PIVOT;
  return is_fit_for_lapack(&blas, b) ? VC_LAPACK_DONE : VC_LAPACK_DECLINED;
}

vc_lapack_result vc_lapack_solve_triangle(const vc_array *a, vc_matrix_part part, const vc_array *b,
                                          int threads) {
  vc_openblas blas;
  if (!vc_find_openblas_for(threads, &blas) || !is_fit_for_lapack(&blas, a) ||
      !is_fit_for_lapack(&blas, b))
    return VC_LAPACK_DECLINED;
  blasint order = (blasint)b->shape[0];
  blasint columns = (blasint)b->shape[1];
  enum CBLAS_UPLO triangle = part.kind == VC_UPPER_TRIANGLE ? CblasLower : CblasUpper;
  enum CBLAS_DIAG diagonal = part.has_unit_diagonal ? CblasUnit : CblasNonUnit;
  int earlier = vc_limit_blas_threads(threads);
  if (a->dtype == VC_F32)
    blas.cblas_strsm(CblasColMajor, CblasLeft, triangle, CblasTrans, diagonal, order, columns, 1,
                     a->data, order, b->data, order);
  else
    blas.cblas_dtrsm(CblasColMajor, CblasLeft, triangle, CblasTrans, diagonal, order, columns, 1,
                     a->data, order, b->data, order);
  vc_lift_blas_limit(threads, earlier);
  return is_fit_for_lapack(&blas, b) ? VC_LAPACK_DONE : VC_LAPACK_DECLINED;
}

vc_lapack_result vc_lapack_cholesky(const vc_array *a, int threads) {
  vc_openblas blas;
  if (!vc_find_openblas_for(threads, &blas) || !is_fit_for_lapack(&blas, a))
    return VC_LAPACK_DECLINED;
  blasint order = (blasint)a->shape[0];
  blasint status = 0;
  char triangle = 'U';
  int earlier = vc_limit_blas_threads(threads);
  if (a->dtype == VC_F32)
    blas.spotrf_(&triangle, &order, a->data, &order, &status);
  else
    blas.dpotrf_(&triangle, &order, a->data, &order, &status);
  vc_lift_blas_limit(threads, earlier);
  if (status != 0)
    return VC_LAPACK_BAD_PIVOT;
  return is_fit_for_lapack(&blas, a) ? VC_LAPACK_DONE : VC_LAPACK_DECLINED;
}
