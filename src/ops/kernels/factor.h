/* Factorisations of small matrices: if there are many, with a matrix in each lane of a vector. */
#ifndef VC_OPS_KERNELS_FACTOR_H
#define VC_OPS_KERNELS_FACTOR_H

#include "ops/isa.h"
#include "ops/kernels/matrices.h"

typedef enum {
  VC_FACTOR_SOLVE,    /* a @ out = b, with partial pivoting unless `a` is a triangle */
  VC_FACTOR_CHOLESKY, /* out @ out^T = a, with out lower triangular */
  VC_FACTOR_KIND_COUNT,
} vc_factor_kind;

enum {
  VC_MOST_LANES = 16,     /* in any vector */
  VC_SOLVED_COLUMNS = 16, /* at a time */
};

/* A vector for each element of a matrix, of its pivots and of the columns being solved for, and
 * then the vectors that hold the rows of one matrix. */
static inline int64_t vc_factor_work_bytes(int64_t order) {
  int64_t vectors = order * (order + 1 + VC_SOLVED_COLUMNS) + order * (order / 8 + 1);
  return vectors * VC_MOST_LANES * (int64_t)sizeof(float);
}

/* Returns how many matrices come before the first that has a bad pivot. */
typedef int64_t vc_factor_fn(const vc_matrix_run *run, void *work);

typedef struct {
  vc_factor_fn *small[VC_FACTOR_KIND_COUNT][VC_RUNTIME_DTYPE_COUNT];
} vc_factor_kernels;

VC_DECLARE_KERNELS(vc_factor_kernels, vc_factors);

#endif
