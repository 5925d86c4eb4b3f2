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

VC_INLINE void VC_TYPED(fold_along)(vc_fold fold, vc_lines lines) {
  for (int64_t first = 0; first < lines.count; first += WIDTH) {
    const ELEMENT *from = VC_TYPED(line_start)(lines.in, first);
    int64_t count = VC_TYPED(filling)(first, lines.count);
    VECTOR totals = count == WIDTH && lines.length < VC_CHAINS * WIDTH
                        ? VC_TYPED(fold_each_short)(fold, from, lines)
                        : VC_TYPED(fold_each)(fold, VC_TYPED(itself), (VECTOR){0}, from,
                                              lines.in.across, count, lines.length);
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
static void VC_TYPED(max)(const vc_lines *lines) { VC_TYPED(fold_lines)(VC_FOLD_MAX, lines); }

/* Where the elements are the greatest, given that any NaN makes the greatest NaN. */
VC_INLINE MASK VC_TYPED(attains)(VECTOR x, VECTOR greatest) {
  return (x == greatest) | VC_TYPED(vc_is_nan)(x);
}

static void VC_TYPED(record_choice)(const vc_lines *lines, int64_t line, int64_t index) {
  *VC_TYPED(line_start)(lines->out, line) =
      VC_TYPED(line_start)(lines->in, line)[index * lines->in.along];
  ((int64_t *)lines->indices.data)[line * lines->indices.across] = index;
}

static void VC_TYPED(locate_max_in_tile)(const vc_lines *lines, int64_t first) {
  const ELEMENT *tile = VC_TYPED(load_tile)(lines, first);
  VECTOR greatest = VC_TYPED(accumulate_plain)(VC_FOLD_MAX, tile, lines->length * WIDTH);
  MASK chosen = {0};
  for (int32_t i = (int32_t)lines->length - 1; i >= 0; i--) {
    MASK found = VC_TYPED(attains)(LOAD(tile + i * WIDTH), greatest);
    chosen = (found & i) | (~found & chosen);
  }
  for (int64_t j = 0; j < VC_TYPED(filling)(first, lines->count); j++)
    VC_TYPED(record_choice)(lines, first + j, chosen[j]);
}

static void VC_TYPED(locate_max_in_line)(const vc_lines *lines, int64_t line) {
  const ELEMENT *from = VC_TYPED(contiguous_line)(lines, line);
  VECTOR parts = VC_TYPED(accumulate_plain)(VC_FOLD_MAX, from, lines->length);
  VECTOR greatest = VC_TYPED(fold_within)(VC_FOLD_MAX, parts);
  /* Some element attains it, and comes before the padding, which may seem to. */
  for (int64_t i = 0;; i += WIDTH) {
    VECTOR x = VC_TYPED(load_some)(from + i, 1, VC_TYPED(filling)(i, lines->length));
    uint64_t bytes = vc_mask_bytes((vc_mask_i32)VC_TYPED(attains)(x, greatest));
    if (bytes != 0) {
      VC_TYPED(record_choice)(lines, line, i + __builtin_ctzll(bytes) / (int)sizeof(ELEMENT));
      return;
    }
  }
}

static void VC_TYPED(locate_max)(const vc_lines *lines) {
  if (VC_TYPED(prefers_tiles)(lines))
    for (int64_t first = 0; first < lines->count; first += WIDTH)
      VC_TYPED(locate_max_in_tile)(lines, first);
  else
    for (int64_t line = 0; line < lines->count; line++)
      VC_TYPED(locate_max_in_line)(lines, line);
}

/* Advances `count` lines together. With unit strides the compiler vectorises across them. */
VC_INLINE void VC_TYPED(run_band)(vc_lines lines, int64_t first, int64_t count,
                                  VC_TYPED(running) *restrict sums) {
  for (int64_t j = 0; j < count; j++)
    sums[j] = 0;
  for (int64_t i = 0; i < lines.length; i++) {
    const ELEMENT *restrict from = VC_TYPED(line_start)(lines.in, first) + i * lines.in.along;
    ELEMENT *restrict to = VC_TYPED(line_start)(lines.out, first) + i * lines.out.along;
    for (int64_t j = 0; j < count; j++) {
      sums[j] += (VC_TYPED(running))from[j * lines.in.across];
      to[j * lines.out.across] = (ELEMENT)sums[j];
    }
  }
}

static void VC_TYPED(running_sum)(const vc_lines *lines) {
  enum { BAND = 512 };
  vc_lines local = *lines;
  int64_t first = 0;
  if (local.in.across == 1 && local.out.across == 1 && local.count >= VC_CHAINS) {
    VC_TYPED(running) sums[BAND];
    for (; first < local.count; first += BAND)
      VC_TYPED(run_band)(local, first, vc_smaller(local.count - first, BAND), sums);
    return;
  }
  VC_TYPED(running) sums[VC_CHAINS];
  for (; first + VC_CHAINS <= local.count; first += VC_CHAINS)
    VC_TYPED(run_band)(local, first, VC_CHAINS, sums);
  for (; first < local.count; first++)
    VC_TYPED(run_band)(local, first, 1, sums);
}

#undef VC_TYPE
