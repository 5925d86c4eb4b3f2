/* The kernels of scan.h, for one dtype. */
#include "ops/kernels/line_access.inc"

/* Advances `count` lines together. With unit strides the compiler vectorises across them. */
VC_INLINE void VC_TYPED(run_band)(vc_fold fold, vc_lines lines, int64_t first, int64_t count,
                                  VC_TYPED(running) *restrict totals) {
  for (int64_t j = 0; j < count; j++)
    totals[j] = fold == VC_FOLD_PRODUCT;
  for (int64_t i = 0; i < lines.length; i++) {
    const ELEMENT *restrict from = VC_TYPED(line_start)(lines.in, first) + i * lines.in.along;
    ELEMENT *restrict to = VC_TYPED(line_start)(lines.out, first) + i * lines.out.along;
    for (int64_t j = 0; j < count; j++) {
      VC_TYPED(running) x = (VC_TYPED(running))from[j * lines.in.across];
      totals[j] = fold == VC_FOLD_PRODUCT ? totals[j] * x : totals[j] + x;
      to[j * lines.out.across] = (ELEMENT)totals[j];
    }
  }
}

VC_INLINE void VC_TYPED(run_bands)(vc_fold fold, const vc_lines *lines) {
  enum { BAND = 512 };
  vc_lines local = *lines;
  int64_t first = 0;
  if (local.in.across == 1 && local.out.across == 1 && local.count >= VC_CHAINS) {
    VC_TYPED(running) totals[BAND];
    for (; first < local.count; first += BAND)
      VC_TYPED(run_band)(fold, local, first, vc_smaller(local.count - first, BAND), totals);
    return;
  }
  VC_TYPED(running) totals[VC_CHAINS];
  for (; first + VC_CHAINS <= local.count; first += VC_CHAINS)
    VC_TYPED(run_band)(fold, local, first, VC_CHAINS, totals);
  for (; first < local.count; first++)
    VC_TYPED(run_band)(fold, local, first, 1, totals);
}

static void VC_TYPED(running_sum)(const vc_lines *lines) {
  VC_TYPED(run_bands)(VC_FOLD_SUM, lines);
}

static void VC_TYPED(running_product)(const vc_lines *lines) {
  VC_TYPED(run_bands)(VC_FOLD_PRODUCT, lines);
}

/* Advances up to WIDTH lines that lie side by side in every operand. */
static void VC_TYPED(running_max_across)(vc_lines lines, int64_t first) {
  int64_t count = VC_TYPED(filling)(first, lines.count);
  VECTOR greatest = SPLAT(VC_TYPED(vc_lowest));
  MASK chosen = {0};
  for (int32_t i = 0; i < lines.length; i++) {
    VECTOR x = LOAD_FIRST((const ELEMENT *)lines.in.data + first + i * lines.in.along, count);
    MASK leads = (x >= greatest) | VC_TYPED(vc_is_nan)(x);
    greatest = BLEND(leads, x, greatest);
    chosen = (leads & i) | (~leads & chosen);
    STORE_FIRST((ELEMENT *)lines.out.data + first + i * lines.out.along, greatest, count);
    int64_t *indices = (int64_t *)lines.indices.data + first + i * lines.indices.along;
    for (int j = 0; j < WIDTH; j++)
      if (j < count)
        indices[j] = chosen[j];
  }
}

static void VC_TYPED(running_max_along)(vc_lines lines, int64_t line) {
  const ELEMENT *from = VC_TYPED(line_start)(lines.in, line);
  ELEMENT *values = VC_TYPED(line_start)(lines.out, line);
  int64_t *indices = (int64_t *)lines.indices.data + line * lines.indices.across;
  ELEMENT greatest = from[0];
  for (int64_t i = 0, chosen = 0; i < lines.length; i++) {
    ELEMENT x = from[i * lines.in.along];
    if (x >= greatest || isnan((double)x)) {
      greatest = x;
      chosen = i;
    }
    values[i * lines.out.along] = greatest;
    indices[i * lines.indices.along] = chosen;
  }
}

static void VC_TYPED(running_max)(const vc_lines *lines) {
  if (lines->in.across == 1 && lines->out.across == 1 && lines->indices.across == 1 &&
      lines->length <= INT32_MAX)
    for (int64_t first = 0; first < lines->count; first += WIDTH)
      VC_TYPED(running_max_across)(*lines, first);
  else
    for (int64_t line = 0; line < lines->count; line++)
      VC_TYPED(running_max_along)(*lines, line);
}

#undef VC_TYPE
