/* Moving lines between memory and vectors, for one dtype.
 *
 * A tile is up to WIDTH lines side by side: its vector i holds element i of each, then zeros. */

VC_INLINE ELEMENT *VC_TYPED(line_start)(vc_strided operand, int64_t line) {
  return (ELEMENT *)operand.data + line * operand.across;
}

/* How many of `count` things from `first` on fit a vector. */
VC_INLINE int64_t VC_TYPED(filling)(int64_t first, int64_t count) {
  return vc_smaller(count - first, WIDTH);
}

/* These two are slow whatever is done, so they stay out of line. */
__attribute__((noinline, unused)) static VECTOR VC_TYPED(gather)(const ELEMENT *from,
                                                                 int64_t stride, int64_t count) {
  VECTOR vector = {0};
  for (int j = 0; j < WIDTH; j++)
    vector[j] = j < count ? from[j * stride] : 0;
  return vector;
}

__attribute__((noinline, unused)) static void VC_TYPED(scatter)(ELEMENT *to, int64_t stride,
                                                                VECTOR vector, int64_t count) {
  for (int64_t j = 0; j < count; j++)
    to[j * stride] = vector[j];
}

VC_INLINE VECTOR VC_TYPED(load_some)(const ELEMENT *from, int64_t stride, int64_t count) {
  if (stride != 1)
    return VC_TYPED(gather)(from, stride, count);
  return count == WIDTH ? LOAD(from) : LOAD_FIRST(from, count);
}

VC_INLINE void VC_TYPED(store_some)(ELEMENT *to, int64_t stride, VECTOR vector, int64_t count) {
  if (stride != 1)
    VC_TYPED(scatter)(to, stride, vector, count);
  else if (count == WIDTH)
    STORE(to, vector);
  else
    STORE_FIRST(to, vector, count);
}

/* The lines from `first` on, as a tile in the first buffer. */
__attribute__((unused)) static ELEMENT *VC_TYPED(load_tile)(const vc_lines *lines, int64_t first) {
  ELEMENT *tile = lines->buffers[0];
  vc_strided in = lines->in;
  const ELEMENT *from = VC_TYPED(line_start)(in, first);
  int64_t count = VC_TYPED(filling)(first, lines->count);
  int64_t length = lines->length;
  if (in.along != 1) {
    for (int64_t i = 0; i < length; i++)
      STORE(tile + i * WIDTH, VC_TYPED(load_some)(from + i * in.along, in.across, count));
    return tile;
  }
  for (int64_t i = 0; i < length; i += WIDTH) {
    int64_t part = VC_TYPED(filling)(i, length);
    VECTOR block[WIDTH];
    for (int j = 0; j < WIDTH; j++)
      block[j] = j < count ? LOAD_FIRST(from + j * in.across + i, part) : (VECTOR){0};
    VC_TYPED(vc_transpose)(block);
    for (int j = 0; j < WIDTH; j++)
      if (j < part)
        STORE(tile + (i + j) * WIDTH, block[j]);
  }
  return tile;
}

/* The reverse: from the first buffer to the result's lines. */
__attribute__((unused)) static void VC_TYPED(store_tile)(const vc_lines *lines, int64_t first) {
  const ELEMENT *tile = lines->buffers[0];
  vc_strided out = lines->out;
  ELEMENT *to = VC_TYPED(line_start)(out, first);
  int64_t count = VC_TYPED(filling)(first, lines->count);
  int64_t length = lines->length;
  if (out.along != 1) {
    for (int64_t i = 0; i < length; i++) {
      VECTOR elements = LOAD(tile + i * WIDTH);
      VC_TYPED(store_some)(to + i * out.along, out.across, elements, count);
    }
    return;
  }
  for (int64_t i = 0; i < length; i += WIDTH) {
    int64_t part = VC_TYPED(filling)(i, length);
    VECTOR block[WIDTH];
    for (int j = 0; j < WIDTH; j++)
      block[j] = j < part ? LOAD(tile + (i + j) * WIDTH) : (VECTOR){0};
    VC_TYPED(vc_transpose)(block);
    for (int j = 0; j < WIDTH; j++)
      if (j < count)
        VC_TYPED(store_some)(to + j * out.across + i, 1, block[j], part);
  }
}

/* Tiles pay where a line is strided, or so short that its tail would be much of the work. */
VC_INLINE bool VC_TYPED(prefers_tiles)(const vc_lines *lines) {
  return lines->length <= VC_LONGEST_TILE && (lines->in.along != 1 || lines->length < 3 * WIDTH);
}

VC_INLINE void VC_TYPED(copy_line)(ELEMENT *to, int64_t to_stride, const ELEMENT *from,
                                   int64_t from_stride, int64_t length) {
  for (int64_t i = 0; i < length; i++)
    to[i * to_stride] = from[i * from_stride];
}

/* A line of the input, copied to the first buffer if it is strided. */
VC_INLINE const ELEMENT *VC_TYPED(contiguous_line)(const vc_lines *lines, int64_t line) {
  const ELEMENT *start = VC_TYPED(line_start)(lines->in, line);
  if (lines->in.along == 1)
    return start;
  VC_TYPED(copy_line)(lines->buffers[0], 1, start, lines->in.along, lines->length);
  return lines->buffers[0];
}
