/* OpenBLAS: products and factorisations of large f32 and f64 matrices.
 *
 * Each call uses at most `threads` threads. It declines, and leaves the work to the caller, if
 * OpenBLAS is missing, has no room for its buffers, cannot be held to that, or cannot express an
 * extent or a stride. */
#ifndef VC_OPS_BLAS_H
#define VC_OPS_BLAS_H

#include "ops/kernels/matrices.h"

/* The kernels that OpenBLAS chose for this processor, such as "SkylakeX". */
const char *vc_blas_kernel(void);
/* How it was built: "sequential", "pthreads" or "OpenMP"; or else "unavailable". */
const char *vc_blas_threading(void);

bool vc_blas_can_multiply(const vc_matrix_run *run, int threads);
/* Only for a run that it can. */
void vc_blas_multiply(const vc_matrix_run *run, int threads);

/* LAPACK skips some multiplications by zero, and takes NaN for a positive pivot. So these decline
 * values that are not finite too. After anything but VC_LAPACK_DONE the matrices hold rubbish. */
typedef enum { VC_LAPACK_DONE, VC_LAPACK_BAD_PIVOT, VC_LAPACK_DECLINED } vc_lapack_result;

/* `a` is dense and row-major, and `b` dense and column-major. `b` is replaced by the solution.
 * `pivots` is room for an integer for each row. */
vc_lapack_result vc_lapack_solve(const vc_array *a, const vc_array *b, int64_t *pivots,
                                 int threads);
/* The same for a triangle of `a`. It declines a zero on the diagonal. */
vc_lapack_result vc_lapack_solve_triangle(const vc_array *a, vc_matrix_part part, const vc_array *b,
                                          int threads);
/* Replaces the lower triangle of a dense row-major matrix by its Cholesky factor. */
vc_lapack_result vc_lapack_cholesky(const vc_array *a, int threads);

#endif
