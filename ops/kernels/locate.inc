/* The kernels of locate.h, for one dtype. `fold` is VC_FOLD_MAX or VC_FOLD_MIN. */
#include "ops/kernels/accumulate.inc"
#include "ops/kernels/line_access.inc"

/* Where the elements are the extreme, given that any NaN makes that NaN. */
VC_INLINE MASK VC_TYPED(attains)(VECTOR x, VECTOR extreme) {
  return (x == extreme) | VC_TYPED(vc_is_nan)(x);
}

/* The value is taken from the chosen element, since the fold may give a zero of the other sign. */
VC_INLINE void VC_TYPED(locate_in_tile)(vc_fold fold, const vc_lines *lines, int64_t first) {
  const ELEMENT *tile = VC_TYPED(load_tile)(lines, first);
  VECTOR extreme = VC_TYPED(accumulate)(fold, tile, lines->length * WIDTH);
  VECTOR values = extreme;
  MASK chosen = {0};
  for (int32_t i = (int32_t)lines->length - 1; i >= 0; i--) {
    VECTOR x = LOAD(tile + i * WIDTH);
    MASK found = VC_TYPED(attains)(x, extreme);
    chosen = (found & i) | (~found & chosen);
    values = BLEND(found, x, values);
  }
  int64_t count = VC_TYPED(filling)(first, lines->count);
  VC_TYPED(store_some)(VC_TYPED(line_start)(lines->out, first), lines->out.across, values, count);
  int64_t across = lines->indices.across;
  int64_t *indices = (int64_t *)lines->indices.data + first * across;
  if (across == 1 && count == WIDTH)
    for (int j = 0; j < WIDTH; j++)
      indices[j] = chosen[j];
  else
    for (int j = 0; j < count; j++)
      indices[j * across] = chosen[j];
}

VC_INLINE void VC_TYPED(locate_in_line)(vc_fold fold, const vc_lines *lines, int64_t line) {
  const ELEMENT *from = VC_TYPED(contiguous_line)(lines, line);
  VECTOR extreme = VC_TYPED(fold_within)(fold, VC_TYPED(accumulate)(fold, from, lines->length));
  /* Some element attains it, and comes before the padding, which may seem to. */
  for (int64_t i = 0;; i += WIDTH) {
    VECTOR x = VC_TYPED(load_some)(from + i, 1, VC_TYPED(filling)(i, lines->length));
    uint64_t bytes = vc_mask_bytes((vc_mask_i32)VC_TYPED(attains)(x, extreme));
    if (bytes != 0) {
      int64_t index = i + __builtin_ctzll(bytes) / (int)sizeof(ELEMENT);
      *VC_TYPED(line_start)(lines->out, line) = from[index];
      ((int64_t *)lines->indices.data)[line * lines->indices.across] = index;
      return;
    }
  }
}

VC_INLINE void VC_TYPED(locate)(vc_fold fold, const vc_lines *lines) {
  if (VC_TYPED(prefers_tiles)(lines))
    for (int64_t first = 0; first < lines->count; first += WIDTH)
      VC_TYPED(locate_in_tile)(fold, lines, first);
  else
    for (int64_t line = 0; line < lines->count; line++)
      VC_TYPED(locate_in_line)(fold, lines, line);
}

static void VC_TYPED(locate_max)(const vc_lines *lines) { VC_TYPED(locate)(VC_FOLD_MAX, lines); }
static void VC_TYPED(locate_min)(const vc_lines *lines) { VC_TYPED(locate)(VC_FOLD_MIN, lines); }

#undef VC_TYPE
