/* The kernel of locate.h, for one dtype. */
#include "ops/kernels/accumulate.inc"
#include "ops/kernels/line_access.inc"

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
  VECTOR greatest = VC_TYPED(accumulate)(VC_FOLD_MAX, tile, lines->length * WIDTH);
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
  VECTOR parts = VC_TYPED(accumulate)(VC_FOLD_MAX, from, lines->length);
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

#undef VC_TYPE
