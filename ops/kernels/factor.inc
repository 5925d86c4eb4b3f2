/* Elimination on row-major matrices of vectors. Lanes never meet, so a bad pivot in one is only
 * noted, and the rest go on. */

/* In each lane, exchanges row k with the row that `pivot` names. Rows are `stride` apart. */
static void VC_TYPED(exchange_rows)(VECTOR *column, int64_t stride, int64_t order, int64_t k,
                                    VECTOR pivot, int64_t columns) {
  VECTOR *top = column + k * stride;
  for (int64_t i = k + 1; i < order; i++) {
    MASK chosen = pivot == (ELEMENT)i;
    if (columns >= SKIPPED_COLUMNS && !VC_TYPED(any_lane)(chosen))
      continue;
    VECTOR *row = column + i * stride;
    for (int64_t j = 0; j < columns; j++) {
      VECTOR displaced = top[j];
      top[j] = BLEND(chosen, row[j], displaced);
      row[j] = BLEND(chosen, displaced, row[j]);
    }
  }
}

VC_INLINE VECTOR VC_TYPED(magnitude_of)(VECTOR x) {
  return (VECTOR)((MASK)x & ~(MASK)SPLAT(-0.0F));
}

/* The row, from k on, that has the largest magnitude in column k. */
VC_INLINE VECTOR VC_TYPED(find_pivot)(const VECTOR *a, int64_t order, int64_t k) {
  VECTOR pivot = SPLAT((ELEMENT)k);
  VECTOR largest = VC_TYPED(magnitude_of)(a[k * order + k]);
  for (int64_t i = k + 1; i < order; i++) {
    VECTOR magnitude = VC_TYPED(magnitude_of)(a[i * order + k]);
    MASK is_larger = magnitude > largest;
    pivot = BLEND(is_larger, SPLAT((ELEMENT)i), pivot);
    largest = BLEND(is_larger, magnitude, largest);
  }
  return pivot;
}

VC_INLINE void VC_TYPED(add_row)(VECTOR *restrict row, VECTOR multiple, const VECTOR *restrict top,
                                 int64_t columns) {
  for (int64_t j = 0; j < columns; j++)
    row[j] = FMA(multiple, top[j], row[j]);
}

/* Leaves U on and above the diagonal, and below it the multiples of each pivot row that were added.
 * Those are quotients, not products with a reciprocal, so that equal rows cancel exactly. A
 * column of zeros is passed over. Returns the lanes that are singular. */
static MASK VC_TYPED(factor_lu)(VECTOR *a, VECTOR *pivots, int64_t order) {
  MASK singular = {0};
  for (int64_t k = 0; k < order; k++) {
    pivots[k] = VC_TYPED(find_pivot)(a, order, k);
    if (VC_TYPED(any_lane)(pivots[k] != (ELEMENT)k))
      VC_TYPED(exchange_rows)(a + k, order, order, k, pivots[k], order - k);
    const VECTOR *top = a + k * order;
    singular |= top[k] == 0;
    VECTOR divisor = BLEND(top[k] == 0, SPLAT(-1), -top[k]);
    for (int64_t i = k + 1; i < order; i++) {
      VECTOR *row = a + i * order;
      row[k] /= divisor;
      VC_TYPED(add_row)(row + k + 1, row[k], top + k + 1, order - k - 1);
    }
  }
  return singular;
}

/* Replaces `x`, which has `columns` columns, by the solution for a triangle. A zero on its diagonal
 * is divided by. */
VC_INLINE void VC_TYPED(substitute)(const VECTOR *a, vc_matrix_part part, int64_t order, VECTOR *x,
                                    int64_t columns) {
  bool is_lower = part.kind == VC_LOWER_TRIANGLE;
  for (int64_t done = 0; done < order; done++) {
    int64_t k = is_lower ? done : order - 1 - done;
    for (int64_t j = 0; j < columns && !part.has_unit_diagonal; j++)
      x[k * columns + j] /= a[k * order + k];
    for (int64_t i = is_lower ? k + 1 : 0; i < (is_lower ? order : k); i++)
      VC_TYPED(add_row)(x + i * columns, -a[i * order + k], x + k * columns, columns);
  }
}

/* The same for a triangle, or else for a matrix that has been factored. */
VC_INLINE void VC_TYPED(solve_factored)(const VECTOR *a, const VECTOR *pivots, vc_matrix_part part,
                                        int64_t order, VECTOR *x, int64_t columns) {
  bool is_whole = part.kind == VC_WHOLE_MATRIX;
  for (int64_t k = 0; is_whole && k < order; k++) {
    if (VC_TYPED(any_lane)(pivots[k] != (ELEMENT)k))
      VC_TYPED(exchange_rows)(x, columns, order, k, pivots[k], columns);
    for (int64_t i = k + 1; i < order; i++)
      VC_TYPED(add_row)(x + i * columns, a[i * order + k], x + k * columns, columns);
  }
  VC_TYPED(substitute)(a, is_whole ? any_upper : part, order, x, columns);
}

