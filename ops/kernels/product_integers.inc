/* Products of integers, worked out as UNSIGNED so that they wrap around. */

/* Adds multiples of the rows of b to each row of the result. */
static void VC_TYPED(multiply_by_rows)(const vc_matrix_run *original) {
  vc_matrix_run run = *original;
  for (int64_t matrix = 0; matrix < run.count; matrix++) {
    for (int64_t row = 0; row < run.rows; row++) {
      UNSIGNED *restrict out = (UNSIGNED *)AT(run.out, matrix, row, 0);
      memset(out, 0, (size_t)run.columns * sizeof *out);
      for (int64_t k = 0; k < run.depth; k++) {
        UNSIGNED scale = (UNSIGNED)*AT(run.a, matrix, row, k);
        const UNSIGNED *b = (const UNSIGNED *)AT(run.b, matrix, k, 0);
        for (int64_t column = 0; column < run.columns; column++)
          out[column] += scale * b[column];
      }
    }
  }
}

static void VC_TYPED(multiply_by_elements)(const vc_matrix_run *original) {
  vc_matrix_run run = *original;
  for (int64_t matrix = 0; matrix < run.count; matrix++) {
    for (int64_t row = 0; row < run.rows; row++) {
      for (int64_t column = 0; column < run.columns; column++) {
        UNSIGNED sum = 0;
        for (int64_t k = 0; k < run.depth; k++)
          sum += (UNSIGNED)*AT(run.a, matrix, row, k) * (UNSIGNED)*AT(run.b, matrix, k, column);
        *AT(run.out, matrix, row, column) = (ELEMENT)sum;
      }
    }
  }
}

static vc_product_fn *VC_TYPED(choose)(const vc_matrix_run *run) {
  bool has_long_rows = run->b.column_stride == 1 && run->columns >= LONG_INTEGER_ROW;
  return has_long_rows ? VC_TYPED(multiply_by_rows) : VC_TYPED(multiply_by_elements);
}

#undef UNSIGNED
#undef VC_TYPE
