/* Kernels that turn blocks of Philox4x32-10 into draws, 16 bytes from each. */
#ifndef VC_OPS_KERNELS_DRAWS_H
#define VC_OPS_KERNELS_DRAWS_H

#include <stdint.h>

#include "base/dtype.h"
#include "ops/isa.h"

enum { VC_BLOCK_BYTES = 16, VC_MOST_BLOCKS = 64 };

/* Each block has a key of its own, so that the vectors may run across the lanes. */
typedef struct {
  int64_t count;
  uint64_t key[VC_MOST_BLOCKS];
  uint64_t counter[2][VC_MOST_BLOCKS]; /* the low half first */
} vc_blocks;

typedef union {
  uint64_t i64[2 * VC_MOST_BLOCKS];
  float f32[4 * VC_MOST_BLOCKS];
  double f64[2 * VC_MOST_BLOCKS];
} vc_draws;

typedef enum { VC_DRAW_BITS, VC_DRAW_UNIFORM, VC_DRAW_NORMAL, VC_DRAW_COUNT } vc_distribution;

typedef void vc_draw_fn(const vc_blocks *blocks, vc_draws *draws);

/* Bits are i64, and the others floats. */
typedef vc_draw_fn *vc_draw_kernels[VC_DRAW_COUNT][VC_RUNTIME_DTYPE_COUNT];

VC_DECLARE_KERNELS(vc_draw_kernels, vc_distributions);

#endif
