/* Between up to WIDTH matrices in memory and one row-major matrix of vectors, a lane from each. */

/* Line i of `lines`, whose elements are a column stride apart, is lane i of every `spacing`-th
 * vector. Spare lanes get values of no account. */
static void VC_TYPED(gather_line)(VECTOR *vectors, int64_t spacing, vc_matrices lines,
                                  int64_t length, int64_t lanes) {
  if (lines.step == 0 || lanes == 1) {
    for (int64_t j = 0; j < length; j++)
      vectors[j * spacing] = SPLAT(*AT(lines, 0, 0, j));
  } else if (lines.step == 1) {
    for (int64_t j = 0; j < length; j++)
      vectors[j * spacing] = LOAD_FIRST(AT(lines, 0, 0, j), lanes);
  } else if (lines.column_stride == 1) {
    for (int64_t j = 0; j < length; j += WIDTH) {
      int64_t count = vc_smaller(length - j, WIDTH);
      VECTOR block[VC_TYPED(vc_width)];
#pragma GCC unroll 16
      for (int lane = 0; lane < WIDTH; lane++)
        block[lane] = LOAD_FIRST(AT(lines, vc_smaller(lane, lanes - 1), 0, j), count);
      VC_TYPED(vc_transpose)(block);
#pragma GCC unroll 16
      for (int i = 0; i < WIDTH; i++)
        if (i < count)
          vectors[(j + i) * spacing] = block[i];
    }
  } else {
    for (int64_t j = 0; j < length; j++)
      for (int lane = 0; lane < WIDTH; lane++)
        vectors[j * spacing][lane] = *AT(lines, vc_smaller(lane, lanes - 1), 0, j);
  }
}

static void VC_TYPED(scatter_line)(VECTOR *vectors, int64_t spacing, vc_matrices lines,
                                   int64_t length, int64_t lanes) {
  if (lines.step == 1) {
    for (int64_t j = 0; j < length; j++)
      STORE_FIRST(AT(lines, 0, 0, j), vectors[j * spacing], lanes);
  } else if (lines.column_stride == 1 && lanes > 1) {
    for (int64_t j = 0; j < length; j += WIDTH) {
      int64_t count = vc_smaller(length - j, WIDTH);
      VECTOR block[VC_TYPED(vc_width)];
#pragma GCC unroll 16
      for (int i = 0; i < WIDTH; i++)
        block[i] = vectors[(j + vc_smaller(i, count - 1)) * spacing];
      VC_TYPED(vc_transpose)(block);
#pragma GCC unroll 16
      for (int lane = 0; lane < WIDTH; lane++)
        if (lane < lanes)
          STORE_FIRST(AT(lines, lane, 0, j), block[lane], count);
    }
  } else {
    for (int lane = 0; lane < lanes; lane++)
      for (int64_t j = 0; j < length; j++)
        *AT(lines, lane, 0, j) = vectors[j * spacing][lane];
  }
}

typedef void VC_TYPED(move_fn)(VECTOR *vectors, int64_t spacing, vc_matrices lines, int64_t length,
                               int64_t lanes);

/* Applies one of those two to the longest lines of adjacent elements that the matrices have. */
OUT_OF_LINE void VC_TYPED(move_lanes)(VC_TYPED(move_fn) * move, VECTOR *vectors,
                                      vc_matrices matrices, int64_t rows, int64_t columns,
                                      int64_t lanes) {
  if (columns > 1 && matrices.row_stride == columns * matrices.column_stride) {
    move(vectors, 1, matrices, rows * columns, lanes);
    return;
  }
  bool by_columns = columns == 1 || matrices.row_stride == 1;
  if (by_columns)
    matrices = vc_matrices_transposed(matrices);
  vc_matrices lines = matrices;
  for (int64_t i = 0; i < (by_columns ? columns : rows); i++) {
    lines.data = AT(matrices, 0, i, 0);
    if (by_columns)
      move(vectors + i, columns, lines, rows, lanes);
    else
      move(vectors + i * columns, 1, lines, columns, lanes);
  }
}

static void VC_TYPED(gather)(VECTOR *to, vc_matrices from, int64_t matrix, int64_t column,
                             int64_t rows, int64_t columns, int64_t lanes) {
  from.data = AT(from, matrix, 0, column);
  VC_TYPED(move_lanes)(VC_TYPED(gather_line), to, from, rows, columns, lanes);
}

static void VC_TYPED(scatter)(VECTOR *from, vc_matrices to, int64_t matrix, int64_t column,
                              int64_t rows, int64_t columns, int64_t lanes) {
  to.data = AT(to, matrix, 0, column);
  VC_TYPED(move_lanes)(VC_TYPED(scatter_line), from, to, rows, columns, lanes);
}

VC_INLINE bool VC_TYPED(any_lane)(MASK mask) { return vc_mask_bytes((vc_mask_i32)mask) != 0; }

/* How many of the first `lanes` come before one that is set. */
VC_INLINE int64_t VC_TYPED(lanes_before)(MASK mask, int64_t lanes) {
  int64_t lane = VC_TYPED(any_lane)(mask) ? 0 : lanes;
  while (lane < lanes && !mask[lane])
    lane++;
  return lane;
}
