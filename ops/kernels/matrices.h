/* Runs of matrices: what the kernels of linear algebra work on. */
#ifndef VC_OPS_KERNELS_MATRICES_H
#define VC_OPS_KERNELS_MATRICES_H

#include "base/dtype.h"

/* Evenly spaced matrices. All three distances are in elements, and may be zero or negative. */
typedef struct {
  void *data;
  int64_t step; /* from one matrix to the next */
  int64_t row_stride;
  int64_t column_stride;
} vc_matrices;

/* The part of a square matrix that counts. What lies in the rest makes no difference. */
typedef struct {
  enum { VC_WHOLE_MATRIX, VC_LOWER_TRIANGLE, VC_UPPER_TRIANGLE } kind;
  bool has_unit_diagonal; /* a triangle's diagonal is taken to be ones */
} vc_matrix_part;

/* `count` problems, in each of which `a` is rows by depth, `b` depth by columns and `out` rows by
 * columns. */
typedef struct {
  vc_dtype dtype;
  int64_t count;
  int64_t rows;
  int64_t columns;
  int64_t depth;
  vc_matrices a;
  vc_matrices b;
  vc_matrices out;
  vc_matrix_part part; /* of `a`, in a system of equations */
} vc_matrix_run;

static inline int64_t vc_matrix_offset(vc_matrices matrices, int64_t matrix, int64_t row,
                                       int64_t column) {
  return matrix * matrices.step + row * matrices.row_stride + column * matrices.column_stride;
}

static inline void *vc_matrix_at(vc_matrices matrices, vc_dtype dtype, int64_t matrix, int64_t row,
                                 int64_t column) {
  return (char *)matrices.data +
         vc_matrix_offset(matrices, matrix, row, column) * vc_dtype_table[dtype].size;
}

static inline vc_matrices vc_matrices_transposed(vc_matrices matrices) {
  return (vc_matrices){matrices.data, matrices.step, matrices.column_stride, matrices.row_stride};
}

/* One problem of a run. */
static inline vc_matrix_run vc_matrix_run_item(const vc_matrix_run *run, int64_t index) {
  vc_matrix_run item = *run;
  item.count = 1;
  item.a.data = vc_matrix_at(run->a, run->dtype, index, 0, 0);
  item.b.data = vc_matrix_at(run->b, run->dtype, index, 0, 0);
  item.out.data = vc_matrix_at(run->out, run->dtype, index, 0, 0);
  return item;
}

#endif
