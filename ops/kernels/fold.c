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

static void count_each(vc_lines lines) {
  for (int64_t line = 0; line < lines.count; line++) {
    const char *from = (const char *)lines.in.data + line * lines.in.across;
    int count = 0;
#pragma GCC unroll 1
    for (int64_t i = 0; i < lines.length; i++)
      count += from[i * lines.in.along];
    ((char *)lines.out.data)[line * lines.out.across] = (char)count;
  }
}

static void count_along(vc_lines lines) {
  for (int64_t line = 0; line < lines.count; line++) {
    const char *from = (const char *)lines.in.data + line * lines.in.across;
    vc_vector_i8 counts = {0};
    for (int64_t i = 0; i < lines.length; i += vc_width_i8)
      counts += load_bools(from + i, lines.length - i);
    uint64_t word = 0;
    for (int i = 0; i < vc_width_i64; i++)
      word += ((vc_wrapping_vector)counts)[i];
    /* The product's top byte is the sum of all eight. */
    ((char *)lines.out.data)[line * lines.out.across] = (char)(word * 0x0101010101010101U >> 56);
  }
}

static void count_across(vc_lines lines) {
  for (int64_t first = 0; first < lines.count; first += vc_width_i8) {
    const char *from = (const char *)lines.in.data + first;
    char *to = (char *)lines.out.data + first * lines.out.across;
    int64_t count = vc_smaller(lines.count - first, vc_width_i8);
    vc_vector_i8 counts = {0};
    for (int64_t i = 0; i < lines.length; i++)
      counts += load_bools(from + i * lines.in.along, count);
    if (lines.out.across == 1 && count == vc_width_i8)
      vc_store_i8((int8_t *)to, counts);
    else if (lines.out.across == 1)
      vc_store_bytes(to, counts, count);
    else
      for (int64_t line = 0; line < count; line++)
        to[line * lines.out.across] = (char)counts[line];
  }
}

static void count_bools(const vc_lines *lines) {
  if (lines->in.along == 1 && lines->length > (int64_t)sizeof(uint64_t))
    count_along(*lines);
  else if (lines->in.across == 1)
    count_across(*lines);
  else
    count_each(*lines);
}

const vc_fold_kernels VC_THIS_ISA(vc_folds) = {
    [VC_FOLD_SUM] =
        {{[VC_BOOL] = count_bools, [VC_I64] = sum_i64, [VC_F32] = sum_f32, [VC_F64] = sum_f64}},
    [VC_FOLD_PRODUCT] = VC_FOR_WIDE_DTYPES(product),
    [VC_FOLD_MAX] = VC_FOR_WIDE_DTYPES(max),
};