static int64_t VC_TYPED(solve_across_matrices)(const vc_matrix_run *run, void *work) {
  int64_t order = run->rows;
  VECTOR *a = work;
  VECTOR *pivots = a + order * order;
  VECTOR *x = pivots + order;
  bool is_triangle = run->part.kind != VC_WHOLE_MATRIX;
  for (int64_t matrix = 0; matrix < run->count; matrix += WIDTH) {
    int64_t lanes = vc_smaller(run->count - matrix, WIDTH);
    bool is_new = matrix == 0 || run->a.step != 0;
    if (is_new)
      VC_TYPED(gather)(a, run->a, matrix, 0, order, order, lanes);
    if (is_new && !is_triangle) {
      int64_t regular = VC_TYPED(lanes_before)(VC_TYPED(factor_lu)(a, pivots, order), lanes);
      if (regular < lanes)
        return matrix + regular;
    }
    for (int64_t column = 0; column < run->columns; column += VC_SOLVED_COLUMNS) {
      int64_t columns = vc_smaller(run->columns - column, VC_SOLVED_COLUMNS);
      VC_TYPED(gather)(x, run->b, matrix, column, order, columns, lanes);
      if (columns == 1) /* whose loops are worth a copy of their own */
        VC_TYPED(solve_factored)(a, pivots, run->part, order, x, 1);
      else
        VC_TYPED(solve_factored)(a, pivots, run->part, order, x, columns);
      VC_TYPED(scatter)(x, run->out, matrix, column, order, columns, lanes);
    }
  }
  return run->count;
}

static int64_t VC_TYPED(solve)(const vc_matrix_run *run, void *work) {
  if (run->a.step == 0 && run->columns == 1) {
    vc_matrix_run joined = vc_matrix_run_item(run, 0);
    joined.columns = run->count;
    joined.b.column_stride = run->b.step;
    joined.out.column_stride = run->out.step;
    return VC_TYPED(solve_each)(&joined, work) ? run->count : 0;
  }
  if (is_worth_lanes(run, WIDTH) && run->count >= vc_smaller(run->columns, WIDTH))
    return VC_TYPED(solve_across_matrices)(run, work);
  return VC_TYPED(solve_each)(run, work);
}

/* Works a column at a time, whose rows do not wait for each other. Returns the lanes that are not
 * positive definite. */
static MASK VC_TYPED(factor_cholesky)(VECTOR *a, int64_t order) {
  MASK failed = {0};
  for (int64_t j = 0; j < order; j++) {
    VECTOR *top = a + j * order;
    VECTOR square = top[j];
    for (int64_t k = 0; k < j; k++)
      square = FMA(-top[k], top[k], square);
    failed |= ~(square > 0);
    top[j] = VC_TYPED(vc_sqrt)(square);
    VECTOR reciprocal = 1 / top[j];
    for (int64_t i = j + 1; i < order; i++) {
      VECTOR *row = a + i * order;
      VECTOR rest = row[j];
      for (int64_t k = 0; k < j; k++)
        rest = FMA(-row[k], top[k], rest);
      row[j] = rest * reciprocal;
      top[i] = (VECTOR){0};
    }
  }
  return failed;
}

static int64_t VC_TYPED(cholesky_across_matrices)(const vc_matrix_run *run, void *work) {
  int64_t order = run->rows;
  for (int64_t matrix = 0; matrix < run->count; matrix += WIDTH) {
    int64_t lanes = vc_smaller(run->count - matrix, WIDTH);
    VC_TYPED(gather)(work, run->a, matrix, 0, order, order, lanes);
    int64_t definite = VC_TYPED(lanes_before)(VC_TYPED(factor_cholesky)(work, order), lanes);
    if (definite < lanes)
      return matrix + definite;
    VC_TYPED(scatter)(work, run->out, matrix, 0, order, order, lanes);
  }
  return run->count;
}

static int64_t VC_TYPED(cholesky)(const vc_matrix_run *run, void *work) {
  if (is_worth_lanes(run, WIDTH))
    return VC_TYPED(cholesky_across_matrices)(run, work);
  for (int64_t matrix = 0; matrix < run->count; matrix++) {
    vc_matrix_run item = vc_matrix_run_item(run, matrix);
    if (!VC_TYPED(cholesky_by_rows)(&item, work))
      return matrix;
  }
  return run->count;
}
