/* Products of floats, a tile of the result at a time in registers. Other kernels build on these. */
#ifndef VC_OPS_KERNELS_PRODUCT_TILES_H
#define VC_OPS_KERNELS_PRODUCT_TILES_H

#include "ops/kernels/matrices.h"
#include "ops/kernels/simd.h"

#define vc_multiply_tiles_f32 VC_THIS_ISA(vc_multiply_tiles_f32)
#define vc_multiply_tiles_f64 VC_THIS_ISA(vc_multiply_tiles_f64)

/* Sets out to a @ b, or adds that to it. No extent is 0, and the elements of each row of `out` are
 * adjacent. */
void vc_multiply_tiles_f32(const vc_matrix_run *run, bool accumulate);
void vc_multiply_tiles_f64(const vc_matrix_run *run, bool accumulate);

#endif
