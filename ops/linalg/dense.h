/* Kernels that work on copies of their matrices, in double precision: one, or a vector of them. */
#ifndef VC_OPS_LINALG_DENSE_H
#define VC_OPS_LINALG_DENSE_H

#include <vmapcheck/op.h>

#include "ops/kernels/orthogonal.h"
#include "ops/openblas.h"

enum { VC_DENSE_RESULTS = 3 };

/* Its matrices are column-major. */
typedef struct {
  const vc_call *call;
  vc_dense a; /* of the first argument; it may be overwritten */
  /* A vector is a row, a number is 1 by 1, and an empty result is 0 by 0. */
  vc_dense results[VC_DENSE_RESULTS];
  double *spare; /* room for a row of `a`, or for what vc_lapack_spare says */
  /* At most one of these is set. With `lanes`, it stands for as many problems as their width. */
  const vc_orthogonal_kernels *lanes;
  const vc_openblas *lapack;
} vc_dense_problem;

/* An op's vc_op.data. */
typedef struct {
  /* Fills the results, or gives false if it does not converge. */
  bool (*solve)(const vc_dense_problem *problem);
  /* Optional. Makes one matrix ready, or gives false if it has a value that must be finite. */
  bool (*admit)(const vc_call *call, vc_dense a);
  /* If not 0, `solve` takes lanes up to the elements of a square of this order, and LAPACK beyond.
   * The count of matrices has no say, so that a batch and a loop choose the same signs. */
  int64_t lanes_order;
} vc_dense_method;

vc_kernel_fn vc_dense_kernel;

/* lapack.c: these take a problem that has `lapack`. */

/* In doubles. It may be more than LAPACK can count. */
int64_t vc_lapack_spare(int64_t rows, int64_t columns);
bool vc_lapack_qr(const vc_dense_problem *problem);
bool vc_lapack_eigh(const vc_dense_problem *problem);
bool vc_lapack_svd(const vc_dense_problem *problem);

#endif
