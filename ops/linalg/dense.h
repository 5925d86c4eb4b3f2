/* Kernels that work on one matrix at a time, on a copy in double precision. */
#ifndef VC_OPS_LINALG_DENSE_H
#define VC_OPS_LINALG_DENSE_H

#include <vmapcheck/op.h>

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

void vc_dense_set_identity(vc_dense matrix);
void vc_dense_swap_columns(vc_dense matrix, int64_t one, int64_t another);
/* Of two columns, from `first_row` down. The wider type keeps squares from overflowing. */
long double vc_dense_dot(vc_dense matrix, int64_t one, int64_t another, int64_t first_row);

enum { VC_DENSE_RESULTS = 3 };

typedef struct {
  const vc_call *call;
  vc_dense a; /* of the first argument; it may be overwritten */
  /* A vector is a row, a number is 1 by 1, and an empty result is 0 by 0. */
  vc_dense results[VC_DENSE_RESULTS];
  double *spare; /* room for a row of `a` */
} vc_dense_problem;

/* An op's vc_op.data. `solve` fills the results, or gives false if it needs values that are finite
 * and `a` has others. */
typedef struct {
  bool (*solve)(const vc_dense_problem *problem);
} vc_dense_method;

vc_kernel_fn vc_dense_kernel;

#endif
