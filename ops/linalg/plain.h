/* Scalar loops, in double precision, for the first problem of a run. They are the device VC_REF,
 * and stand in for LAPACK where that declines. */
#ifndef VC_OPS_LINALG_PLAIN_H
#define VC_OPS_LINALG_PLAIN_H

#include "ops/kernels/matrices.h"

void vc_plain_multiply(const vc_matrix_run *run);

/* These give false at a bad pivot. `work` is room for as many values as `a` and `b` hold. */
bool vc_plain_solve(const vc_matrix_run *run, double *work);
bool vc_plain_cholesky(const vc_matrix_run *run, double *work);

#endif
