/* Cutting products into panels, and panels into tiles. */

static void VC_TYPED(multiply_series)(panel *job, int64_t height, const tile_series *tiles) {
#define LIST_TILE(height, vectors) [vectors][height] = VC_TYPED(tiles_##height##_##vectors),
  static tile_fn *const table[PANEL_VECTORS + 1][TALLEST + 1] = {EACH_TILE(LIST_TILE)};
  table[(job->run.columns + WIDTH - 1) / WIDTH][height](job, tiles);
}

/* Goes down one matrix from `row`. */
VC_INLINE void VC_TYPED(multiply_down)(panel *job, int64_t matrix, int64_t row, int64_t height,
                                       int64_t count) {
  const vc_matrix_run *run = &job->run;
  tile_series tiles = {
      .count = count,
      .a = AT(run->a, matrix, row, 0),
      .b = AT(run->b, matrix, 0, 0),
      .out = AT(run->out, matrix, row, 0),
      .a_step = height * run->a.row_stride,
      .out_step = height * run->out.row_stride,
  };
  if (count > 0)
    VC_TYPED(multiply_series)(job, height, &tiles);
}

/* With nothing to fetch it rests on this b, since a fetch from unmapped memory is slow. */
static void VC_TYPED(aim_at_next_b)(panel *job, const ELEMENT *b, int64_t step) {
  job->next_b.address = (uintptr_t)b + (job->next_b.step > 0 ? step * sizeof *b : 0);
}

/* The rows are shared evenly between the tiles, since a low one has too few sums to keep busy. */
static void VC_TYPED(multiply_panel)(panel *job) {
  const vc_matrix_run *run = &job->run;
  int64_t count = run->columns <= WIDTH ? vc_divide_up(run->rows, TALLEST)
                                        : vc_divide_up(run->rows, TALLEST_WIDE);
  if (count == 1) {
    tile_series one_each = {run->count,  run->a.data, run->b.data,  run->out.data,
                            run->a.step, run->b.step, run->out.step};
    VC_TYPED(multiply_series)(job, run->rows, &one_each);
    return;
  }
  int64_t height = run->rows / count;
  int64_t taller = run->rows % count;
  for (int64_t matrix = 0; matrix < run->count; matrix++) {
    if (matrix > 0)
      VC_TYPED(aim_at_next_b)(job, AT(run->b, matrix, 0, 0), run->b.step);
    VC_TYPED(multiply_down)(job, matrix, 0, height + 1, taller);
    VC_TYPED(multiply_down)(job, matrix, taller * (height + 1), height, count - taller);
  }
}

