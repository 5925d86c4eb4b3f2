/* Products of floats, a tile of the result at a time in registers. Other kernels build on these. */
#ifndef VC_OPS_KERNELS_PRODUCT_TILES_H
#define VC_OPS_KERNELS_PRODUCT_TILES_H

#include "ops/kernels/matrices.h"
#include "ops/kernels/simd.h"

enum {
  /* The vectors in a row of the widest tile. AVX-512 has 32 registers, and the others 16. */
  VC_PANEL_VECTORS = VC_VECTOR_BYTES == 64 ? 4 : 2,
  /* The most rows of b to use at a time, so that they stay in the level-1 cache. */
  VC_PANEL_DEPTH = 128,
};

#define vc_multiply_panel_f32 VC_THIS_ISA(vc_multiply_panel_f32)
#define vc_multiply_panel_f64 VC_THIS_ISA(vc_multiply_panel_f64)

/* Sets out to a @ b, or adds that to it. The rows of b and out hold adjacent elements, and at most
 * VC_PANEL_VECTORS vectors of them. */
void vc_multiply_panel_f32(const vc_matrix_run *run, bool accumulate);
void vc_multiply_panel_f64(const vc_matrix_run *run, bool accumulate);

#endif
