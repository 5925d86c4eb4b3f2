/* Elimination on a single matrix, with vectors along its rows. Each element goes through just the
 * arithmetic that it would in a lane of factor.inc, so a batch and a loop give the same bits. */

/* Vector `v` of each row, in the form that gather_line and scatter_line take. */
VC_INLINE vc_matrices VC_TYPED(strip_of)(vc_matrices matrix, int64_t v) {
  return (vc_matrices){AT(matrix, 0, 0, v * WIDTH), matrix.column_stride, 0, matrix.row_stride};
}

/* Applies one of those two to a matrix, and a copy of it whose rows are `stride` apart. */
OUT_OF_LINE void VC_TYPED(move_rows)(VC_TYPED(move_fn) * move, ELEMENT *copy, int64_t stride,
                                     vc_matrices matrix, int64_t rows, int64_t columns) {
  for (int64_t v = 0; v * WIDTH < columns; v++)
    move((VECTOR *)copy + v, stride / WIDTH, VC_TYPED(strip_of)(matrix, v), rows,
         vc_smaller(columns - v * WIDTH, WIDTH));
}

VC_INLINE void VC_TYPED(subtract_vectors)(ELEMENT *row, int64_t first, row_multiples terms,
                                          int vectors) {
  const ELEMENT *other = (const ELEMENT *)terms.rows + first;
  const ELEMENT *multiples = terms.multiples;
  VECTOR rest[HELD_VECTORS];
  for (int v = 0; v < vectors; v++)
    rest[v] = LOAD(row + first + v * WIDTH);
  for (int64_t k = 0; k < terms.count; k++) {
    VECTOR multiple = -SPLAT(multiples[k * terms.multiple_step]);
    for (int v = 0; v < vectors; v++)
      rest[v] = FMA(multiple, LOAD(other + k * terms.row_step + v * WIDTH), rest[v]);
  }
  for (int v = 0; v < vectors; v++)
    STORE(row + first + v * WIDTH, rest[v]);
}

/* This and the next two work on whole vectors, so elements around [first, end) become rubbish. */
static void VC_TYPED(subtract_rows)(ELEMENT *row, int64_t first, int64_t end,
                                    const row_multiples *terms) {
  for (int64_t j = first & -WIDTH; j < end; j += HELD_VECTORS * WIDTH) {
    if (end - j > 3 * WIDTH)
      VC_TYPED(subtract_vectors)(row, j, *terms, HELD_VECTORS);
    else if (end - j > 2 * WIDTH)
      VC_TYPED(subtract_vectors)(row, j, *terms, 3);
    else if (end - j > WIDTH)
      VC_TYPED(subtract_vectors)(row, j, *terms, 2);
    else
      VC_TYPED(subtract_vectors)(row, j, *terms, 1);
  }
}

VC_INLINE void VC_TYPED(divide_row)(ELEMENT *row, int64_t first, int64_t end, ELEMENT divisor) {
  for (int64_t j = first & -WIDTH; j < end; j += WIDTH)
    STORE(row + j, LOAD(row + j) / divisor);
}

OUT_OF_LINE void VC_TYPED(swap_rows)(ELEMENT *row, ELEMENT *other, int64_t first, int64_t end) {
  for (int64_t j = first & -WIDTH; j < end; j += WIDTH) {
    VECTOR displaced = LOAD(row + j);
    STORE(row + j, LOAD(other + j));
    STORE(other + j, displaced);
  }
}

VC_INLINE int64_t VC_TYPED(largest_from)(const ELEMENT *column, int64_t k, int64_t order) {
  int64_t pivot = k;
  double largest = fabs((double)column[k]);
  for (int64_t i = k + 1; i < order; i++) {
    double magnitude = fabs((double)column[i]);
    pivot = magnitude > largest ? i : pivot;
    largest = magnitude > largest ? magnitude : largest;
  }
  return pivot;
}

/* Crout's order: each step finishes a column of L and a row of U, whose sums stay in registers.
 * `lu.upper` begins as the matrix. Returns false if that is singular, but goes on to the end. */
static bool VC_TYPED(factor_lu_by_rows)(lu_factors lu, int64_t order) {
  ELEMENT *upper = lu.upper;
  ELEMENT *lower = lu.lower;
  int64_t stride = lu.stride;
  bool is_regular = true;
  for (int64_t k = 0; k < order; k++) {
    ELEMENT *column = lower + k * stride;
    ELEMENT *row = upper + k * stride;
    STORE(column + (k & -WIDTH), (VECTOR){0});
    STORE(column + ((order - 1) & -WIDTH), (VECTOR){0});
    for (int64_t i = k; i < order; i++)
      column[i] = upper[i * stride + k];
    VC_TYPED(subtract_rows)
    (column, k, order, &(row_multiples){k, lower, stride, upper + k, stride});
    int64_t pivot = lu.pivots[k] = VC_TYPED(largest_from)(column, k, order);
    ELEMENT diagonal = column[pivot];
    is_regular &= diagonal != 0;
    VC_TYPED(divide_row)(column, k, order, diagonal != 0 ? diagonal : 1);
    VC_TYPED(swap_rows)(row, upper + pivot * stride, k, order);
    for (int64_t j = 0; j <= k && pivot != k; j++) {
      ELEMENT displaced = lower[j * stride + k];
      lower[j * stride + k] = lower[j * stride + pivot];
      lower[j * stride + pivot] = displaced;
    }
    VC_TYPED(subtract_rows)(row, k, order, &(row_multiples){k, upper, stride, lower + k, stride});
  }
  return is_regular;
}

