/* Factorisations of small matrices: if there are many, with a matrix in each lane of a vector. */
#ifndef VC_OPS_KERNELS_FACTOR_H
#define VC_OPS_KERNELS_FACTOR_H

#include "base/common.h"
#include "ops/isa.h"
#include "ops/kernels/matrices.h"

typedef enum {
  VC_FACTOR_SOLVE,           /* a @ out = b, with partial pivoting unless `a` is a triangle */
  VC_FACTOR_CHOLESKY,        /* out @ out^T = a, with out lower triangular */
  VC_FACTOR_DETERMINANT,     /* out = det a, where out is one number */
  VC_FACTOR_LOG_DETERMINANT, /* out = log |det a|, and b is set to the sign */
  VC_FACTOR_KIND_COUNT,
} vc_factor_kind;

enum {
  VC_MOST_LANES = 16,     /* in any vector */
  VC_SOLVED_COLUMNS = 16, /* at a time */
  VC_LANES_ORDER = 48,    /* the largest at which a matrix may take a lane */
};

/* The stride of a matrix's working copy: whole vectors, and an odd multiple of them so that a
 * column is spread over the sets of the cache. */
static inline int64_t vc_padded_order(int64_t order) {
  return (vc_divide_up(order, VC_MOST_LANES) | 1) * VC_MOST_LANES;
}

/* Two matrices, of vectors or else of doubles, with pivots and the columns being solved for. */
static inline int64_t vc_factor_work_bytes(int64_t order) {
  int64_t vector = VC_MOST_LANES * sizeof(float);
  int64_t row = vc_larger(order <= VC_LANES_ORDER ? order * vector : 0,
                          vc_padded_order(order) * (int64_t)sizeof(double));
  return order * (2 * row + (1 + VC_SOLVED_COLUMNS) * vector);
}

/* Returns how many matrices come before the first that has a bad pivot. */
typedef int64_t vc_factor_fn(const vc_matrix_run *run, void *work);

typedef struct {
  vc_factor_fn *small[VC_FACTOR_KIND_COUNT][VC_RUNTIME_DTYPE_COUNT];
} vc_factor_kernels;

VC_DECLARE_KERNELS(vc_factor_kernels, vc_factors);

#endif
