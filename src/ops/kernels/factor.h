/* Factorisations of small matrices, with a matrix in each place of a vector. */
#ifndef VC_OPS_KERNELS_FACTOR_H
#define VC_OPS_KERNELS_FACTOR_H

#include "ops/isa.h"
#include "ops/kernels/matrices.h"

typedef enum {
  VC_FACTOR_SOLVE,    /* a @ out = b, with partial pivoting */
  VC_FACTOR_CHOLESKY, /* out @ out^T = a, with out lower triangular */
  VC_FACTOR_KIND_COUNT,
} vc_factor_kind;

enum {
  VC_MOST_LANES = 16,     /* in any vector */
  VC_SOLVED_COLUMNS = 16, /* at a time */
};

/* A vector for each element of a matrix, of its pivots and of the columns being solved for. */
static inline int64_t vc_factor_work_bytes(int64_t order) {
  return order * (order + 1 + VC_SOLVED_COLUMNS) * VC_MOST_LANES * (int64_t)sizeof(float);
}

/* Returns how many matrices come before the first that has a bad pivot. */
typedef int64_t vc_factor_fn(const vc_matrix_run *run, void *work);

typedef struct {
  vc_factor_fn *across_lanes[VC_FACTOR_KIND_COUNT][VC_RUNTIME_DTYPE_COUNT];
} vc_factor_kernels;

VC_DECLARE_KERNELS(vc_factor_kernels, vc_factors);

#endif
