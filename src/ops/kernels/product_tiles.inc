#include "ops/kernels/shorthand.h"

/* Only AVX-512 has partial stores that cost no more than whole ones. */
VC_INLINE void VC_TYPED(store_some)(ELEMENT *to, VECTOR sum, int64_t count, bool accumulate) {
  if (count == WIDTH)
    STORE(to, accumulate ? LOAD(to) + sum : sum);
  else
    STORE_FIRST(to, accumulate ? LOAD_FIRST(to, count) + sum : sum, count);
}

VC_INLINE void VC_TYPED(tile)(const vc_matrix_run *run, const ELEMENT *a, const ELEMENT *b,
                              ELEMENT *out, bool accumulate, int height, int vectors) {
  int64_t last = run->columns - (vectors - 1) * WIDTH;
  VECTOR sums[TALLEST][VC_PANEL_VECTORS];
  for (int i = 0; i < height; i++)
    for (int v = 0; v < vectors; v++)
      sums[i][v] = (VECTOR){0};
  for (int64_t k = 0; k < run->depth; k++) {
    VECTOR row[VC_PANEL_VECTORS];
    for (int v = 0; v < vectors; v++) {
      const ELEMENT *from = b + k * run->b.row_stride + v * WIDTH;
      bool is_whole = v < vectors - 1 || (VC_VECTOR_BYTES == 16 && last == WIDTH);
      row[v] = is_whole ? LOAD(from) : LOAD_FIRST(from, last);
    }
    const ELEMENT *column = a + k * run->a.column_stride;
    for (int i = 0; i < height; i++)
      for (int v = 0; v < vectors; v++)
        sums[i][v] = FMA(SPLAT(column[i * run->a.row_stride]), row[v], sums[i][v]);
  }
#pragma GCC unroll 8
  for (int i = 0; i < height; i++)
#pragma GCC unroll 4
    for (int v = 0; v < vectors; v++)
      VC_TYPED(store_some)(out + i * run->out.row_stride + v * WIDTH, sums[i][v],
                           v < vectors - 1 ? WIDTH : last, accumulate);
}

/* The run is a copy, so that no store can seem to change it. */
VC_INLINE void VC_TYPED(strip)(vc_matrix_run run, bool accumulate, int height, int vectors) {
  for (int64_t matrix = 0; matrix < run.count; matrix++)
    for (int64_t row = 0; row < run.rows; row += height)
      VC_TYPED(tile)(&run, AT(run.a, matrix, row, 0), AT(run.b, matrix, 0, 0),
                     AT(run.out, matrix, row, 0), accumulate, height, vectors);
}

#define DEFINE_STRIP(height, vectors)                                                              \
  static void VC_TYPED(strip_##height##_##vectors)(const vc_matrix_run *run, bool accumulate) {    \
    VC_TYPED(strip)(*run, accumulate, height, vectors);                                            \
  }
EACH_TILE(DEFINE_STRIP)

void VC_TYPED(vc_multiply_panel)(const vc_matrix_run *run, bool accumulate) {
#define LIST_STRIP(height, vectors) [vectors][height] = VC_TYPED(strip_##height##_##vectors),
  static strip_fn *const strips[VC_PANEL_VECTORS + 1][TALLEST + 1] = {EACH_TILE(LIST_STRIP)};
  int64_t vectors = vc_divide_up(run->columns, WIDTH);
  int64_t rest = vectors == 1 ? run->rows % TALLEST : run->rows % TALLEST_WIDE;
  vc_matrix_run strip = *run;
  strip.rows -= rest;
  if (strip.rows > 0)
    strips[vectors][vectors == 1 ? TALLEST : TALLEST_WIDE](&strip, accumulate);
  if (rest > 0) {
    strip.a.data = AT(run->a, 0, strip.rows, 0);
    strip.out.data = AT(run->out, 0, strip.rows, 0);
    strip.rows = rest;
    strips[vectors][rest](&strip, accumulate);
  }
}
