/* Finding OpenBLAS's functions.
 *
 * It is loaded when first needed, and then stays. Only large matrices need it, and binding its
 * twelve thousand symbols would be most of the time that a short command takes. */
#ifndef VC_OPS_OPENBLAS_H
#define VC_OPS_OPENBLAS_H

#include <cblas.h>
#include <f77blas.h>
#include <stdbool.h>

// clang-format off
#define VC_OPENBLAS_FUNCTIONS(X)                                                \
  X(openblas_get_corename) X(openblas_get_parallel) X(openblas_get_num_threads) \
  X(cblas_sgemm) X(cblas_sasum) X(cblas_strsm) X(sgetrf_) X(sgetrs_) X(spotrf_) \
  X(cblas_dgemm) X(cblas_dasum) X(cblas_dtrsm) X(dgetrf_) X(dgetrs_) X(dpotrf_)
// clang-format on

typedef struct {
#define VC_FIELD(name) __typeof__(name) *(name);
  VC_OPENBLAS_FUNCTIONS(VC_FIELD)
#undef VC_FIELD
} vc_openblas;

/* Takes a few microseconds after the first call. False if the library or a function is missing. */
bool vc_find_openblas(vc_openblas *blas);

#endif
