#include "ops/kernels/product_tiles.h"

#include "base/common.h"
#include "ops/isa.h"
#include "ops/kernels/shorthand.h"
#include "ops/kernels/shuffle.h"

enum {
  /* A panel is the part of b that stays in the cache while rows of a go by. It is as wide as the
   * widest tile: AVX-512 has 32 registers, and the others 16. */
  PANEL_VECTORS = VC_VECTOR_BYTES == 64 ? 4 : 2,
  PANEL_DEPTH = 256,
  /* The height of the tallest tile of one vector, and of several. */
  TALLEST = 8,
  TALLEST_WIDE = 6,
  /* The rows of a that meet each panel, few enough to stay in the level-2 cache. */
  BLOCK_ROWS = 576,
  /* With this many, it pays to copy a panel out of a wider matrix. */
  PACKING_ROWS = VC_VECTOR_BYTES == 64 ? 96 : 48,
  /* Tiles of narrower vectors have no instructions to spare for fetching a and b as they go. */
  FETCHES_AHEAD = VC_VECTOR_BYTES == 64,
  /* The largest matrix to fetch while the product before it is computed. */
  FETCHED_BYTES = 256 << 10,

};

/* Memory that is fetched into the cache a little at a time: a step, in bytes, for each term of a
 * tile's sums, or for each tile. The address is a guess, and need not be valid. */
typedef struct {
  uintptr_t address;
  uintptr_t step;
} lookahead;

/* Products in which b is one panel. */
typedef struct {
  vc_matrix_run run;
  const int64_t *b_rows; /* where each row of b begins, in place of a stride */
  bool accumulate;
  lookahead next_b;
  /* The processor cannot foresee reads that go panel by panel, so each tile begins by fetching its
   * share of the next product's matrices. */
  lookahead next_matrices[3];
  int next_count;
} panel;

/* Tiles of one size, evenly spaced. The steps are in elements. */
typedef struct {
  int64_t count;
  const void *a;
  const void *b;
  void *out;
  int64_t a_step;
  int64_t b_step;
  int64_t out_step;
} tile_series;

typedef void tile_fn(panel *job, const tile_series *tiles);

VC_INLINE void fetch(lookahead *next) {
  __builtin_prefetch((const void *)next->address, 0, 2); /* NOLINT(performance-no-int-to-ptr) */
  next->address += next->step;
  VC_HIDE_ORIGIN(next->address);
}

VC_INLINE void fetch_share(lookahead *next) {
  lookahead line = {next->address, VC_CACHE_LINE};
  for (next->address += next->step; line.address < next->address;)
    fetch(&line);
}

/* Given a count, clang unrolls a loop before it knows the height, and keeps the sums in memory. */
#if defined(VC_SANITIZED)
#define UNROLLED_WHOLE
#elif defined(__clang__)
#define UNROLLED_WHOLE _Pragma("clang loop unroll(full)")
#else
#define UNROLLED_WHOLE _Pragma("GCC unroll 8")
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
#include "product_tile.inc"
#include "product_tiles.inc"
#undef VC_TYPE
#define VC_TYPE f64
#include "product_tile.inc"
#include "product_tiles.inc"
