/* One tile: its loops are unrolled whole, so that its sums stay in registers. */

/* In a tile of several vectors, the last overlaps the one before it, and so is always whole. */
VC_INLINE int64_t VC_TYPED(start_of)(int vector, int64_t columns, int vectors) {
  return vector > 0 && vector == vectors - 1 ? columns - WIDTH : vector * WIDTH;
}

/* Only AVX-512 has partial loads and stores that cost no more than whole ones. */
VC_INLINE bool VC_TYPED(is_whole)(int64_t columns, int vectors) {
  return vectors > 1 || (VC_VECTOR_BYTES < 64 && columns == WIDTH);
}

/* The row is `offset` elements on from one whose first and last vectors are given. */
VC_INLINE void VC_TYPED(load_row)(VECTOR *row, const ELEMENT *first, const ELEMENT *last,
                                  int64_t offset, int64_t columns, int vectors) {
  for (int v = 0; v < vectors - 1; v++)
    row[v] = LOAD(first + offset + v * WIDTH);
  row[vectors - 1] = VC_TYPED(is_whole)(columns, vectors) ? LOAD(last + offset)
                                                          : LOAD_FIRST(last + offset, columns);
}

VC_INLINE void VC_TYPED(store_row)(ELEMENT *to, const VECTOR *row, int64_t columns, int vectors) {
  for (int v = 0; v < vectors; v++)
    if (VC_TYPED(is_whole)(columns, vectors))
      STORE(to + VC_TYPED(start_of)(v, columns, vectors), row[v]);
    else
      STORE_FIRST(to, row[v], columns);
}

/* Adds a column of a times a row of b. One instruction can address a row of a and the next two. */
VC_INLINE void VC_TYPED(add_term)(VECTOR sums[][PANEL_VECTORS], const ELEMENT *a, int64_t stride,
                                  int64_t three_strides, const VECTOR *row, int height,
                                  int vectors) {
  for (int i = 0; i < height; i++) {
    if (i > 0 && i % 3 == 0) {
      a += three_strides;
      VC_HIDE_ORIGIN(a);
    }
    for (int v = 0; v < vectors; v++)
      sums[i][v] = FMA(SPLAT(a[i % 3 * stride]), row[v], sums[i][v]);
  }
}

VC_INLINE void VC_TYPED(sum_tile)(VECTOR sums[][PANEL_VECTORS], panel *job, const ELEMENT *a,
                                  const ELEMENT *b, int height, int vectors) {
  int64_t columns = job->run.columns;
  int64_t row_stride = job->run.a.row_stride;
  int64_t column_stride = job->run.a.column_stride;
  /* If the rows of a follow each other, those of the next tile come after them. */
  uintptr_t step = row_stride == job->run.depth ? height * sizeof *a : 0;
  lookahead next_a = {(uintptr_t)a + step * job->run.depth, step};
  lookahead next_b = job->next_b;
  for (int i = 0; i < height; i++)
    for (int v = 0; v < vectors; v++)
      sums[i][v] = (VECTOR){0};
  /* With a register each, these save the loop an instruction each. */
  int64_t three_strides = 3 * row_stride;
  const ELEMENT *b_last = b + VC_TYPED(start_of)(vectors - 1, columns, vectors);
  VC_HIDE_ORIGIN(three_strides);
  VC_HIDE_ORIGIN(b_last);
  VC_HIDE_ORIGIN(b);
  const int64_t *b_row = job->b_rows;
  const int64_t *end = b_row + job->run.depth;
#if VC_VECTOR_BYTES == 32 /* whose steps are short enough for the loop's own cost to show */
#pragma GCC unroll 2
#endif
  do {

    VECTOR row[PANEL_VECTORS];
    VC_TYPED(load_row)(row, b, b_last, *b_row, columns, vectors);
    VC_TYPED(add_term)(sums, a, row_stride, three_strides, row, height, vectors);
    a += column_stride;
    VC_HIDE_ORIGIN(a);
    if (FETCHES_AHEAD) {
      fetch(&next_a);
      fetch(&next_b);
    }
  } while (++b_row != end);
  job->next_b.address = next_b.address;
}

VC_INLINE void VC_TYPED(store_tile)(VECTOR sums[][PANEL_VECTORS], const panel *job, ELEMENT *out,
                                    int height, int vectors) {
  int64_t columns = job->run.columns;
  int64_t row_stride = job->run.out.row_stride;
  if (job->accumulate) {
    const ELEMENT *last = out + VC_TYPED(start_of)(vectors - 1, columns, vectors);
    UNROLLED_WHOLE
    for (int i = 0; i < height; i++) {
      VECTOR earlier[PANEL_VECTORS];
      VC_TYPED(load_row)(earlier, out, last, i * row_stride, columns, vectors);
      for (int v = 0; v < vectors; v++)
        sums[i][v] += earlier[v];
    }
  }
  UNROLLED_WHOLE
  for (int i = 0; i < height; i++) {
    VC_HIDE_ORIGIN(out);
    VC_TYPED(store_row)(out, sums[i], columns, vectors);
    out += row_stride;
  }
}

VC_INLINE void VC_TYPED(tiles)(panel *job, const tile_series *tiles, int height, int vectors) {
  const ELEMENT *a = tiles->a;
  const ELEMENT *b = tiles->b;
  ELEMENT *out = tiles->out;
  for (int64_t left = tiles->count; left > 0; left--) {
    for (int k = 0; k < job->next_count; k++)
      fetch_share(&job->next_matrices[k]);
    VECTOR sums[TALLEST][PANEL_VECTORS];
    VC_TYPED(sum_tile)(sums, job, a, b, height, vectors);
    VC_TYPED(store_tile)(sums, job, out, height, vectors);
    a += tiles->a_step;
    b += tiles->b_step;
    out += tiles->out_step;
  }
}

#define DEFINE_TILE(height, vectors)                                                               \
  static void VC_TYPED(tiles_##height##_##vectors)(panel * job, const tile_series *tiles) {        \
    VC_TYPED(tiles)(job, tiles, height, vectors);                                                  \
  }
EACH_TILE(DEFINE_TILE)
