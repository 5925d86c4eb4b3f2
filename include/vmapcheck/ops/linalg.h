/* Linear algebra. Operands are of one dtype. Matrices lie on the last two axes, and the axes before
 * those broadcast. */
#ifndef VMAPCHECK_OPS_LINALG_H
#define VMAPCHECK_OPS_LINALG_H

#include "../tensor.h"

VC_API vc_tensor *vc_dot(vc_ctx *c, vc_tensor *self, vc_tensor *other);
/* A vector is a row on the left and a column on the right. Integers wrap around. */
VC_API vc_tensor *vc_matmul(vc_ctx *c, vc_tensor *self, vc_tensor *other);
/* input @ weight^T + bias, where `bias` may be NULL. */
VC_API vc_tensor *vc_linear(vc_ctx *c, vc_tensor *input, vc_tensor *weight, vc_tensor *bias);

/* The x for which a @ x = b. `b` holds vectors if it has rank 1, or the shape of `a` without the
 * last axis; otherwise it holds matrices. A pivot of exactly zero is a VC_ERROR_DATA. */
VC_API vc_tensor *vc_solve(vc_ctx *c, vc_tensor *a, vc_tensor *b);
/* The x for which self @ x = b, or without `left` x @ self = b. `b` holds matrices. Only one
 * triangle of `self` counts, and with `unitriangular` its diagonal is taken to be ones. As in
 * PyTorch, a zero on the diagonal is no error, and gives infinities or NaN. */
VC_API vc_tensor *vc_solve_triangular(vc_ctx *c, vc_tensor *self, vc_tensor *b, bool upper,
                                      bool left, bool unitriangular);
/* The lower triangular L for which L @ L^T = self, or with `upper` its transpose. Only that
 * triangle of `self` counts. A matrix that is not positive definite is a VC_ERROR_DATA. The
 * derivative is for symmetric changes: it takes the symmetric part of a tangent. */
VC_API vc_tensor *vc_cholesky(vc_ctx *c, vc_tensor *self, bool upper);

#endif
