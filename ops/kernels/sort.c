/* Elements are sorted as keys: integers of the same width, in the order wanted. Short lines go
 * through a sorting network a tile at a time, and long ones through a radix sort. The first
 * few of a line are found by insertion. */
#include "ops/kernels/sort.h"

#include "ops/kernels/line_vectors.h"

enum { DIGIT_BITS = 8, DIGIT_VALUES = 1 << DIGIT_BITS };

/* How many vectors are sorted at a time in registers. */
enum { BLOCK = VC_VECTOR_BYTES == 64 ? 16 : 8 };
_Static_assert(VC_TILE_MULTIPLE % BLOCK == 0, "the buffers must hold whole blocks");

/* The most to find by insertion, and how much of each line is then loaded at a time. */
enum { MOST_INSERTED = 64, INSERTED_PIECE = 128 };

typedef struct {
  uint64_t key;
  int64_t index;
} entry;

VC_INLINE const vc_sort_settings *settings_of(const vc_lines *lines) { return lines->settings; }

/* A stable sort by the digit at `shift`. */
static void distribute(entry *to, const entry *from, int64_t count, int shift) {
  int64_t next[DIGIT_VALUES] = {0};
  for (int64_t i = 0; i < count; i++)
    next[(from[i].key >> shift) % DIGIT_VALUES]++;
  for (int64_t digit = 0, start = 0; digit < DIGIT_VALUES; digit++) {
    int64_t size = next[digit];
    next[digit] = start;
    start += size;
  }
  for (int64_t i = 0; i < count; i++)
    to[next[(from[i].key >> shift) % DIGIT_VALUES]++] = from[i];
}

static void radix_sort(entry *entries, entry *spare, int64_t count, int key_bits) {
  for (int shift = 0; shift < key_bits; shift += 2 * DIGIT_BITS) {
    distribute(spare, entries, count, shift);
    distribute(entries, spare, count, shift + DIGIT_BITS);
  }
}

/* Turns a float's sign and magnitude into two's complement, and back. */
VC_INLINE vc_mask_f32 order_bits_f32(vc_mask_f32 bits) { return bits ^ ((bits >> 31) & INT32_MAX); }
VC_INLINE vc_mask_f64 order_bits_f64(vc_mask_f64 bits) { return bits ^ ((bits < 0) & INT64_MAX); }
VC_INLINE vc_mask_i64 order_bits_i64(vc_mask_i64 bits) { return bits; }

/* The key of every NaN, and the bits of one. */
static const int32_t last_key_f32 = INT32_MAX;
static const int64_t last_key_f64 = INT64_MAX;
static const int64_t last_key_i64 = INT64_MAX;

/* The lesser of two keys. */
VC_INLINE vc_mask_f32 lesser_f32(vc_mask_f32 a, vc_mask_f32 b) {
#ifdef VC_X86
  typedef long long integers __attribute__((vector_size(VC_VECTOR_BYTES)));
  return (vc_mask_f32)VC_X86(min_epi32)((integers)a, (integers)b);
#else
  return vc_blend_i32(a < b, a, b);
#endif
}

VC_INLINE vc_mask_i64 lesser_i64(vc_mask_i64 a, vc_mask_i64 b) {
#ifdef VC_BUILD_AVX512
  return (vc_mask_i64)_mm512_min_epi64((__m512i)a, (__m512i)b);
#else
  return vc_blend_i64(a < b, a, b);
#endif
}

VC_INLINE vc_mask_f64 lesser_f64(vc_mask_f64 a, vc_mask_f64 b) { return lesser_i64(a, b); }

#define VC_TYPE f32
#include "ops/kernels/sort.inc"
#define VC_TYPE f64
#include "ops/kernels/sort.inc"
#define VC_TYPE i64
#include "ops/kernels/sort.inc"

const vc_line_kernels VC_THIS_ISA(vc_sorts) = VC_FOR_WIDE_DTYPES(sort);
