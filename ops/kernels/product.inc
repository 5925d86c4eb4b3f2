/* Products of floats: four kernels for special shapes, and the choice between them and tiles. */

/* Dots, where b is one column, and it and the rows of a hold adjacent elements. */

static void VC_TYPED(multiply_dots)(const vc_matrix_run *run) {
  if (run->rows == 1) {
    vc_matrices a = run->a;
    vc_matrices b = run->b;
    VC_TYPED(dots)(run->out.data, run->count, a.data, a.step, b.data, b.step, run->depth);
    return;
  }
  for (int64_t matrix = 0; matrix < run->count; matrix++) {
    const ELEMENT *a = AT(run->a, matrix, 0, 0);
    const ELEMENT *b = AT(run->b, matrix, 0, 0);
    VC_TYPED(dots)(AT(run->out, matrix, 0, 0), run->rows, a, run->a.row_stride, b, 0, run->depth);
  }
}

/* Permutations, where whole products fit in a vector: each step of the sum brings the factors of
 * every result into place at once. Spare places repeat results, since stray bits could be subnormal
 * and slow. */

static void VC_TYPED(multiply_permuted)(const vc_matrix_run *original) {
  vc_matrix_run run = *original;
  int64_t group = products_per_vector(&run, WIDTH);
  int64_t results = run.rows * run.columns;
  vc_permutation from_a[VC_TYPED(vc_width)] = {{0}};
  vc_permutation from_b[VC_TYPED(vc_width)] = {{0}};
  for (int place = 0; place < WIDTH; place++) {
    int matrix = place / (int)results % (int)group;
    int row = place % (int)results / (int)run.columns;
    int column = place % (int)run.columns;
    for (int k = 0; k < run.depth; k++) {
      vc_set_source(&from_a[k], sizeof(ELEMENT), place, vc_matrix_offset(run.a, matrix, row, k));
      vc_set_source(&from_b[k], sizeof(ELEMENT), place, vc_matrix_offset(run.b, matrix, k, column));
    }
  }
  for (int64_t matrix = 0; matrix < run.count;) {
    group = vc_smaller(run.count - matrix, group);
    int64_t a_span = span_of(run.a, group, run.rows, run.depth);
    int64_t b_span = span_of(run.b, group, run.depth, run.columns);
    for (; matrix + group <= run.count; matrix += group) {
      VECTOR a = LOAD_FIRST(AT(run.a, matrix, 0, 0), a_span);
      VECTOR b = LOAD_FIRST(AT(run.b, matrix, 0, 0), b_span);
      VECTOR sum = {0};
      /* A constant bound lets this be unrolled whole. */
      for (int k = 0; k < WIDTH && k < run.depth; k++)
        sum = FMA(VC_TYPED(vc_permute)(a, from_a[k]), VC_TYPED(vc_permute)(b, from_b[k]), sum);
      STORE_FIRST(AT(run.out, matrix, 0, 0), sum, group * results);
    }
  }
}

/* Bands, the same where only a few rows fit. Each row of b is repeated once for all the bands. */

VC_INLINE void VC_TYPED(multiply_bands)(vc_matrix_run run, int64_t height,
                                        const vc_permutation *from_a, vc_permutation from_b,
                                        int bands) {
  int64_t first_rows[MOST_BANDS]; /* the last bands overlap, so that all are whole */
  for (int i = 0; i < bands; i++)
    first_rows[i] = vc_smaller(i * height, run.rows - height);
  int64_t a_span = span_of(run.a, 1, height, run.depth);
  int64_t b_span = span_of(run.b, 1, 1, run.columns);
  for (int64_t matrix = 0; matrix < run.count; matrix++) {
    VECTOR a[MOST_BANDS];
    VECTOR sums[MOST_BANDS] = {{0}};
    for (int i = 0; i < bands; i++)
      a[i] = LOAD_FIRST(AT(run.a, matrix, first_rows[i], 0), a_span);
#pragma GCC unroll 1
    for (int64_t k = 0; k < run.depth; k++) {
      VECTOR b = VC_TYPED(vc_permute)(LOAD_FIRST(AT(run.b, matrix, k, 0), b_span), from_b);
      for (int i = 0; i < bands; i++)
        sums[i] = FMA(VC_TYPED(vc_permute)(a[i], from_a[k]), b, sums[i]);
    }
    for (int i = 0; i < bands; i++)
      STORE_FIRST(AT(run.out, matrix, first_rows[i], 0), sums[i], height * run.columns);
  }
}

