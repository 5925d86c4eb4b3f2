/* Only AVX-512 has partial stores that cost no more than whole ones. */
VC_INLINE void VC_TYPED(store_sum)(ELEMENT *to, VECTOR sum, int64_t count, bool accumulate) {
  if (VC_VECTOR_BYTES < 64 && count == WIDTH)
    STORE(to, accumulate ? LOAD(to) + sum : sum);
  else
    STORE_FIRST(to, accumulate ? LOAD_FIRST(to, count) + sum : sum, count);
}

COPIED_FOR_EACH_TILE void VC_TYPED(tile)(const vc_matrix_run *run, const ELEMENT *a,
                                         const ELEMENT *b, ELEMENT *out, bool accumulate,
                                         int height, int vectors) {
  int64_t last = run->columns - (vectors - 1) * WIDTH;
  VECTOR sums[TALLEST][PANEL_VECTORS];
  for (int i = 0; i < height; i++)
    for (int v = 0; v < vectors; v++)
      sums[i][v] = (VECTOR){0};
  for (int64_t k = 0; k < run->depth; k++) {
    VECTOR row[PANEL_VECTORS];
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
  int64_t out_stride = run->out.row_stride;
#pragma GCC unroll 8
  for (int i = 0; i < height; i++)
#pragma GCC unroll 4
    for (int v = 0; v < vectors; v++) {
      int64_t count = v < vectors - 1 ? WIDTH : last;
      VC_TYPED(store_sum)(out + i * out_stride + v * WIDTH, sums[i][v], count, accumulate);
    }
}

#define DEFINE_TILE(height, vectors)                                                               \
  static void VC_TYPED(tile_##height##_##vectors)(const vc_matrix_run *run, const void *a,         \
                                                  const void *b, void *out, bool accumulate) {     \
    VC_TYPED(tile)(run, a, b, out, accumulate, height, vectors);                                   \
  }
EACH_TILE(DEFINE_TILE)

/* For a b of at most PANEL_VECTORS vectors in a row, whose elements are adjacent. */
static void VC_TYPED(multiply_panel)(const vc_matrix_run *run, bool accumulate) {
#define LIST_TILE(height, vectors) [vectors][height] = VC_TYPED(tile_##height##_##vectors),
  static tile_fn *const tiles[PANEL_VECTORS + 1][TALLEST + 1] = {EACH_TILE(LIST_TILE)};
  int64_t vectors = vc_divide_up(run->columns, WIDTH);
  int64_t height = vectors == 1 ? TALLEST : TALLEST_WIDE;
  for (int64_t matrix = 0; matrix < run->count; matrix++)
    for (int64_t row = 0; row < run->rows; row += height)
      tiles[vectors][vc_smaller(run->rows - row, height)](run, AT(run->a, matrix, row, 0),
                                                          AT(run->b, matrix, 0, 0),
                                                          AT(run->out, matrix, row, 0), accumulate);
}

static void VC_TYPED(pack_columns)(ELEMENT *to, int64_t stride, vc_matrices b, int64_t rows,
                                   int64_t columns) {
  for (int64_t row = 0; row < rows; row += WIDTH) {
    int64_t height = vc_smaller(rows - row, WIDTH);
    VECTOR block[VC_TYPED(vc_width)];
#pragma GCC unroll 16
    for (int i = 0; i < WIDTH; i++)
      block[i] = LOAD_FIRST(AT(b, 0, row, vc_smaller(i, columns - 1)), height);
    VC_TYPED(vc_transpose)(block);
#pragma GCC unroll 16
    for (int i = 0; i < WIDTH; i++)
      STORE(to + (row + i) * stride, block[i]);
  }
}

/* Copies the first matrix of b into rows of whole vectors. */
static vc_matrices VC_TYPED(pack)(ELEMENT *to, vc_matrices b, int64_t rows, int64_t columns) {
  int64_t stride = vc_divide_up(columns, WIDTH) * WIDTH;
  if (b.column_stride == 1) {
    for (int64_t row = 0; row < rows; row++)
      for (int64_t column = 0; column < columns; column += WIDTH)
        STORE(to + row * stride + column,
              LOAD_FIRST(AT(b, 0, row, column), vc_smaller(columns - column, WIDTH)));
  } else if (b.row_stride == 1 && rows * columns > 4 * WIDTH) {
    for (int64_t column = 0; column < columns; column += WIDTH) {
      vc_matrices part = b;
      part.data = AT(b, 0, 0, column);
      VC_TYPED(pack_columns)(to + column, stride, part, rows, columns - column);
    }
  } else {
    for (int64_t row = 0; row < rows; row++)
      for (int64_t column = 0; column < columns; column++)
        to[row * stride + column] = *AT(b, 0, row, column);
  }
  return (vc_matrices){to, 0, stride, 1};
}

/* Multiplies as many matrices and rows as `panel` has, starting at `matrix` and `row`. */
static void VC_TYPED(multiply_block)(const vc_matrix_run *run, vc_matrix_run *panel, int64_t matrix,
                                     int64_t row, bool packs, bool accumulate) {
  VECTOR packed[PANEL_DEPTH * PANEL_VECTORS];
  for (int64_t k = 0; k < run->depth; k += PANEL_DEPTH) {
    panel->depth = vc_smaller(run->depth - k, PANEL_DEPTH);
    panel->a.data = AT(run->a, matrix, row, k);
    for (int64_t column = 0; column < run->columns; column += PANEL_VECTORS * WIDTH) {
      panel->columns = vc_smaller(run->columns - column, PANEL_VECTORS * WIDTH);
      panel->out.data = AT(run->out, matrix, row, column);
      panel->b = run->b;
      panel->b.data = AT(run->b, matrix, k, column);
      if (packs)
        panel->b = VC_TYPED(pack)((ELEMENT *)packed, panel->b, panel->depth, panel->columns);
      VC_TYPED(multiply_panel)(panel, accumulate || k > 0);
    }
  }
}

void VC_TYPED(vc_multiply_tiles)(const vc_matrix_run *run, bool accumulate) {
  bool is_spread = run->b.row_stride * (int64_t)sizeof(ELEMENT) >= SPREAD_BYTES;
  bool packs = run->b.column_stride != 1 || (is_spread && run->rows >= PACKING_ROWS);
  /* Products of one panel each go through together, unless each needs a copy of its own. */
  bool is_one_panel = run->depth <= PANEL_DEPTH && run->columns <= PANEL_VECTORS * WIDTH;
  int64_t group = is_one_panel && (!packs || run->b.step == 0) ? run->count : 1;
  vc_matrix_run panel = *run;
  panel.count = group;
  for (int64_t matrix = 0; matrix < run->count; matrix += group) {
    for (int64_t row = 0; row < run->rows; row += BLOCK_ROWS) {
      panel.rows = vc_smaller(run->rows - row, BLOCK_ROWS);
      VC_TYPED(multiply_block)(run, &panel, matrix, row, packs, accumulate);
    }
  }
}
