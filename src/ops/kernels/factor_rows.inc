/* Elimination on a single matrix, with vectors along its rows. Each element goes through just the
 * arithmetic that it would in a lane of factor.inc, so a batch and a loop give the same bits. */

/* Rows are padded to whole vectors. */
VC_INLINE int64_t VC_TYPED(padded)(int64_t order) { return vc_divide_up(order, WIDTH) * WIDTH; }

static void VC_TYPED(copy_rows)(ELEMENT *rows, vc_matrices from, int64_t order) {
  int64_t stride = VC_TYPED(padded)(order);
  for (int64_t i = 0; i < order; i++) {
    STORE(rows + (i + 1) * stride - WIDTH, (VECTOR){0});
    for (int64_t j = 0; j < order; j++)
      rows[i * stride + j] = *AT(from, 0, i, j);
  }
}

/* Adds a multiple of `top` to `row`, from `first` on. Some elements before that become rubbish. */
VC_INLINE void VC_TYPED(add_row)(ELEMENT *row, ELEMENT multiple, const ELEMENT *top, int64_t first,
                                 int64_t stride) {
  for (int64_t j = first & -WIDTH; j < stride; j += WIDTH)
    STORE(row + j, FMA(SPLAT(multiple), LOAD(top + j), LOAD(row + j)));
}

/* Gives every lane of `a` and `pivots` what factor_lu would. Returns false for a singular matrix.
 */
static bool VC_TYPED(factor_lu_by_rows)(VECTOR *a, VECTOR *pivots, vc_matrices from, int64_t order,
                                        ELEMENT *rows) {
  int64_t stride = VC_TYPED(padded)(order);
  VC_TYPED(copy_rows)(rows, from, order);
  for (int64_t k = 0; k < order; k++) {
    int64_t pivot = k;
    double largest = fabs((double)rows[k * stride + k]);
    for (int64_t i = k + 1; i < order; i++) {
      double magnitude = fabs((double)rows[i * stride + k]);
      pivot = magnitude > largest ? i : pivot;
      largest = magnitude > largest ? magnitude : largest;
    }
    if (largest == 0)
      return false;
    pivots[k] = SPLAT((ELEMENT)pivot);
    ELEMENT *top = rows + k * stride;
    for (int64_t j = k & -WIDTH; j < stride; j += WIDTH) {
      VECTOR displaced = LOAD(top + j);
      STORE(top + j, LOAD(rows + pivot * stride + j));
      STORE(rows + pivot * stride + j, displaced);
    }
    for (int64_t j = k; j < order; j++)
      a[k * order + j] = SPLAT(top[j]);
    for (int64_t i = k + 1; i < order; i++) {
      ELEMENT multiple = -rows[i * stride + k] / top[k];
      a[i * order + k] = SPLAT(multiple);
      VC_TYPED(add_row)(rows + i * stride, multiple, top, k + 1, stride);
    }
  }
  return true;
}

/* Works on the transpose, whose rows are the columns of the factor. */
static bool VC_TYPED(cholesky_by_rows)(const vc_matrix_run *run, ELEMENT *rows) {
  int64_t order = run->rows;
  int64_t stride = VC_TYPED(padded)(order);
  vc_matrices out = run->out;
  VC_TYPED(copy_rows)(rows, vc_matrices_transposed(run->a), order);
  for (int64_t k = 0; k < order; k++) {
    ELEMENT *top = rows + k * stride;
    if (!(top[k] > 0))
      return false;
    /* Rounding a square root twice, from double to float, is no different from rounding it once. */
    ELEMENT root = (ELEMENT)sqrt((double)top[k]);
    for (int64_t j = k & -WIDTH; j < stride; j += WIDTH)
      STORE(top + j, LOAD(top + j) * (1 / root));
    *AT(out, 0, k, k) = root;
    for (int64_t i = k + 1; i < order; i++) {
      *AT(out, 0, i, k) = top[i];
      *AT(out, 0, k, i) = 0;
      VC_TYPED(add_row)(rows + i * stride, -top[i], top, i, stride);
    }
  }
  return true;
}
