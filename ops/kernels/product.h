/* Matrix products. */
#ifndef VC_OPS_KERNELS_PRODUCT_H
#define VC_OPS_KERNELS_PRODUCT_H

#include "ops/isa.h"
#include "ops/kernels/matrices.h"

/* No extent is 0, and the elements of each row of `out` are adjacent. */
typedef void vc_product_fn(const vc_matrix_run *run);

/* Sets each of `count` adjacent results from a row of a and one of b, which hold `depth` adjacent
 * elements. The steps from row to row are in elements. */
typedef void vc_dots_fn(void *out, int64_t count, const void *a, int64_t a_step, const void *b,
                        int64_t b_step, int64_t depth);

typedef struct {
  /* The best kernel for a run. It also takes some of the run's matrices, or some rows or columns of
   * one, and gives the same bits for it. */
  vc_product_fn *(*choose[VC_RUNTIME_DTYPE_COUNT])(const vc_matrix_run *run);
  /* For floats: the sums of a * b, and of (a - b)^2. */
  vc_dots_fn *dots[VC_RUNTIME_DTYPE_COUNT];
  vc_dots_fn *squared_distances[VC_RUNTIME_DTYPE_COUNT];
} vc_product_kernels;

VC_DECLARE_KERNELS(vc_product_kernels, vc_products);

#endif
