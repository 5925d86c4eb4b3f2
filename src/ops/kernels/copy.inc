/* Moving elements of VC_TYPE's size. Where SIDE is defined it is the width of a vector, and squares
 * of that side are transposed in registers. */

#define ELEMENT VC_TYPED(vc_element)
#define VECTOR VC_TYPED(vc_vector)

static void VC_TYPED(move_each)(vc_plane to, vc_plane from, int64_t columns, int64_t rows) {
  for (int64_t row = 0; row < rows; row++)
#pragma GCC unroll 4
    for (int64_t column = 0; column < columns; column++)
      memcpy(vc_plane_at(to, column, row), vc_plane_at(from, column, row), sizeof(ELEMENT));
}

#ifdef SIDE
/* Zipping the first half of the vectors with the second rotates the bits of each element's index by
 * one place. After log2(SIDE) rounds, the bits of row and column have changed places. */
VC_INLINE void VC_TYPED(transpose_square)(char *to, int64_t to_step, const char *from,
                                          int64_t from_step) {
  VECTOR square[SIDE];
#pragma GCC unroll 16
  for (int i = 0; i < SIDE; i++)
    square[i] = VC_TYPED(vc_load)((const ELEMENT *)(from + i * from_step));
#pragma GCC unroll 4
  for (int round = 0; round < __builtin_ctz(SIDE); round++) {
    VECTOR zipped[SIDE];
#pragma GCC unroll 16
    for (int i = 0; i < SIDE; i += 2) {
      zipped[i] = ZIP(square[i / 2], square[(i + SIDE) / 2], SIDE, 0);
      zipped[i + 1] = ZIP(square[i / 2], square[(i + SIDE) / 2], SIDE, SIDE / 2);
    }
#pragma GCC unroll 16
    for (int i = 0; i < SIDE; i++)
      square[i] = zipped[i];
  }
#pragma GCC unroll 16
  for (int i = 0; i < SIDE; i++)
    VC_TYPED(vc_store)((ELEMENT *)(to + i * to_step), square[i]);
}

/* The last square of a row or column is pulled back to fit, and moves some elements again. */
static void VC_TYPED(move_squares)(vc_plane to, vc_plane from, int64_t columns, int64_t rows) {
  for (int64_t i = 0; i < columns; i += SIDE) {
    int64_t column = vc_smaller(i, columns - SIDE);
    for (int64_t j = 0; j < rows; j += SIDE) {
      int64_t row = vc_smaller(j, rows - SIDE);
      VC_TYPED(transpose_square)
      (vc_plane_at(to, column, row), to.row_step, vc_plane_at(from, column, row), from.column_step);
    }
  }
}
#endif

static void VC_TYPED(move)(const vc_plane *planes, int64_t columns, int64_t rows) {
  const int64_t size = sizeof(ELEMENT);
  vc_plane to = planes[0];
  vc_plane from = planes[1];
  bool writes_vectors = to.column_step == size && columns >= FEWEST_COLUMNS;
  if (writes_vectors && from.column_step == size)
    move_adjacent(to, from, columns * size, rows);
  else if (writes_vectors && from.column_step == 0)
    fill_rows(to, from, size, columns * size, rows);
#ifdef SIDE
  else if (to.column_step == size && from.row_step == size && columns >= SIDE && rows >= SIDE)
    VC_TYPED(move_squares)(to, from, columns, rows);
  else if (to.row_step == size && from.column_step == size && columns >= SIDE && rows >= SIDE)
    VC_TYPED(move_squares)(transposed(to), transposed(from), rows, columns);
#endif
  else if (columns < rows && columns < SHORT_LOOP)
    VC_TYPED(move_each)(transposed(to), transposed(from), rows, columns);
  else
    VC_TYPED(move_each)(to, from, columns, rows);
}

#undef SIDE
#undef VC_TYPE
