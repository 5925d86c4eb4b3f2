/* Moving elements of VC_TYPE's size. WITH_SQUARES transposes squares of vectors in registers. */

static void VC_TYPED(move_each)(vc_plane to, vc_plane from, int64_t columns, int64_t rows) {
  for (int64_t row = 0; row < rows; row++)
#pragma GCC unroll 4
    for (int64_t column = 0; column < columns; column++)
      memcpy(vc_plane_at(to, column, row), vc_plane_at(from, column, row), sizeof(ELEMENT));
}

#ifdef WITH_SQUARES
/* The processor does not foresee reads so far apart, so the square `ahead` bytes on is asked for.
 */
VC_INLINE void VC_TYPED(move_square)(char *to, int64_t to_step, const char *from, int64_t from_step,
                                     int64_t ahead) {
  VECTOR square[WIDTH];
  for (int i = 0; i < WIDTH; i++) {
    square[i] = LOAD((const ELEMENT *)(from + i * from_step));
    __builtin_prefetch(from + i * from_step + ahead, 0, 2);
  }
  VC_TYPED(vc_transpose)(square);
  for (int i = 0; i < WIDTH; i++)
    STORE((ELEMENT *)(to + i * to_step), square[i]);
}

/* The last square of a row or column is pulled back to fit, and moves some elements again. */
static void VC_TYPED(move_squares)(vc_plane to, vc_plane from, int64_t columns, int64_t rows) {
  for (int64_t i = 0; i < columns; i += WIDTH) {
    int64_t column = vc_smaller(i, columns - WIDTH);
    int64_t ahead = vc_smaller(columns - WIDTH - column, WIDTH) * from.column_step;
    for (int64_t j = 0; j < rows; j += WIDTH) {
      int64_t row = vc_smaller(j, rows - WIDTH);
      VC_TYPED(move_square)
      (vc_plane_at(to, column, row), to.row_step, vc_plane_at(from, column, row), from.column_step,
       ahead);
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
#ifdef WITH_SQUARES
  else if (to.column_step == size && from.row_step == size && columns >= WIDTH && rows >= WIDTH)
    VC_TYPED(move_squares)(to, from, columns, rows);
  else if (to.row_step == size && from.column_step == size && columns >= WIDTH && rows >= WIDTH)
    VC_TYPED(move_squares)(transposed(to), transposed(from), rows, columns);
#endif
  else if (columns < rows && columns < SHORT_LOOP)
    VC_TYPED(move_each)(transposed(to), transposed(from), rows, columns);
  else
    VC_TYPED(move_each)(to, from, columns, rows);
}

#undef VC_TYPE
