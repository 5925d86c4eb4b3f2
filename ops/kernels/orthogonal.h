/* Factorisations by reflections and rotations, in double precision, with a matrix in each lane of a
 * vector. No matrix affects another. */
#ifndef VC_OPS_KERNELS_ORTHOGONAL_H
#define VC_OPS_KERNELS_ORTHOGONAL_H

#include <stdint.h>

#include "ops/isa.h"

/* A working copy. For these kernels each element is the first lane of a vector. */
typedef struct {
  double *data;
  int64_t rows;
  int64_t columns;
  int64_t row_stride;
  int64_t column_stride;
} vc_dense;

static inline double *vc_dense_at(vc_dense matrix, int64_t row, int64_t column) {
  return matrix.data + row * matrix.row_stride + column * matrix.column_stride;
}

static inline vc_dense vc_dense_transposed(vc_dense matrix) {
  return (vc_dense){matrix.data, matrix.columns, matrix.rows, matrix.column_stride,
                    matrix.row_stride};
}

/* Each overwrites `a`. `values` is a row, and `spare` is room for a row of `a`. */
typedef struct {
  int width; /* the matrices that it takes at once */
  /* It fills as many columns of Q as `q` has, and rows of R as `r` has. The signs are LAPACK's. */
  void (*qr)(vc_dense a, vc_dense q, vc_dense r, double *spare);
  /* `a` is finite and symmetric. The values rise. */
  void (*eigh)(vc_dense a, vc_dense values, vc_dense vectors);
  /* a = u diag(values) v^T, where `a` is finite and has no more columns than rows. They fall. */
  void (*svd)(vc_dense a, vc_dense u, vc_dense values, vc_dense v, double *spare);
} vc_orthogonal_kernels;

VC_DECLARE_KERNELS(vc_orthogonal_kernels, vc_orthogonal);

#endif
