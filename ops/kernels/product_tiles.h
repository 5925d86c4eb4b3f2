/* Products of floats, a tile of the result at a time in registers. Other kernels build on these. */
#ifndef VC_OPS_KERNELS_PRODUCT_TILES_H
#define VC_OPS_KERNELS_PRODUCT_TILES_H

#include "ops/kernels/matrices.h"
#include "ops/kernels/simd.h"

#define vc_multiply_tiles_f32 VC_THIS_ISA(vc_multiply_tiles_f32)
#define vc_multiply_tiles_f64 VC_THIS_ISA(vc_multiply_tiles_f64)
#define vc_multiply_listed_rows_f32 VC_THIS_ISA(vc_multiply_listed_rows_f32)
#define vc_multiply_listed_rows_f64 VC_THIS_ISA(vc_multiply_listed_rows_f64)

/* Hides where an address came from. Left to itself, gcc keeps a register for each load in an
 * unrolled loop, runs out of them, and spills. */
#define VC_HIDE_ORIGIN(address) __asm__("" : "+r"(address))

/* Sets out to a @ b. No extent is 0, and the elements of each row of `out` are adjacent. */
void vc_multiply_tiles_f32(const vc_matrix_run *run);
void vc_multiply_tiles_f64(const vc_matrix_run *run);

/* The same, where row k of b holds adjacent elements and begins `b_rows[k]` elements in. With
 * `accumulate`, the product is added to out. */
void vc_multiply_listed_rows_f32(const vc_matrix_run *run, const int64_t *b_rows, bool accumulate);
void vc_multiply_listed_rows_f64(const vc_matrix_run *run, const int64_t *b_rows, bool accumulate);

#endif
