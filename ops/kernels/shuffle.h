/* Moving elements between the places of a vector. */
#ifndef VC_OPS_KERNELS_SHUFFLE_H
#define VC_OPS_KERNELS_SHUFFLE_H

#include "ops/kernels/simd.h"

/* A choice of source for each place, made at run time. It counts in 32-bit words, as the processor
 * does, and so serves every dtype. */
typedef vc_vector_i32 vc_permutation;

VC_INLINE void vc_set_source(vc_permutation *permutation, int size, int64_t place, int64_t source) {
  int words = size / (int)sizeof(int32_t);
  for (int word = 0; word < words; word++)
    (*permutation)[place * words + word] = (int32_t)(source * words + word);
}

/* Moves each element up by `bytes`, and those that fall off the end to the start. */
VC_INLINE vc_permutation vc_rotation(int64_t bytes) {
  static const int32_t places[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return (vc_load_i32(places) - (int32_t)(bytes >> 2)) & (vc_width_i32 - 1);
}

VC_INLINE vc_vector_f32 vc_permute_f32(vc_vector_f32 vector, vc_permutation permutation) {
#if defined(VC_BUILD_AVX512)
  return _mm512_permutexvar_ps((__m512i)permutation, vector);
#elif defined(VC_BUILD_AVX2)
  return _mm256_permutevar8x32_ps(vector, (__m256i)permutation);
#else
  vc_vector_i32 words = (vc_vector_i32)vector;
  return (vc_vector_f32)(vc_vector_i32){words[permutation[0]], words[permutation[1]],
                                        words[permutation[2]], words[permutation[3]]};
#endif
}

VC_INLINE vc_vector_f64 vc_permute_f64(vc_vector_f64 vector, vc_permutation permutation) {
  return (vc_vector_f64)vc_permute_f32((vc_vector_f32)vector, permutation);
}

/* The sources count on from the end of `low` into `high`. */
VC_INLINE vc_vector_f32 vc_permute_pair(vc_vector_f32 low, vc_vector_f32 high,
                                        vc_permutation permutation) {
#if defined(VC_BUILD_AVX512)
  return _mm512_permutex2var_ps(low, (__m512i)permutation, high);
#else
  vc_permutation within = permutation & (vc_width_i32 - 1);
  return vc_blend_f32(permutation == within, vc_permute_f32(low, within),
                      vc_permute_f32(high, within));
#endif
}

#define VC_EVERY_OTHER_2(first) first, (first) + 2
#define VC_EVERY_OTHER_4(first) VC_EVERY_OTHER_2(first), VC_EVERY_OTHER_2((first) + 4)
#define VC_EVERY_OTHER_8(first) VC_EVERY_OTHER_4(first), VC_EVERY_OTHER_4((first) + 8)
#define VC_EVERY_OTHER_16(first) VC_EVERY_OTHER_8(first), VC_EVERY_OTHER_8((first) + 16)

#if defined(__clang__)
#define VC_EVERY_OTHER(type, width, a, b, first)                                                   \
  __builtin_shufflevector(a, b, VC_EVERY_OTHER_##width(first))
#else
#define VC_EVERY_OTHER(type, width, a, b, first)                                                   \
  __builtin_shuffle(a, b, (vc_mask_##type){VC_EVERY_OTHER_##width(first)})
#endif

#if defined(VC_BUILD_AVX2)
/* AVX2 shuffles cheaply only within each half of a vector, so the quarters of the square are
 * transposed where they lie, and then two of them change places. */
VC_INLINE void vc_transpose_by_quarters(vc_vector_f32 *square, int width) {
  int half = width / 2;
  for (int i = 0; width == vc_width_f32 && i < width; i += 4) {
    vc_vector_f32 *rows = square + i;
    vc_vector_f32 mixed[] = {
        _mm256_unpacklo_ps(rows[0], rows[1]), _mm256_unpacklo_ps(rows[2], rows[3]),
        _mm256_unpackhi_ps(rows[0], rows[1]), _mm256_unpackhi_ps(rows[2], rows[3])};
    for (int j = 0; j < 4; j++)
      rows[j] = mixed[j];
  }
  for (int i = 0; i < width; i += 2) {
    __m256d first = (__m256d)square[i];
    square[i] = (vc_vector_f32)_mm256_unpacklo_pd(first, (__m256d)square[i + 1]);
    square[i + 1] = (vc_vector_f32)_mm256_unpackhi_pd(first, (__m256d)square[i + 1]);
  }
  for (int i = 0; i < half; i++) {
    vc_vector_f32 upper = square[i];
    square[i] = _mm256_permute2f128_ps(upper, square[half + i], 0x20);
    square[half + i] = _mm256_permute2f128_ps(upper, square[half + i], 0x31);
  }
}

#define VC_DEFINE_TRANSPOSE(type, width)                                                           \
  VC_INLINE void vc_transpose_##type(vc_vector_##type square[width]) {                             \
    vc_vector_f32 words[vc_width_f32];                                                             \
    for (int i = 0; i < (width); i++)                                                              \
      words[i] = (vc_vector_f32)square[i];                                                         \
    vc_transpose_by_quarters(words, width);                                                        \
    for (int i = 0; i < (width); i++)                                                              \
      square[i] = (vc_vector_##type)words[i];                                                      \
  }
#else
/* After log2(width) rounds of parting, row and column have changed places. */
#define VC_DEFINE_TRANSPOSE(type, width)                                                           \
  VC_INLINE void vc_transpose_##type(vc_vector_##type square[width]) {                             \
    vc_part_##type(square, width, __builtin_ctz(width));                                           \
  }
#endif

/* vc_evens and vc_odds give every other element of `a`, then of `b`. vc_part puts the evens of
 * `count` vectors before their odds, and so rotates the bits of each element's index by one place
 * in each round. vc_transpose takes a square of vectors. */
#define VC_DEFINE_SHUFFLES(type, width)                                                            \
  VC_INLINE vc_vector_##type vc_evens_##type(vc_vector_##type a, vc_vector_##type b) {             \
    return VC_EVERY_OTHER(type, width, a, b, 0);                                                   \
  }                                                                                                \
  VC_INLINE vc_vector_##type vc_odds_##type(vc_vector_##type a, vc_vector_##type b) {              \
    return VC_EVERY_OTHER(type, width, a, b, 1);                                                   \
  }                                                                                                \
  VC_INLINE void vc_part_##type(vc_vector_##type *vectors, int count, int rounds) {                \
    for (int round = 0; round < rounds; round++) {                                                 \
      vc_vector_##type parted[width];                                                              \
      for (int i = 0; i < count / 2; i++) {                                                        \
        parted[i] = vc_evens_##type(vectors[2 * i], vectors[2 * i + 1]);                           \
        parted[i + count / 2] = vc_odds_##type(vectors[2 * i], vectors[2 * i + 1]);                \
      }                                                                                            \
      for (int i = 0; i < count; i++)                                                              \
        vectors[i] = parted[i];                                                                    \
    }                                                                                              \
  }                                                                                                \
  VC_DEFINE_TRANSPOSE(type, width)

#if VC_VECTOR_BYTES == 64
VC_DEFINE_SHUFFLES(f32, 16)
VC_DEFINE_SHUFFLES(f64, 8)
#elif VC_VECTOR_BYTES == 32
VC_DEFINE_SHUFFLES(f32, 8)
VC_DEFINE_SHUFFLES(f64, 4)
#else
VC_DEFINE_SHUFFLES(f32, 4)
VC_DEFINE_SHUFFLES(f64, 2)
#endif

#endif
