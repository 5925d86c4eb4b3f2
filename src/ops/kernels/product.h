/* Matrix products. */
#ifndef VC_OPS_KERNELS_PRODUCT_H
#define VC_OPS_KERNELS_PRODUCT_H

#include "ops/isa.h"
#include "ops/kernels/matrices.h"

/* No extent is 0, and the elements of each row of `out` are adjacent. */
typedef void vc_product_fn(const vc_matrix_run *run);

typedef struct {
  /* The best kernel for a run. It also takes some of the run's matrices, or some rows or columns of
   * one, and gives the same bits for it. */
  vc_product_fn *(*choose[VC_RUNTIME_DTYPE_COUNT])(const vc_matrix_run *run);
} vc_product_kernels;

VC_DECLARE_KERNELS(vc_product_kernels, vc_products);

#endif
