#include "ops/blas.h"

#include <cblas.h>

const char *vc_blas_kernel(void) { return openblas_get_corename(); }

const char *vc_blas_threading(void) {
  int threading = openblas_get_parallel();
  return threading == OPENBLAS_OPENMP   ? "OpenMP"
         : threading == OPENBLAS_THREAD ? "pthreads"
                                        : "sequential";
}
