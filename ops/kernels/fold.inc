/* The kernels of fold.h, for one dtype. */
#include "ops/kernels/accumulate.inc"
#include "ops/kernels/line_access.inc"

/* As fold_each, and with the same bits, for WIDTH lines too short to repay a loop of their own. */
VC_INLINE VECTOR VC_TYPED(fold_each_short)(vc_fold fold, const ELEMENT *from, vc_lines lines) {
  VECTOR parts[WIDTH];
  for (int j = 0; j < WIDTH; j++)
    parts[j] = VC_TYPED(identity)(fold);
  int64_t i = 0;
#pragma GCC unroll 1
  for (; i + WIDTH <= lines.length; i += WIDTH)
    for (int j = 0; j < WIDTH; j++)
      parts[j] = VC_TYPED(combine)(fold, parts[j], LOAD(from + j * lines.in.across + i));
  int64_t rest = lines.length - i;
  for (int j = 0; rest > 0 && j < WIDTH; j++) {
    VECTOR tail = LOAD_FIRST(from + j * lines.in.across + i, rest);
    parts[j] = VC_TYPED(combine)(fold, parts[j], VC_TYPED(keep_first)(fold, tail, rest));
  }
  return VC_TYPED(fold_within_each)(fold, parts);
}

/* For lines that follow one another in memory, and are no longer than `slot`, a power of two: a
 * vector takes as many as it has slots. Returns how many were done. They have fold_each's bits. */
VC_INLINE int64_t VC_TYPED(fold_packed)(vc_fold fold, vc_lines lines, int slot, bool is_full) {
  int64_t length = is_full ? slot : lines.length;
  int64_t loaded = WIDTH / slot * length;
  vc_permutation spread = {0};
  MASK is_used = {0};
  for (int i = 0; !is_full && i < WIDTH; i++) {
    vc_set_source(&spread, sizeof(ELEMENT), i, i / slot * length + i % slot);
    is_used[i] = -(i % slot < length);
  }
  const ELEMENT *from = lines.in.data;
  int64_t first = 0;
  for (; first + WIDTH <= lines.count; first += WIDTH) {
    VECTOR parts[WIDTH];
#pragma GCC unroll 16
    for (int j = 0; j < slot; j++, from += loaded) {
      parts[j] = is_full ? LOAD(from) : LOAD_FIRST(from, loaded);
      if (!is_full && slot < WIDTH)
        parts[j] = (VECTOR)vc_permute_f32((vc_vector_f32)parts[j], spread);
      if (!is_full)
        parts[j] = BLEND(is_used, parts[j], VC_TYPED(identity)(fold));
    }
    VECTOR totals = VC_TYPED(fold_slots)(fold, parts, slot);
    STORE((ELEMENT *)lines.out.data + first,
          VC_TYPED(combine)(fold, VC_TYPED(identity)(fold), totals));
  }
  return first;
}

VC_INLINE int64_t VC_TYPED(fold_if_packed)(vc_fold fold, vc_lines lines) {
  enum { SMALL_SLOT = (WIDTH + 3) / 4 };
  if (lines.count < WIDTH || lines.in.across != lines.length || lines.out.across != 1)
    return 0;
  if (lines.length == WIDTH)
    return VC_TYPED(fold_packed)(fold, lines, WIDTH, true);
  if (lines.length > WIDTH)
    return 0;
  if (lines.length <= SMALL_SLOT)
    return VC_TYPED(fold_packed)(fold, lines, SMALL_SLOT, false);
  return lines.length <= WIDTH / 2 ? VC_TYPED(fold_packed)(fold, lines, WIDTH / 2, false)
                                   : VC_TYPED(fold_packed)(fold, lines, WIDTH, false);
}

