/* Products of floats: three kernels for special shapes, and the choice between them and tiles. */

/* Dots, where b is one column, and it and the rows of a hold adjacent elements. */

/* The elements of the result add up to the dot product. */
VC_INLINE VECTOR VC_TYPED(short_dot)(const ELEMENT *a, const ELEMENT *b, int64_t depth) {
  VECTOR sum = {0};
  int64_t k = 0;
  for (; k + WIDTH <= depth; k += WIDTH)
    sum = FMA(LOAD(a + k), LOAD(b + k), sum);
  return k == depth ? sum : FMA(LOAD_FIRST(a + k, depth - k), LOAD_FIRST(b + k, depth - k), sum);
}

static VECTOR VC_TYPED(long_dot)(const ELEMENT *a, const ELEMENT *b, int64_t depth) {
  int64_t whole = depth - depth % (4 * WIDTH);
  VECTOR total = VC_TYPED(short_dot)(a + whole, b + whole, depth - whole);
  for (int64_t begin = 0; begin < whole; begin += DOT_PART) {
    VECTOR sums[4] = {{0}};
    for (int64_t k = begin, end = vc_smaller(begin + DOT_PART, whole); k < end; k += 4 * WIDTH)
      for (int v = 0; v < 4; v++)
        sums[v] = FMA(LOAD(a + k + v * WIDTH), LOAD(b + k + v * WIDTH), sums[v]);
    total += (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }
  return total;
}

/* Element i of the result is the sum of the elements of vectors[i]. */
VC_INLINE VECTOR VC_TYPED(sum_each)(VECTOR *vectors) {
#pragma GCC unroll 4
  for (int count = WIDTH / 2; count > 0; count /= 2)
#pragma GCC unroll 8
    for (int i = 0; i < count; i++)
      vectors[i] = VC_TYPED(vc_evens)(vectors[2 * i], vectors[2 * i + 1]) +
                   VC_TYPED(vc_odds)(vectors[2 * i], vectors[2 * i + 1]);
  return vectors[0];
}

/* WIDTH short dots, side by side in registers. */
VC_INLINE VECTOR VC_TYPED(short_dots)(const ELEMENT *a, int64_t a_step, const ELEMENT *b,
                                      int64_t b_step, int64_t depth) {
  VECTOR sums[VC_TYPED(vc_width)];
  for (int i = 0; i < WIDTH; i++)
    sums[i] = (VECTOR){0};
  for (int64_t k = 0; k < depth; k += WIDTH) {
    int64_t count = vc_smaller(depth - k, WIDTH);
    const ELEMENT *left = a + k;
    const ELEMENT *right = b + k;
#pragma GCC unroll 16
    for (int i = 0; i < WIDTH; i++) {
      sums[i] = FMA(LOAD_FIRST(left, count), LOAD_FIRST(right, count), sums[i]);
      left += a_step;
      right += b_step;
      VC_HIDE_ORIGIN(left);
      VC_HIDE_ORIGIN(right);
    }
  }
  return VC_TYPED(sum_each)(sums);
}

/* Both loops add in the same order, so a dot has the same bits in either. */
static void VC_TYPED(dots)(ELEMENT *out, int64_t count, const ELEMENT *a, int64_t a_step,
                           const ELEMENT *b, int64_t b_step, int64_t depth) {
  bool is_short = depth < LONG_DOT_VECTORS * WIDTH;
  int64_t done = 0;
  for (; is_short && done + WIDTH <= count; done += WIDTH)
    STORE(out + done,
          VC_TYPED(short_dots)(a + done * a_step, a_step, b + done * b_step, b_step, depth));
  for (; done < count; done += WIDTH) {
    int64_t some = vc_smaller(count - done, WIDTH);
    VECTOR sums[VC_TYPED(vc_width)];
    for (int i = 0; i < WIDTH; i++)
      sums[i] = (VECTOR){0};
    for (int64_t i = done; i < done + some; i++)
      sums[i - done] = is_short ? VC_TYPED(short_dot)(a + i * a_step, b + i * b_step, depth)
                                : VC_TYPED(long_dot)(a + i * a_step, b + i * b_step, depth);
    STORE_FIRST(out + done, VC_TYPED(sum_each)(sums), some);
  }
}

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
 * every result into place at once. */

static void VC_TYPED(multiply_permuted)(const vc_matrix_run *original) {
  vc_matrix_run run = *original;
  int64_t group = products_per_vector(&run, WIDTH);
  int64_t results = run.rows * run.columns;
  vc_permutation from_a[VC_TYPED(vc_width)] = {{0}};
  vc_permutation from_b[VC_TYPED(vc_width)] = {{0}};
  for (int place = 0; place < group * results; place++) {
    int matrix = place / (int)results;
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
      for (int k = 0; k < run.depth; k++)
        sum = FMA(VC_TYPED(vc_permute)(a, from_a[k]), VC_TYPED(vc_permute)(b, from_b[k]), sum);
      STORE_FIRST(AT(run.out, matrix, 0, 0), sum, group * results);
    }
  }
}

/* Across the matrices, where each is one element on from the one before. */

static void VC_TYPED(multiply_across)(const vc_matrix_run *original) {
  vc_matrix_run run = *original;
  for (int64_t matrix = 0; matrix < run.count; matrix += WIDTH) {
    int64_t count = vc_smaller(run.count - matrix, WIDTH);
    for (int64_t row = 0; row < run.rows; row++) {
      for (int64_t column = 0; column < run.columns; column++) {
        VECTOR sum = {0};
        for (int64_t k = 0; k < run.depth; k++)
          sum = FMA(LOAD_FIRST(AT(run.a, matrix, row, k), count),
                    LOAD_FIRST(AT(run.b, matrix, k, column), count), sum);
        for (int i = 0; i < count; i++)
          *AT(run.out, matrix + i, row, column) = sum[i];
      }
    }
  }
}

static vc_product_fn *VC_TYPED(choose)(const vc_matrix_run *run) {
  if (run->count >= PERMUTED_COUNT && VC_VECTOR_BYTES > 16 && run->depth <= WIDTH &&
      products_per_vector(run, WIDTH) * run->rows * run->columns >= run->depth)
    return VC_TYPED(multiply_permuted);
  if (run->columns == 1 && run->a.column_stride == 1 && run->b.row_stride == 1)
    return VC_TYPED(multiply_dots);
  if (run->a.step == 1 && run->b.step == 1 && run->columns < WIDTH && run->depth <= ACROSS_DEPTH)
    return VC_TYPED(multiply_across);
  return VC_TYPED(vc_multiply_tiles);
}
