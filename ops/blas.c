#include "ops/blas.h"

#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <sys/mman.h>

#include "base/array.h"
#include "base/common.h"
#include "ops/openblas.h"

/* OpenBLAS maps buffers as it loads and as it runs, and where `ulimit -v` refuses one it tries for
 * ever. Each of its threads and each of ours may take one. */
static bool find_with_room(int threads, vc_openblas *blas) {
  enum { BUFFER_BYTES = 128 << 20 };
  int64_t most = vc_larger(threads, vc_larger(omp_get_num_procs(), omp_get_max_threads()));
  size_t bytes = (size_t)(2 * most + 1) * BUFFER_BYTES;
  void *room = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return room != MAP_FAILED && munmap(room, bytes) == 0 && vc_find_openblas(blas);
}

const char *vc_blas_kernel(void) {
  vc_openblas blas;
  return find_with_room(1, &blas) ? blas.openblas_get_corename() : "none";
}

const char *vc_blas_threading(void) {
  vc_openblas blas;
  if (!find_with_room(1, &blas))
    return "unavailable";
  int threading = blas.openblas_get_parallel();
  return threading == OPENBLAS_OPENMP   ? "OpenMP"
         : threading == OPENBLAS_THREAD ? "pthreads"
                                        : "sequential";
}

/* The OpenMP build follows the calling thread's limit. The pthreads build has only a limit for the
 * whole process, which is not a library's to change. */
static bool find_for(int threads, vc_openblas *blas) {
  return find_with_room(threads, blas) && (blas->openblas_get_parallel() != OPENBLAS_THREAD ||
                                           blas->openblas_get_num_threads() <= threads);
}

/* OpenBLAS has one count of threads and one set of buffers for the whole process. A call with
 * another count above 1 changes both under any call that is running, so such calls take turns. */
/* NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables) */
static pthread_mutex_t threaded_call = PTHREAD_MUTEX_INITIALIZER;

/* Every call that computes goes between these. This returns the limit that it replaced. */
static int limit_threads(int threads) {
  if (threads > 1)
    pthread_mutex_lock(&threaded_call);
  int earlier = omp_get_max_threads();
  omp_set_num_threads(threads);
  return earlier;
}

static void lift_limit(int threads, int earlier) {
  omp_set_num_threads(earlier);
  if (threads > 1)
    pthread_mutex_unlock(&threaded_call);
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
         leading_stride(run->out, run->columns) && find_for(threads, &blas);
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
  int earlier = limit_threads(threads);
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
  lift_limit(threads, earlier);
}

/* For a dense matrix. Magnitudes whose sum overflows count as not finite. */
static bool is_fit_for_lapack(const vc_openblas *blas, const vc_array *matrix) {
  int64_t length = matrix->shape[0];
  if (!fits(length) || !fits(matrix->shape[1]))
    return false;
  bool is_finite = true;
  int earlier = limit_threads(1);
  for (int64_t i = 0; is_finite && i < matrix->shape[1]; i++) {
    const void *line = vc_array_offset(matrix, i * length);
    is_finite = isfinite(matrix->dtype == VC_F32 ? blas->cblas_sasum((blasint)length, line, 1)
                                                 : blas->cblas_dasum((blasint)length, line, 1));
  }
  lift_limit(1, earlier);
  return is_finite;
}

/* LAPACK is column-major, so to it each `a` below is the transpose. */

vc_lapack_result vc_lapack_solve(const vc_array *a, const vc_array *b, int64_t *pivots,
                                 int threads) {
  vc_openblas blas;
  if (!find_for(threads, &blas) || !is_fit_for_lapack(&blas, a) || !is_fit_for_lapack(&blas, b))
    return VC_LAPACK_DECLINED;
  blasint order = (blasint)b->shape[0];
  blasint columns = (blasint)b->shape[1];
  blasint *swaps = (blasint *)pivots;
  blasint status = 0;
  char transpose = 'T';
  int earlier = limit_threads(threads);
  if (a->dtype == VC_F32)
    blas.sgetrf_(&order, &order, a->data, &order, swaps, &status);
  else
    blas.dgetrf_(&order, &order, a->data, &order, swaps, &status);
  if (status == 0 && a->dtype == VC_F32)
    blas.sgetrs_(&transpose, &order, &columns, a->data, &order, swaps, b->data, &order, &status);
  else if (status == 0)
    blas.dgetrs_(&transpose, &order, &columns, a->data, &order, swaps, b->data, &order, &status);
  lift_limit(threads, earlier);
  if (status != 0)
    return VC_LAPACK_BAD_PIVOT;
  return is_fit_for_lapack(&blas, b) ? VC_LAPACK_DONE : VC_LAPACK_DECLINED;
}

vc_lapack_result vc_lapack_solve_triangle(const vc_array *a, vc_matrix_part part, const vc_array *b,
                                          int threads) {
  vc_openblas blas;
  if (!find_for(threads, &blas) || !is_fit_for_lapack(&blas, a) || !is_fit_for_lapack(&blas, b))
    return VC_LAPACK_DECLINED;
  blasint order = (blasint)b->shape[0];
  blasint columns = (blasint)b->shape[1];
  enum CBLAS_UPLO triangle = part.kind == VC_UPPER_TRIANGLE ? CblasLower : CblasUpper;
  enum CBLAS_DIAG diagonal = part.has_unit_diagonal ? CblasUnit : CblasNonUnit;
  int earlier = limit_threads(threads);
  if (a->dtype == VC_F32)
    blas.cblas_strsm(CblasColMajor, CblasLeft, triangle, CblasTrans, diagonal, order, columns, 1,
                     a->data, order, b->data, order);
  else
    blas.cblas_dtrsm(CblasColMajor, CblasLeft, triangle, CblasTrans, diagonal, order, columns, 1,
                     a->data, order, b->data, order);
  lift_limit(threads, earlier);
  return is_fit_for_lapack(&blas, b) ? VC_LAPACK_DONE : VC_LAPACK_DECLINED;
}

vc_lapack_result vc_lapack_cholesky(const vc_array *a, int threads) {
  vc_openblas blas;
  if (!find_for(threads, &blas) || !is_fit_for_lapack(&blas, a))
    return VC_LAPACK_DECLINED;
  blasint order = (blasint)a->shape[0];
  blasint status = 0;
  char triangle = 'U';
  int earlier = limit_threads(threads);
  if (a->dtype == VC_F32)
    blas.spotrf_(&triangle, &order, a->data, &order, &status);
  else
    blas.dpotrf_(&triangle, &order, a->data, &order, &status);
  lift_limit(threads, earlier);
  if (status != 0)
    return VC_LAPACK_BAD_PIVOT;
  return is_fit_for_lapack(&blas, a) ? VC_LAPACK_DONE : VC_LAPACK_DECLINED;
}
