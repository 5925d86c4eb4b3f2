/* Moving elements of VC_TYPE's size. WITH_SQUARES transposes squares of vectors in registers. */

static void VC_TYPED(move_each)(vc_plane to, vc_plane from, int64_t columns, int64_t rows) {
  if (vc_prefers_columns(columns, rows)) {
    to = vc_plane_transposed(to);
    from = vc_plane_transposed(from);
    vc_exchange(&columns, &rows);
  }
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

/* Between short rows of adjacent elements and the long columns that they make, WIDTH rows at a
 * time. Each row takes a slot of a vector, and the smaller the slots, the fewer vectors are to be
 * parted. */
VC_INLINE void VC_TYPED(move_slots)(vc_plane narrow, vc_plane wide, int64_t columns, int64_t rows,
                                    bool from_narrow, int slot) {
  int64_t spacing = narrow.row_step / (int64_t)sizeof(ELEMENT);
  vc_permutation permutation = {0};
  uint32_t used = 0;
  for (int row = 0; row < WIDTH / slot; row++) {
    for (int column = 0; column < columns; column++) {
      int64_t in_memory = row * spacing + column, in_slot = row * slot + column;
      used |= 1U << in_memory;
      vc_set_source(&permutation, sizeof(ELEMENT), from_narrow ? in_slot : in_memory,
                    from_narrow ? in_memory : in_slot);
    }
  }
  for (int64_t i = 0; i < rows; i += WIDTH) {
    int64_t row = vc_smaller(i, rows - WIDTH);
    VECTOR held[WIDTH];
#pragma GCC unroll 16
    for (int j = 0; j < slot; j++) {
      if (from_narrow)
        held[j] = LOAD_WHERE((ELEMENT *)vc_plane_at(narrow, 0, row + j * (WIDTH / slot)), used);
      else
        held[j] = j < columns ? LOAD((ELEMENT *)vc_plane_at(wide, j, row)) : (VECTOR){0};
      if (from_narrow && slot < WIDTH)
        held[j] = VC_TYPED(vc_permute)(held[j], permutation);
    }
    if (slot == WIDTH)
      VC_TYPED(vc_transpose)(held);
    else
      VC_TYPED(vc_part)(held, slot, __builtin_ctz(from_narrow ? slot : WIDTH));
#pragma GCC unroll 16
    for (int j = 0; j < slot; j++) {
      if (!from_narrow)
        STORE_WHERE((ELEMENT *)vc_plane_at(narrow, 0, row + j * (WIDTH / slot)),
                    slot < WIDTH ? VC_TYPED(vc_permute)(held[j], permutation) : held[j], used);
      else if (j < columns)
        STORE((ELEMENT *)vc_plane_at(wide, j, row), held[j]);
    }
  }
}

/* Returns whether the rows fill enough of their slots for that to pay. */
VC_INLINE bool VC_TYPED(move_narrow)(vc_plane narrow, vc_plane wide, int64_t columns, int64_t rows,
                                     bool from_narrow) {
  enum { HALF = WIDTH > 4 ? WIDTH / 2 : 2, QUARTER = WIDTH > 8 ? WIDTH / 4 : 2 };
  int64_t spacing = narrow.row_step / (int64_t)sizeof(ELEMENT);
  if (spacing >= columns && spacing <= QUARTER)
    VC_TYPED(move_slots)(narrow, wide, columns, rows, from_narrow, QUARTER);
  else if (spacing >= columns && spacing <= HALF)
    VC_TYPED(move_slots)(narrow, wide, columns, rows, from_narrow, HALF);
  else if (columns >= QUARTER)
    VC_TYPED(move_slots)(narrow, wide, columns, rows, from_narrow, WIDTH);
  else
    return false;
  return true;
}

/* The columns of `to` are adjacent, and the rows of `from`. Returns whether vectors could do it. */
static bool VC_TYPED(move_crosswise)(vc_plane to, vc_plane from, int64_t columns, int64_t rows) {
  if (columns >= WIDTH && rows >= WIDTH) {
    VC_TYPED(move_squares)(to, from, columns, rows);
    return true;
  }
  if (rows >= WIDTH)
    return VC_TYPED(move_narrow)(to, from, columns, rows, false);
  return columns >= WIDTH && VC_TYPED(move_narrow)(vc_plane_transposed(from),
                                                   vc_plane_transposed(to), rows, columns, true);
}
#endif

static bool VC_TYPED(move_if_transposed)(vc_plane to, vc_plane from, int64_t columns,
                                         int64_t rows) {
#ifdef WITH_SQUARES
  const int64_t size = sizeof(ELEMENT);
  if (to.column_step == size && from.row_step == size)
    return VC_TYPED(move_crosswise)(to, from, columns, rows);
  if (to.row_step == size && from.column_step == size)
    return VC_TYPED(move_crosswise)(vc_plane_transposed(to), vc_plane_transposed(from), rows,
                                    columns);
#endif
  return false;
}

static void VC_TYPED(move)(const vc_plane *planes, int64_t columns, int64_t rows, void *unused) {
  const int64_t size = sizeof(ELEMENT);
  vc_plane to = planes[0];
  vc_plane from = planes[1];
  bool writes_vectors = to.column_step == size && columns >= FEWEST_COLUMNS;
  if (writes_vectors && from.column_step == size)
    move_adjacent(to, from, columns * size, rows);
  else if (writes_vectors && from.column_step == 0)
    fill_rows(to, from, size, columns * size, rows);
  else if (!VC_TYPED(move_if_transposed)(to, from, columns, rows))
    VC_TYPED(move_each)(to, from, columns, rows);
}

#undef VC_TYPE
