#include "ops/kernels/copy.h"

#include "base/common.h"
#include "ops/kernels/bytes.h"
#include "ops/kernels/shorthand.h"
#include "ops/kernels/shuffle.h"

enum {
  LONG_ROW = 2048, /* from this many bytes, the C library's copy repays its call */
  FAR_APART = 512, /* in bytes */
  FETCHED_ROWS = 4,
  FEWEST_COLUMNS = 4, /* that repay a vector */
};

static void move_adjacent(vc_plane to, vc_plane from, int64_t bytes, int64_t rows) {
  int64_t tail = bytes & (VC_VECTOR_BYTES - 1);
  int64_t body = bytes - tail;
  /* The processor does not foresee rows that are far apart. */
  bool fetches = bytes < LONG_ROW && vc_larger(to.row_step, from.row_step) - bytes >= FAR_APART;
  for (; rows > 0; rows--, to.data += to.row_step, from.data += from.row_step) {
    for (int64_t offset = 0; fetches && offset < bytes + VC_CACHE_LINE; offset += VC_CACHE_LINE) {
      __builtin_prefetch(vc_plane_at(to, 0, FETCHED_ROWS) + offset);
      __builtin_prefetch(vc_plane_at(from, 0, FETCHED_ROWS) + offset);
    }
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

VC_INLINE void permute_blocks(vc_plane to, vc_plane from, int64_t columns, int64_t rows,
                              vc_block block, bool reads_pair) {
  vc_permutation sources = vc_load_i32(block.sources);
  for (int64_t row = 0; row < rows; row++) {
    for (int64_t column = 0; column < columns; column++) {
      const float *start = (const float *)vc_plane_at(from, column, row);
      vc_vector_f32 words = vc_load_where_f32(start, block.read);
      if (reads_pair)
        words = vc_permute_pair(
            words, vc_load_where_f32(start + vc_width_f32, block.read >> vc_width_f32), sources);
      else
        words = vc_permute_f32(words, sources);
      vc_store_where_f32((float *)vc_plane_at(to, column, row), words, block.written);
    }
  }
}

static void move_blocks(const vc_plane *planes, int64_t columns, int64_t rows, void *user) {
  const vc_block *block = user;
  vc_plane to = planes[0];
  vc_plane from = planes[1];
  if (columns == 1) {
    to = vc_plane_transposed(to);
    from = vc_plane_transposed(from);
    vc_exchange(&columns, &rows);
  }
  if (block->read >> vc_width_f32)
    permute_blocks(to, from, columns, rows, *block, true);
  else
    permute_blocks(to, from, columns, rows, *block, false);
}

/* Integers are moved as the floats of their size. */
#define VC_TYPE i8
#include "ops/kernels/copy.inc"
#define WITH_SQUARES
#define VC_TYPE f32
#include "ops/kernels/copy.inc"
#define VC_TYPE f64
#include "ops/kernels/copy.inc"

#define CONVERT(type, source, prepare)                                                             \
  for (int64_t i = 0; i < count; i++)                                                              \
    ((vc_element_##type *)to)[i] =                                                                 \
        (vc_element_##type)prepare(((const vc_element_##source *)from)[i]);                        \
  return

/* `from_integer` and `from_float` prepare an element for the cast to `type`. */
#define DEFINE_CONVERSIONS(type, from_integer, from_float)                                         \
  static void to_##type(void *restrict to, const void *restrict from, vc_dtype from_dtype,         \
                        int64_t count) {                                                           \
    switch (from_dtype) {                                                                          \
    case VC_BOOL:                                                                                  \
    case VC_I8:                                                                                    \
      CONVERT(type, i8, from_integer);                                                             \
    case VC_I32:                                                                                   \
      CONVERT(type, i32, from_integer);                                                            \
    case VC_I64:                                                                                   \
      CONVERT(type, i64, from_integer);                                                            \
    case VC_F32:                                                                                   \
      CONVERT(type, f32, from_float);                                                              \
    default:                                                                                       \
      CONVERT(type, f64, from_float);                                                              \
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
    .move = {move_i8, move_i8, move_f32, move_f64, move_f32, move_f64},
    .convert_to = {to_boolean, to_i8, to_i32, to_i64, to_f32, to_f64},
    .move_blocks = move_blocks,
#ifdef VC_X86
    .block_bytes = VC_VECTOR_BYTES,
#endif
};
