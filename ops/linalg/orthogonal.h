/* Factorisations by reflections and rotations, which overwrite `a`. `spare` is room for a row. */
#ifndef VC_OPS_LINALG_ORTHOGONAL_H
#define VC_OPS_LINALG_ORTHOGONAL_H

#include "ops/linalg/dense.h"

/* Leaves R in the upper triangle of `a`, and fills as many columns of Q as `q` has. The signs are
 * LAPACK's. */
void vc_householder_qr(vc_dense a, vc_dense q, double *spare);

/* For these, `a` is finite and `values` is a row. */

/* `a` is symmetric. The values rise. */
void vc_jacobi_eigh(vc_dense a, vc_dense values, vc_dense vectors);
/* a = u diag(values) v^T, where `a` has no more columns than rows. The values fall. */
void vc_jacobi_svd(vc_dense a, vc_dense u, vc_dense values, vc_dense v, double *spare);

#endif
