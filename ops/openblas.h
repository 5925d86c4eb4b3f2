/* Finding OpenBLAS's functions, and holding them to a number of threads.
 *
 * It is loaded when first needed, and then stays. Only large matrices need it, and binding its
 * twelve thousand symbols would be most of the time that a short command takes. */
#ifndef VC_OPS_OPENBLAS_H
#define VC_OPS_OPENBLAS_H

#include <cblas.h>
#include <f77blas.h>
#include <stdbool.h>
#include <stddef.h>

/* Its headers lack these of LAPACK's. Fortran takes the length of each text after all else. */
void dgeqrf_(blasint *m, blasint *n, double *a, blasint *lda, double *tau, double *work,
             blasint *lwork, blasint *info);
void dorgqr_(blasint *m, blasint *n, blasint *k, double *a, blasint *lda, double *tau, double *work,
             blasint *lwork, blasint *info);
void dsyevd_(const char *jobz, const char *uplo, blasint *n, double *a, blasint *lda, double *w,
             double *work, blasint *lwork, blasint *iwork, blasint *liwork, blasint *info,
             size_t jobz_length, size_t uplo_length);
void dgesdd_(const char *jobz, blasint *m, blasint *n, double *a, blasint *lda, double *s,
             double *u, blasint *ldu, double *vt, blasint *ldvt, double *work, blasint *lwork,
             blasint *iwork, blasint *info, size_t jobz_length);

// clang-format off
#define VC_OPENBLAS_FUNCTIONS(X)                                                \
  X(openblas_get_corename) X(openblas_get_parallel) X(openblas_get_num_threads) \
  X(cblas_sgemm) X(cblas_sasum) X(cblas_strsm) X(sgetrf_) X(sgetrs_) X(spotrf_) \
  X(cblas_dgemm) X(cblas_dasum) X(cblas_dtrsm) X(dgetrf_) X(dgetrs_) X(dpotrf_) \
  X(dgeqrf_) X(dorgqr_) X(dsyevd_) X(dgesdd_)
// clang-format on

typedef struct {
#define VC_FIELD(name) __typeof__(name) *(name);
  VC_OPENBLAS_FUNCTIONS(VC_FIELD)
#undef VC_FIELD
} vc_openblas;

/* Takes a few microseconds after the first call. False if the library or a function is missing. */
bool vc_find_openblas(vc_openblas *blas);
/* The same, but false if there is no room for the buffers of so many threads. */
bool vc_find_openblas_with_room(int threads, vc_openblas *blas);
/* The same, but false too if it cannot be held to so many. */
bool vc_find_openblas_for(int threads, vc_openblas *blas);

/* Every call that computes goes between these. The first returns the limit that it replaced. */
int vc_limit_blas_threads(int threads);
void vc_lift_blas_limit(int threads, int earlier);

#endif
