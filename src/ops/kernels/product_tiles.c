#include "ops/kernels/product_tiles.h"

#include "base/common.h"

/* The height of the tallest tile of one vector, and of several. */
enum { TALLEST = 8, TALLEST_WIDE = 6 };

/* Multiplies the first run->rows rows, which are a multiple of the tile's height. */
typedef void strip_fn(const vc_matrix_run *run, bool accumulate);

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
