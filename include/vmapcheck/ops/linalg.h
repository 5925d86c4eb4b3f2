/* Linear algebra. Operands are of one dtype. Matrices lie on the last two axes, and the axes before
 * those broadcast. */
#ifndef VMAPCHECK_OPS_LINALG_H
#define VMAPCHECK_OPS_LINALG_H

#include "../tensor.h"

VC_API vc_tensor *vc_dot(vc_ctx *c, vc_tensor *self, vc_tensor *other);
/* A vector is a row on the left and a column on the right. Integers wrap around. */
VC_API vc_tensor *vc_matmul(vc_ctx *c, vc_tensor *self, vc_tensor *other);
/* vc_matmul for ranks of 2 and 1, 2 and 2, and 3 and 3, without broadcasting. */
VC_API vc_tensor *vc_mv(vc_ctx *c, vc_tensor *self, vc_tensor *vec);
VC_API vc_tensor *vc_mm(vc_ctx *c, vc_tensor *self, vc_tensor *mat2);
VC_API vc_tensor *vc_bmm(vc_ctx *c, vc_tensor *self, vc_tensor *mat2);
/* beta * self + alpha * mat1 @ mat2. A term whose factor is 0 passes no NaN on. */
VC_API vc_tensor *vc_addmm(vc_ctx *c, vc_tensor *self, vc_tensor *mat1, vc_tensor *mat2,
                           vc_scalar beta, vc_scalar alpha);
/* This one promotes its dtypes. */
VC_API vc_tensor *vc_outer(vc_ctx *c, vc_tensor *self, vc_tensor *vec2);
VC_API vc_tensor *vc_cross(vc_ctx *c, vc_tensor *self, vc_tensor *other, int64_t dim);
/* The op `trace`. vc_trace records a program. */
VC_API vc_tensor *vc_matrix_trace(vc_ctx *c, vc_tensor *self);
/* `equation` is as in "bij,bjk->bik". The operands are contracted from left to right. */
VC_API vc_tensor *vc_einsum(vc_ctx *c, const char *equation, vc_tensors tensors);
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

/* A singular matrix is a VC_ERROR_DATA, as in vc_solve. */
VC_API vc_tensor *vc_inv(vc_ctx *c, vc_tensor *a);

typedef struct {
  vc_tensor *sign;
  vc_tensor *logabsdet;
} vc_signed_logarithm;

/* These take a singular matrix, but their derivatives go through vc_inv. */
VC_API vc_tensor *vc_det(vc_ctx *c, vc_tensor *a);
VC_API vc_signed_logarithm vc_slogdet(vc_ctx *c, vc_tensor *a);

typedef struct {
  vc_tensor *q;
  vc_tensor *r;
} vc_qr_factors;

typedef struct {
  vc_tensor *eigenvalues;  /* rising */
  vc_tensor *eigenvectors; /* as columns */
} vc_eigenpairs;

typedef struct {
  vc_tensor *u;
  vc_tensor *s; /* falling */
  vc_tensor *vh;
} vc_svd_factors;

/* These three have no derivative. `mode` is "reduced", "complete", or "r" for an empty Q. */
VC_API vc_qr_factors vc_qr(vc_ctx *c, vc_tensor *a, const char *mode);
/* For these two, a value that is not finite is a VC_ERROR_DATA, and the signs of the vectors are
 * unspecified. `uplo` is "L" or "U": the triangle that stands for the symmetric matrix. */
VC_API vc_eigenpairs vc_eigh(vc_ctx *c, vc_tensor *self, const char *uplo);
VC_API vc_svd_factors vc_svd(vc_ctx *c, vc_tensor *a, bool full_matrices);

#endif
