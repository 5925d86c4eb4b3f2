/* Running a batch of factorisations: choosing a method, sharing the work between threads, and
 * reporting the first matrix that has a bad pivot. */
#ifndef VC_OPS_LINALG_FACTORIZE_H
#define VC_OPS_LINALG_FACTORIZE_H

#include <vmapcheck/context.h>

#include "ops/blas.h"
#include "ops/kernels/factor.h"
#include "ops/linalg/batch.h"

/* Three ways to one result. `work` is room for as many doubles as a problem's `a`, `b` and one more
 * column hold. A method that has only our own kernel takes any order, but not the device VC_REF. */
typedef struct {
  vc_factor_kind kind; /* our own kernel, for small matrices */
  vc_lapack_result (*lapack)(const vc_matrix_run *run, double *work, int threads);
  bool (*plain)(const vc_matrix_run *run, double *work);
  const char *failure; /* what a bad pivot says of the argument */
} vc_factorization;

/* For whole matrices and triangles alike. */
extern const vc_factorization vc_solving;

void vc_factorize_batch(vc_ctx *c, const vc_matrix_batch *batch, const vc_factorization *method);

/* The first of some matrices, as an array. */
vc_array vc_first_matrix(vc_matrices matrices, vc_dtype dtype, int64_t rows, int64_t columns);

#endif