VC_INLINE void VC_TYPED(fold_along)(vc_fold fold, vc_lines lines) {
  int64_t done = VC_TYPED(fold_if_packed)(fold, lines);
  for (int64_t first = done; first < lines.count; first += WIDTH) {
    const ELEMENT *from = VC_TYPED(line_start)(lines.in, first);
    int64_t count = VC_TYPED(filling)(first, lines.count);
    VECTOR totals = count == WIDTH && lines.length < VC_CHAINS * WIDTH
                        ? VC_TYPED(fold_each_short)(fold, from, lines)
                        : VC_TYPED(fold_each)(fold, from, lines.in.across, count, lines.length);
    VC_TYPED(store_some)(VC_TYPED(line_start)(lines.out, first), lines.out.across, totals, count);
  }
}

/* Folds `depth` elements of each of `count` lines into their totals. */
VC_INLINE void VC_TYPED(fold_layer)(vc_fold fold, VECTOR *totals, const ELEMENT *from,
                                    vc_strided in, int64_t count, int depth) {
  int64_t line = 0;
  for (; in.across == 1 && line + WIDTH <= count; line += WIDTH, totals++) {
    VECTOR layer = LOAD(from + line);
    for (int i = 1; i < depth; i++)
      layer = VC_TYPED(combine)(fold, layer, LOAD(from + line + i * in.along));
    *totals = VC_TYPED(combine)(fold, *totals, layer);
  }
  for (; line < count; line += WIDTH, totals++) {
    const ELEMENT *start = from + line * in.across;
    int64_t part = VC_TYPED(filling)(line, count);
    VECTOR layer = VC_TYPED(load_some)(start, in.across, part);
#pragma GCC unroll 1
    for (int i = 1; i < depth; i++)
      layer = VC_TYPED(combine)(fold, layer,
                                VC_TYPED(load_some)(start + i * in.along, in.across, part));
    *totals = VC_TYPED(combine)(fold, *totals, layer);
  }
}

/* A band of lines at a time, whose totals stay in the level-1 cache while a few long runs of
 * memory stream past. */
VC_INLINE void VC_TYPED(fold_across)(vc_fold fold, vc_lines lines) {
  enum { BAND_VECTORS = 8192 / sizeof(VECTOR), BAND = BAND_VECTORS * WIDTH, DEPTH = 8 };
  VECTOR totals[BAND_VECTORS];
  for (int64_t first = 0; first < lines.count; first += BAND) {
    const ELEMENT *from = VC_TYPED(line_start)(lines.in, first);
    int64_t count = vc_smaller(lines.count - first, BAND);
    for (int64_t line = 0; line < count; line += WIDTH)
      totals[line / WIDTH] = VC_TYPED(identity)(fold);
    int64_t i = 0;
    for (; i + DEPTH <= lines.length; i += DEPTH)
      VC_TYPED(fold_layer)(fold, totals, from + i * lines.in.along, lines.in, count, DEPTH);
    for (; i < lines.length; i++)
      VC_TYPED(fold_layer)(fold, totals, from + i * lines.in.along, lines.in, count, 1);
    for (int64_t line = 0; line < count; line += WIDTH) {
      ELEMENT *to = VC_TYPED(line_start)(lines.out, first + line);
      int64_t part = VC_TYPED(filling)(line, count);
      VC_TYPED(store_some)(to, lines.out.across, totals[line / WIDTH], part);
    }
  }
}

VC_INLINE void VC_TYPED(fold_lines)(vc_fold fold, const vc_lines *lines) {
  if (lines->in.along == 1)
    VC_TYPED(fold_along)(fold, *lines);
  else
    VC_TYPED(fold_across)(fold, *lines);
}

static void VC_TYPED(sum)(const vc_lines *lines) { VC_TYPED(fold_lines)(VC_FOLD_SUM, lines); }
static void VC_TYPED(product)(const vc_lines *lines) {
  VC_TYPED(fold_lines)(VC_FOLD_PRODUCT, lines);
}
static void VC_TYPED(max)(const vc_lines *lines) { VC_TYPED(fold_lines)(VC_FOLD_MAX, lines); }
static void VC_TYPED(min)(const vc_lines *lines) { VC_TYPED(fold_lines)(VC_FOLD_MIN, lines); }

#undef VC_TYPE