void VC_TYPED(vc_multiply_listed_rows)(const vc_matrix_run *run, const int64_t *b_rows,
                                       bool accumulate) {
  panel job = {.run = *run,
               .b_rows = b_rows,
               .accumulate = accumulate,
               .next_b = {(uintptr_t)run->b.data, 0}};
  for (int64_t column = 0; column < run->columns; column += PANEL_VECTORS * WIDTH) {
    job.run.columns = vc_smaller(run->columns - column, PANEL_VECTORS * WIDTH);
    job.run.b.data = (ELEMENT *)run->b.data + column;
    job.run.out.data = AT(run->out, 0, 0, column);
    VC_TYPED(multiply_panel)(&job);
  }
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

/* Multiplies as many matrices and rows as `job` has, starting at `matrix` and `row`. */
static void VC_TYPED(multiply_block)(const vc_matrix_run *run, panel *job, int64_t matrix,
                                     int64_t row, bool packs) {
  VECTOR packed[PANEL_DEPTH * PANEL_VECTORS];
  int64_t b_rows[PANEL_DEPTH];
  job->b_rows = b_rows;
  vc_matrix_run *part = &job->run;
  for (int64_t k = 0; k < run->depth; k += PANEL_DEPTH) {
    int64_t depth = part->depth = vc_smaller(run->depth - k, PANEL_DEPTH);
    part->a.data = AT(run->a, matrix, row, k);
    job->accumulate = k > 0;
    for (int64_t column = 0; column < run->columns; column += PANEL_VECTORS * WIDTH) {
      part->columns = vc_smaller(run->columns - column, PANEL_VECTORS * WIDTH);
      part->out.data = AT(run->out, matrix, row, column);
      part->b = run->b;
      part->b.data = AT(run->b, matrix, k, column);
      if (packs)
        part->b = VC_TYPED(pack)((ELEMENT *)packed, part->b, depth, part->columns);
      for (int64_t i = 0, stride = part->b.row_stride; i < depth; i++)
        b_rows[i] = i * stride;
      VC_TYPED(multiply_panel)(job);
    }
  }
  job->b_rows = NULL;
}

/* Whether the matrices, of so many elements, are dense and small enough to wait in the cache. */
static bool VC_TYPED(can_be_fetched)(vc_matrices matrices, int64_t elements) {
  return matrices.step == elements && elements <= FETCHED_BYTES / (int64_t)sizeof(ELEMENT);
}

/* The pace at which the next b arrives just as this product ends. Every row of tiles reads all of
 * b, a row of a panel in each step. */
static uintptr_t VC_TYPED(pace_of_next_b)(const vc_matrix_run *run) {
  if (!VC_TYPED(can_be_fetched)(run->b, run->depth * run->columns))
    return 0;
  int64_t steps = vc_divide_up(run->rows, TALLEST_WIDE);
  int64_t bytes = vc_smaller(run->columns, PANEL_VECTORS * WIDTH) * (int64_t)sizeof(ELEMENT);
  return vc_smaller(vc_divide_up(bytes, steps), VC_CACHE_LINE);
}

/* For one operand of the product at `matrix`. */
static void VC_TYPED(share_out)(panel *job, vc_matrices operand, int64_t elements, int64_t matrix,
                                int64_t tiles) {
  if (!VC_TYPED(can_be_fetched)(operand, elements))
    return;
  int64_t lines = vc_divide_up(elements * (int64_t)sizeof(ELEMENT), tiles * VC_CACHE_LINE);
  job->next_matrices[job->next_count++] =
      (lookahead){(uintptr_t)AT(operand, matrix, 0, 0), lines * VC_CACHE_LINE};
}

static void VC_TYPED(aim_at_next_product)(panel *job, const vc_matrix_run *run, int64_t matrix) {
  job->next_count = 0;
  if (matrix >= run->count || run->columns <= PANEL_VECTORS * WIDTH)
    return;
  int64_t tiles = vc_divide_up(run->rows, TALLEST_WIDE) * vc_divide_up(run->depth, PANEL_DEPTH) *
                  vc_divide_up(run->columns, PANEL_VECTORS * WIDTH);
  VC_TYPED(share_out)(job, run->out, run->rows * run->columns, matrix, tiles);
  if (FETCHES_AHEAD)
    return;
  VC_TYPED(share_out)(job, run->a, run->rows * run->depth, matrix, tiles);
  VC_TYPED(share_out)(job, run->b, run->depth * run->columns, matrix, tiles);
}

void VC_TYPED(vc_multiply_tiles)(const vc_matrix_run *run) {
  bool is_wide = run->b.row_stride > PANEL_VECTORS * WIDTH;
  bool packs = run->b.column_stride != 1 || (is_wide && run->rows >= PACKING_ROWS);
  /* Products of one panel each go through together, unless each needs a copy of its own. */
  bool is_one_panel = run->depth <= PANEL_DEPTH && run->columns <= PANEL_VECTORS * WIDTH;
  int64_t group = is_one_panel && (!packs || run->b.step == 0) ? run->count : 1;
  panel job = {.run = *run};
  job.run.count = group;
  if (FETCHES_AHEAD && run->b.step > 0)
    job.next_b.step = VC_TYPED(pace_of_next_b)(run);
  for (int64_t matrix = 0; matrix < run->count; matrix += group) {
    VC_TYPED(aim_at_next_b)(&job, AT(run->b, matrix, 0, 0), run->b.step);
    VC_TYPED(aim_at_next_product)(&job, run, matrix + 1);
    for (int64_t row = 0; row < run->rows; row += BLOCK_ROWS) {
      job.run.rows = vc_smaller(run->rows - row, BLOCK_ROWS);
      VC_TYPED(multiply_block)(run, &job, matrix, row, packs);
    }
  }
}
