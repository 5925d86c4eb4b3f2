#include "ops/kernels/fold.h"

#include "ops/kernels/bytes.h"
#include "ops/kernels/line_vectors.h"

#define VC_TYPE f32
#include "ops/kernels/fold.inc"
#define VC_TYPE f64
#include "ops/kernels/fold.inc"
#define VC_TYPE i64
#include "ops/kernels/fold.inc"

/* Up to a vector of them, and then zeros. */
VC_INLINE vc_vector_i8 load_bools(const char *from, int64_t count) {
  if (count >= vc_width_i8)
    return vc_load_i8((const int8_t *)from);
  vc_vector_i8 bools = vc_load_bytes(from, count);
  return bools & (bools != VC_PADDING);
}

/* What the fold makes of a line in which `count` bools are true. */
VC_INLINE void record_count(vc_fold fold, vc_lines lines, int64_t line, int64_t count) {
  if (fold == VC_FOLD_SUM)
    ((int64_t *)lines.out.data)[line * lines.out.across] = count;
  else
    ((bool *)lines.out.data)[line * lines.out.across] =
        fold == VC_FOLD_MAX ? count > 0 : count == lines.length;
}

VC_INLINE void count_each(vc_fold fold, vc_lines lines) {
  for (int64_t line = 0; line < lines.count; line++) {
    const char *from = (const char *)lines.in.data + line * lines.in.across;
    int64_t count = 0;
#pragma GCC unroll 1
    for (int64_t i = 0; i < lines.length; i++)
      count += from[i * lines.in.along];
    record_count(fold, lines, line, count);
  }
}

VC_INLINE void count_along(vc_fold fold, vc_lines lines) {
  for (int64_t line = 0; line < lines.count; line++) {
    const char *from = (const char *)lines.in.data + line * lines.in.across;
    int64_t count = 0;
    for (int64_t i = 0; i < lines.length; i += vc_width_i8)
      count += __builtin_popcountll(
          vc_mask_bytes((vc_mask_i32)(load_bools(from + i, lines.length - i) != 0)));
    record_count(fold, lines, line, count);
  }
}

/* The counts are kept a byte each, and added up before they could overflow. */
VC_INLINE void count_across(vc_fold fold, vc_lines lines) {
  for (int64_t first = 0; first < lines.count; first += vc_width_i8) {
    const char *from = (const char *)lines.in.data + first;
    int64_t count = vc_smaller(lines.count - first, vc_width_i8);
    int16_t totals[vc_width_i8] = {0};
    for (int64_t i = 0; i < lines.length;) {
      vc_vector_i8 counts = {0};
      for (int64_t end = vc_smaller(i + INT8_MAX, lines.length); i < end; i++)
        counts += load_bools(from + i * lines.in.along, count);
      for (int line = 0; line < vc_width_i8; line++)
        totals[line] = (int16_t)(totals[line] + counts[line]);
    }
    for (int64_t line = 0; line < count; line++)
      record_count(fold, lines, first + line, totals[line]);
  }
}

VC_INLINE void fold_bools(vc_fold fold, const vc_lines *lines) {
  if (lines->in.along == 1)
    count_along(fold, *lines);
  else if (lines->in.across == 1)
    count_across(fold, *lines);
  else
    count_each(fold, *lines);
}

static void sum_boolean(const vc_lines *lines) { fold_bools(VC_FOLD_SUM, lines); }
static void max_boolean(const vc_lines *lines) { fold_bools(VC_FOLD_MAX, lines); }
static void min_boolean(const vc_lines *lines) { fold_bools(VC_FOLD_MIN, lines); }

#define WITH_BOOLS(name)                                                                           \
  {                                                                                                \
    {                                                                                              \
      [VC_BOOL] = name##_boolean, [VC_I64] = name##_i64, [VC_F32] = name##_f32,                    \
      [VC_F64] = name##_f64                                                                        \
    }                                                                                              \
  }

const vc_fold_kernels VC_THIS_ISA(vc_folds) = {
    [VC_FOLD_SUM] = WITH_BOOLS(sum),
    [VC_FOLD_PRODUCT] = VC_FOR_WIDE_DTYPES(product),
    [VC_FOLD_MAX] = WITH_BOOLS(max),
    [VC_FOLD_MIN] = WITH_BOOLS(min),
};