/* Replaces `columns` columns, in rows of HELD_VECTORS, by the solution for a triangle. */
OUT_OF_LINE void VC_TYPED(substitute_rows)(vc_matrices a, vc_matrix_part part, int64_t order,
                                           ELEMENT *x, int64_t columns) {
  int64_t stride = HELD_VECTORS * WIDTH;
  int64_t direction = part.kind == VC_LOWER_TRIANGLE ? 1 : -1;
  int64_t first = direction > 0 ? 0 : order - 1;
  for (int64_t done = 0, i = first; done < order; done++, i += direction) {
    row_multiples known = {done, x + first * stride, direction * stride, AT(a, 0, i, first),
                           direction * a.column_stride};
    VC_TYPED(subtract_rows)(x + i * stride, 0, columns, &known);
    if (!part.has_unit_diagonal)
      VC_TYPED(divide_row)(x + i * stride, 0, columns, *AT(a, 0, i, i));
  }
}

static void VC_TYPED(substitute_factors)(lu_factors lu, int64_t order, ELEMENT *x,
                                         int64_t columns) {
  int64_t stride = HELD_VECTORS * WIDTH;
  for (int64_t k = 0; k < order; k++)
    VC_TYPED(swap_rows)(x + k * stride, x + lu.pivots[k] * stride, 0, columns);
  VC_TYPED(substitute_rows)
  ((vc_matrices){lu.lower, 0, 1, lu.stride}, unit_lower, order, x, columns);
  VC_TYPED(substitute_rows)((vc_matrices){lu.upper, 0, lu.stride, 1}, any_upper, order, x, columns);
}

/* Solves the first problem of a run, whose `a` is a triangle or else has been factored. */
static void VC_TYPED(solve_by_rows)(const vc_matrix_run *run, lu_factors lu) {
  int64_t order = run->rows;
  int64_t stride = HELD_VECTORS * WIDTH;
  ELEMENT *x = lu.unknowns;
  vc_matrices b = run->b;
  vc_matrices out = run->out;
  for (int64_t column = 0; column < run->columns; column += stride) {
    int64_t columns = vc_smaller(run->columns - column, stride);
    b.data = AT(run->b, 0, 0, column);
    out.data = AT(run->out, 0, 0, column);
    VC_TYPED(move_rows)(VC_TYPED(gather_line), x, stride, b, order, columns);
    if (run->part.kind == VC_WHOLE_MATRIX)
      VC_TYPED(substitute_factors)(lu, order, x, columns);
    else
      VC_TYPED(substitute_rows)(run->a, run->part, order, x, columns);
    VC_TYPED(move_rows)(VC_TYPED(scatter_line), x, stride, out, order, columns);
  }
}

static int64_t VC_TYPED(solve_each)(const vc_matrix_run *run, void *work) {
  int64_t order = run->rows;
  lu_factors lu = factors_in(work, order, sizeof(ELEMENT));
  for (int64_t matrix = 0; matrix < run->count; matrix++) {
    vc_matrix_run item = vc_matrix_run_item(run, matrix);
    if (run->part.kind == VC_WHOLE_MATRIX && (matrix == 0 || run->a.step != 0)) {
      VC_TYPED(move_rows)(VC_TYPED(gather_line), lu.upper, lu.stride, item.a, order, order);
      if (!VC_TYPED(factor_lu_by_rows)(lu, order))
        return matrix;
    }
    VC_TYPED(solve_by_rows)(&item, lu);
  }
  return run->count;
}

/* Works on the transpose, whose rows are the columns of the factor. */
static bool VC_TYPED(cholesky_by_rows)(const vc_matrix_run *run, ELEMENT *rows) {
  int64_t order = run->rows;
  int64_t stride = vc_padded_order(order);
  vc_matrices a = vc_matrices_transposed(run->a);
  vc_matrices out = vc_matrices_transposed(run->out);
  VC_TYPED(move_rows)(VC_TYPED(gather_line), rows, stride, a, order, order);
  for (int64_t k = 0; k < order; k++) {
    ELEMENT *top = rows + k * stride;
    VC_TYPED(subtract_rows)(top, k, order, &(row_multiples){k, rows, stride, rows + k, stride});
    if (!(top[k] > 0))
      return false;
    /* Rounding a square root twice, from double to float, is no different from rounding it once. */
    ELEMENT root = (ELEMENT)sqrt((double)top[k]);
    for (int64_t j = k & -WIDTH; j < order; j += WIDTH)
      STORE(top + j, LOAD(top + j) * (1 / root));
    memset(top, 0, (size_t)k * sizeof *top);
    top[k] = root;
  }
  VC_TYPED(move_rows)(VC_TYPED(scatter_line), rows, stride, out, order, order);
  return true;
}
