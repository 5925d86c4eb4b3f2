#include "ops/kernels/product_tiles.h"

#include "base/common.h"
#include "ops/kernels/shorthand.h"
#include "ops/kernels/shuffle.h"

enum {
  /* A panel is the part of b that stays in the level-1 cache while rows of a go by. It is as wide
   * as the widest tile: AVX-512 has 32 registers, and the others 16. */
  PANEL_VECTORS = VC_VECTOR_BYTES == 64 ? 4 : 2,
  PANEL_DEPTH = 128,
  /* The height of the tallest tile of one vector, and of several. */
  TALLEST = 8,
  TALLEST_WIDE = 6,
  /* The rows of a that meet each panel, few enough to stay in the level-2 cache. */
  BLOCK_ROWS = 240,
  /* With this many, it pays to copy a panel whose rows are SPREAD_BYTES or more apart. */
  PACKING_ROWS = 48,
  SPREAD_BYTES = 512,
};

/* The run gives the depth, the columns and the strides. */
typedef void tile_fn(const vc_matrix_run *run, const void *a, const void *b, void *out,
                     bool accumulate);

/* With sanitizers, a copy of the loops for each size of tile takes clang half a minute to build. */
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define COPIED_FOR_EACH_TILE static __attribute__((noinline))
#pragma clang diagnostic ignored "-Wpass-failed" /* the loops cannot then be unrolled whole */
#endif
#endif
#ifndef COPIED_FOR_EACH_TILE
#define COPIED_FOR_EACH_TILE VC_INLINE
#endif

/* Every tile that fits in the registers, as X(height, vectors). */
#define SIX_HEIGHTS(X, vectors)                                                                    \
  X(1, vectors) X(2, vectors) X(3, vectors) X(4, vectors) X(5, vectors) X(6, vectors)
#if VC_VECTOR_BYTES == 64
#define EACH_TILE(X)                                                                               \
  SIX_HEIGHTS(X, 1) X(7, 1) X(8, 1) SIX_HEIGHTS(X, 2) SIX_HEIGHTS(X, 3) SIX_HEIGHTS(X, 4)
#else
#define EACH_TILE(X) SIX_HEIGHTS(X, 1) X(7, 1) X(8, 1) SIX_HEIGHTS(X, 2)
#endif

#define VC_TYPE f32
#include "product_tiles.inc"
#undef VC_TYPE
#define VC_TYPE f64
#include "product_tiles.inc"