static void VC_TYPED(multiply_banded)(const vc_matrix_run *run) {
  int64_t height = rows_per_vector(run, WIDTH);
  vc_permutation from_a[VC_TYPED(vc_width)] = {{0}};
  vc_permutation from_b = {0};
  for (int place = 0; place < WIDTH; place++) {
    int row = place / (int)run->columns % (int)height;
    vc_set_source(&from_a[0], sizeof(ELEMENT), place, row * run->a.row_stride);
    vc_set_source(&from_b, sizeof(ELEMENT), place, place % run->columns * run->b.column_stride);
  }
  for (int k = 1; k < run->depth; k++)
    from_a[k] = from_a[k - 1] + (int32_t)(run->a.column_stride * vc_width_i32 / WIDTH);
  if (run->rows <= 2 * height)
    VC_TYPED(multiply_bands)(*run, height, from_a, from_b, 2);
  else
    VC_TYPED(multiply_bands)(*run, height, from_a, from_b, MOST_BANDS);
}

/* Across the matrices, where each is one element on from the one before. */

/* Some adjacent results of `count` matrices, whose row of a and columns of b begin there. */
VC_INLINE void VC_TYPED(sum_across)(const vc_matrix_run *run, ELEMENT *out, const ELEMENT *a,
                                    const ELEMENT *b, int64_t count, int columns) {
  VECTOR totals[ACROSS_COLUMNS] = {{0}};
  for (int64_t begin = 0; begin < run->depth; begin += ACROSS_PART) {
    VECTOR sums[ACROSS_COLUMNS] = {{0}};
    for (int64_t k = begin, end = vc_smaller(begin + ACROSS_PART, run->depth); k < end; k++) {
      VECTOR left = LOAD_FIRST(a + k * run->a.column_stride, count);
      for (int j = 0; j < columns; j++)
        sums[j] = FMA(left, LOAD_FIRST(b + vc_matrix_offset(run->b, 0, k, j), count), sums[j]);
    }
    for (int j = 0; j < columns; j++)
      totals[j] += sums[j];
  }
#pragma GCC unroll 1
  for (int i = 0; i < count; i++)
    for (int j = 0; j < columns; j++)
      out[i * run->out.step + j] = totals[j][i];
}

static void VC_TYPED(multiply_across)(const vc_matrix_run *original) {
  vc_matrix_run run = *original;
  for (int64_t matrix = 0; matrix < run.count; matrix += WIDTH) {
    int64_t count = vc_smaller(run.count - matrix, WIDTH);
    for (int64_t column = 0; column < run.columns;) {
      bool is_wide = column + ACROSS_COLUMNS <= run.columns;
      const ELEMENT *b = AT(run.b, matrix, 0, column);
      for (int64_t row = 0; row < run.rows; row++) {
        ELEMENT *out = AT(run.out, matrix, row, column);
        if (is_wide)
          VC_TYPED(sum_across)(&run, out, AT(run.a, matrix, row, 0), b, count, ACROSS_COLUMNS);
        else
          VC_TYPED(sum_across)(&run, out, AT(run.a, matrix, row, 0), b, count, 1);
      }
      column += is_wide ? ACROSS_COLUMNS : 1;
    }
  }
}

static vc_product_fn *VC_TYPED(choose)(const vc_matrix_run *run) {
  bool may_permute = run->count >= PERMUTED_COUNT && VC_VECTOR_BYTES > 16 && run->depth <= WIDTH;
  if (may_permute && products_per_vector(run, WIDTH) * run->rows * run->columns >= run->depth)
    return VC_TYPED(multiply_permuted);
  if (run->columns == 1 && run->a.column_stride == 1 && run->b.row_stride == 1)
    return VC_TYPED(multiply_dots);
  int64_t height = may_permute ? rows_per_vector(run, WIDTH) : 0;
  if (height > 1 && run->rows <= MOST_BANDS * height)
    return VC_TYPED(multiply_banded);
  /* Tiles would copy b an element at a time, which only many long rows repay. */
  if (run->a.step == 1 && run->b.step == 1 &&
      (run->columns < WIDTH || run->rows <= 2 * vc_smaller(run->count, WIDTH)))
    return VC_TYPED(multiply_across);
  return VC_TYPED(vc_multiply_tiles);
}
