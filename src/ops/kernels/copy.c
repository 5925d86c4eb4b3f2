#include "ops/kernels/copy.h"

#include "base/common.h"
#include "ops/kernels/bytes.h"

/* ZIP(a, b, width, first) is a[first], b[first], a[first + 1], b[first + 1] and so on. */
#define ZIP_2(i, width) (i), (i) + (width)
#define ZIP_4(i, width) ZIP_2(i, width), ZIP_2((i) + 1, width)
#define ZIP_8(i, width) ZIP_4(i, width), ZIP_4((i) + 2, width)
#define ZIP_16(i, width) ZIP_8(i, width), ZIP_8((i) + 4, width)
#if defined(__clang__)
#define ZIP(a, b, width, first) __builtin_shufflevector(a, b, VC_JOIN(ZIP, width)(first, width))
#else
#define ZIP(a, b, width, first)                                                                    \
  __builtin_shuffle(a, b, (__typeof__(a)){VC_JOIN(ZIP, width)(first, width)})
#endif

#if VC_VECTOR_BYTES == 64
#define WIDTH_i32 16
#define WIDTH_i64 8
#elif VC_VECTOR_BYTES == 32
#define WIDTH_i32 8
#define WIDTH_i64 4
#else
#define WIDTH_i32 4
#define WIDTH_i64 2
#endif

enum {
  LONG_ROW = 2048,    /* from this many bytes, the C library's copy repays its call */
  FEWEST_COLUMNS = 4, /* that repay a vector */
  SHORT_LOOP = 16,    /* fewer columns than this are better made the outer loop */
};

static void move_adjacent(vc_plane to, vc_plane from, int64_t bytes, int64_t rows) {
  int64_t tail = bytes & (VC_VECTOR_BYTES - 1);
  int64_t body = bytes - tail;
  for (; rows > 0; rows--, to.data += to.row_step, from.data += from.row_step) {
    if (bytes >= LONG_ROW) {
      memcpy(to.data, from.data, (size_t)bytes);
      continue;
    }
    for (int64_t offset = 0; offset < body; offset += VC_VECTOR_BYTES)
      memcpy(to.data + offset, from.data + offset, VC_VECTOR_BYTES);
    if (tail != 0)
      vc_store_bytes(to.data + body, vc_load_bytes(from.data + body, tail), tail);
  }
}

/* Each row of `from` is one element, of `size` bytes. */
static void fill_rows(vc_plane to, vc_plane from, int64_t size, int64_t bytes, int64_t rows) {
  int64_t tail = bytes & (VC_VECTOR_BYTES - 1);
  int64_t body = bytes - tail;
  for (; rows > 0; rows--, to.data += to.row_step, from.data += from.row_step) {
    vc_vector_i8 copies = vc_repeat_bytes(from.data, size);
    for (int64_t offset = 0; offset < body; offset += VC_VECTOR_BYTES)
      memcpy(to.data + offset, &copies, sizeof copies);
    if (tail != 0)
      vc_store_bytes(to.data + body, copies, tail);
  }
}

static vc_plane transposed(vc_plane plane) {
  return (vc_plane){plane.data, plane.row_step, plane.column_step};
}

#define VC_TYPE i8
#include "ops/kernels/copy.inc"
#define VC_TYPE i32
#define SIDE WIDTH_i32
#include "ops/kernels/copy.inc"
#define VC_TYPE i64
#define SIDE WIDTH_i64
#include "ops/kernels/copy.inc"

#define CONVERT(source, convert)                                                                   \
  for (int64_t i = 0; i < count; i++)                                                              \
    out[i] = convert(((const vc_element_##source *)from)[i]);                                      \
  return

/* `from_integer` and `from_float` are applied before the cast. */
#define DEFINE_CONVERSIONS(type, from_integer, from_float)                                         \
  static void to_##type(void *restrict to, const void *restrict from, vc_dtype from_dtype,         \
                        int64_t count) {                                                           \
    vc_element_##type *out = to;                                                                   \
    switch (from_dtype) {                                                                          \
    case VC_BOOL:                                                                                  \
    case VC_I8:                                                                                    \
      CONVERT(i8, (vc_element_##type)from_integer);                                                \
    case VC_I32:                                                                                   \
      CONVERT(i32, (vc_element_##type)from_integer);                                               \
    case VC_I64:                                                                                   \
      CONVERT(i64, (vc_element_##type)from_integer);                                               \
    case VC_F32:                                                                                   \
      CONVERT(f32, (vc_element_##type)from_float);                                                 \
    default:                                                                                       \
      CONVERT(f64, (vc_element_##type)from_float);                                                 \
    }                                                                                              \
  }

#define AS_IT_IS(value) (value)
#define IS_NONZERO(value) ((value) != 0)

DEFINE_CONVERSIONS(boolean, IS_NONZERO, IS_NONZERO)
DEFINE_CONVERSIONS(i8, AS_IT_IS, vc_truncate)
DEFINE_CONVERSIONS(i32, AS_IT_IS, vc_truncate)
DEFINE_CONVERSIONS(i64, AS_IT_IS, vc_truncate)
DEFINE_CONVERSIONS(f32, AS_IT_IS, AS_IT_IS)
DEFINE_CONVERSIONS(f64, AS_IT_IS, AS_IT_IS)

const vc_copy_kernels VC_THIS_ISA(vc_copy) = {
    .move = {move_i8, move_i8, move_i32, move_i64, move_i32, move_i64},
    .convert_to = {to_boolean, to_i8, to_i32, to_i64, to_f32, to_f64},
};
