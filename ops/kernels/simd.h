/* Vectors as wide as the instruction set that this file is being compiled for.
 *
 * They are the compiler's generic vectors, so + - * / and comparisons work on any processor. A
 * comparison gives a mask: a vector of integers of the same width, all ones where it holds. */
#ifndef VC_OPS_KERNELS_SIMD_H
#define VC_OPS_KERNELS_SIMD_H

#include <stdint.h>
#include <string.h>

#include "base/common.h"

#if defined(VC_BUILD_AVX512)
#include <immintrin.h>
#define VC_THIS_ISA(name) name##_avx512
#define VC_VECTOR_BYTES 64
#define VC_X86(operation) _mm512_##operation
#elif defined(VC_BUILD_AVX2)
#include <immintrin.h>
#define VC_THIS_ISA(name) name##_avx2
#define VC_VECTOR_BYTES 32
#define VC_X86(operation) _mm256_##operation
#else
#define VC_THIS_ISA(name) name##_baseline
#define VC_VECTOR_BYTES 16
#endif

/* A file of kernels for one dtype is included once for each, with VC_TYPE defined as f32, f64 and
 * so on. It writes VC_TYPED(vc_vector) for vc_vector_f32. */
#define VC_JOIN_EXPANDED(name, type) name##_##type
#define VC_JOIN(name, type) VC_JOIN_EXPANDED(name, type)
#define VC_TYPED(name) VC_JOIN(name, VC_TYPE)

typedef uint8_t vc_element_boolean;
typedef int8_t vc_element_i8;
typedef int32_t vc_element_i32;
typedef int64_t vc_element_i64;
typedef float vc_element_f32;
typedef double vc_element_f64;

#define VC_DEFINE_VECTOR(type, mask_element)                                                       \
  typedef vc_element_##type vc_vector_##type __attribute__((vector_size(VC_VECTOR_BYTES)));        \
  typedef mask_element vc_mask_##type __attribute__((vector_size(VC_VECTOR_BYTES)));               \
  enum { vc_width_##type = VC_VECTOR_BYTES / sizeof(vc_element_##type) };                          \
  VC_INLINE vc_vector_##type vc_load_##type(const vc_element_##type *from) {                       \
    vc_vector_##type vector;                                                                       \
    memcpy(&vector, from, sizeof vector);                                                          \
    return vector;                                                                                 \
  }                                                                                                \
  VC_INLINE void vc_store_##type(vc_element_##type *to, vc_vector_##type vector) {                 \
    memcpy(to, &vector, sizeof vector);                                                            \
  }                                                                                                \
  VC_INLINE vc_vector_##type vc_splat_##type(vc_element_##type value) {                            \
    return value - (vc_vector_##type){0};                                                          \
  }                                                                                                \
  VC_INLINE vc_vector_##type vc_blend_##type(vc_mask_##type mask, vc_vector_##type yes,            \
                                             vc_vector_##type no) {                                \
    return (vc_vector_##type)((mask & (vc_mask_##type)yes) | (~mask & (vc_mask_##type)no));        \
  }

VC_DEFINE_VECTOR(i32, int32_t)
VC_DEFINE_VECTOR(i64, int64_t)
VC_DEFINE_VECTOR(f32, int32_t)
VC_DEFINE_VECTOR(f64, int64_t)

/* vc_fma is a * b + c, fused where the instruction set can; the compiler never fuses by itself.
 * The _first forms touch only the first `count` elements, at most a vector's, and load zeros for
 * the rest. */
#if defined(VC_BUILD_AVX512)
#define VC_DEFINE_PARTIAL(type, suffix)                                                            \
  VC_INLINE vc_vector_##type vc_load_first_##type(const vc_element_##type *from, int64_t count) {  \
    return _mm512_maskz_loadu_##suffix(_bzhi_u32(~0U, (unsigned)count), from);                     \
  }                                                                                                \
  VC_INLINE void vc_store_first_##type(vc_element_##type *to, vc_vector_##type vector,             \
                                       int64_t count) {                                            \
    _mm512_mask_storeu_##suffix(to, _bzhi_u32(~0U, (unsigned)count), vector);                      \
  }
#elif defined(VC_BUILD_AVX2)
VC_INLINE __m256i vc_first_bytes(int64_t bytes) {
  return (__m256i)((vc_vector_i32){0, 4, 8, 12, 16, 20, 24, 28} < (int32_t)bytes);
}
#define VC_DEFINE_PARTIAL(type, suffix)                                                            \
  VC_INLINE vc_vector_##type vc_load_first_##type(const vc_element_##type *from, int64_t count) {  \
    return _mm256_maskload_##suffix(from, vc_first_bytes(count * (int64_t)sizeof *from));          \
  }                                                                                                \
  VC_INLINE void vc_store_first_##type(vc_element_##type *to, vc_vector_##type vector,             \
                                       int64_t count) {                                            \
    _mm256_maskstore_##suffix(to, vc_first_bytes(count *(int64_t)sizeof *to), vector);             \
  }
#else
#define VC_DEFINE_PARTIAL(type, suffix)                                                            \
  VC_INLINE vc_vector_##type vc_load_first_##type(const vc_element_##type *from, int64_t count) {  \
    vc_vector_##type vector = {0};                                                                 \
    for (int i = 0; i < count; i++)                                                                \
      vector[i] = from[i];                                                                         \
    return vector;                                                                                 \
  }                                                                                                \
  VC_INLINE void vc_store_first_##type(vc_element_##type *to, vc_vector_##type vector,             \
                                       int64_t count) {                                            \
    for (int i = 0; i < count; i++)                                                                \
      to[i] = vector[i];                                                                           \
  }
#endif

VC_DEFINE_PARTIAL(f32, ps)
VC_DEFINE_PARTIAL(f64, pd)

#ifdef VC_X86 /* whose masked moves take any bits, and may alias any type */
VC_INLINE vc_vector_i64 vc_load_first_i64(const vc_element_i64 *from, int64_t count) {
  return (vc_vector_i64)vc_load_first_f64((const vc_element_f64 *)from, count);
}

VC_INLINE void vc_store_first_i64(vc_element_i64 *to, vc_vector_i64 vector, int64_t count) {
  vc_store_first_f64((vc_element_f64 *)to, (vc_vector_f64)vector, count);
}
#else
VC_DEFINE_PARTIAL(i64, )
#endif

/* The _where forms touch only the elements whose bits are set, and load zeros for the rest. */
#if defined(VC_BUILD_AVX512)
#define VC_DEFINE_CHOSEN(type, suffix)                                                             \
  VC_INLINE vc_vector_##type vc_load_where_##type(const vc_element_##type *from, uint32_t bits) {  \
    return _mm512_maskz_loadu_##suffix(bits, from);                                                \
  }                                                                                                \
  VC_INLINE void vc_store_where_##type(vc_element_##type *to, vc_vector_##type vector,             \
                                       uint32_t bits) {                                            \
    _mm512_mask_storeu_##suffix(to, bits, vector);                                                 \
  }
#elif defined(VC_BUILD_AVX2)
/* Only the top bit of each element counts. */
VC_INLINE __m256i vc_chosen_f32(uint32_t bits) {
  return _mm256_sllv_epi32(_mm256_set1_epi32((int32_t)bits),
                           _mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24));
}
VC_INLINE __m256i vc_chosen_f64(uint32_t bits) {
  return _mm256_sllv_epi64(_mm256_set1_epi64x(bits), _mm256_setr_epi64x(63, 62, 61, 60));
}
#define VC_DEFINE_CHOSEN(type, suffix)                                                             \
  VC_INLINE vc_vector_##type vc_load_where_##type(const vc_element_##type *from, uint32_t bits) {  \
    return _mm256_maskload_##suffix(from, vc_chosen_##type(bits));                                 \
  }                                                                                                \
  VC_INLINE void vc_store_where_##type(vc_element_##type *to, vc_vector_##type vector,             \
                                       uint32_t bits) {                                            \
    _mm256_maskstore_##suffix(to, vc_chosen_##type(bits), vector);                                 \
  }
#else
#define VC_DEFINE_CHOSEN(type, suffix)                                                             \
  VC_INLINE vc_vector_##type vc_load_where_##type(const vc_element_##type *from, uint32_t bits) {  \
    vc_vector_##type vector = {0};                                                                 \
    for (int i = 0; i < vc_width_##type; i++)                                                      \
      if (bits >> i & 1)                                                                           \
        memcpy((vc_element_##type *)&vector + i, from + i, sizeof *from);                          \
    return vector;                                                                                 \
  }                                                                                                \
  VC_INLINE void vc_store_where_##type(vc_element_##type *to, vc_vector_##type vector,             \
                                       uint32_t bits) {                                            \
    for (int i = 0; i < vc_width_##type; i++)                                                      \
      if (bits >> i & 1)                                                                           \
        memcpy(to + i, (vc_element_##type *)&vector + i, sizeof *to);                              \
  }
#endif

VC_DEFINE_CHOSEN(f32, ps)
VC_DEFINE_CHOSEN(f64, pd)

#ifdef VC_X86
#define VC_FUSES 1
#define VC_FMA(suffix, a, b, c) VC_X86(fmadd_##suffix)(a, b, c)
#else
#define VC_FUSES 0
#define VC_FMA(suffix, a, b, c) ((a) * (b) + (c))
#endif

VC_INLINE vc_vector_f32 vc_fma_f32(vc_vector_f32 a, vc_vector_f32 b, vc_vector_f32 c) {
  return VC_FMA(ps, a, b, c);
}

VC_INLINE vc_vector_f64 vc_fma_f64(vc_vector_f64 a, vc_vector_f64 b, vc_vector_f64 c) {
  return VC_FMA(pd, a, b, c);
}

/* Bit i is set where the mask's byte i is. */
VC_INLINE uint64_t vc_mask_bytes(vc_mask_i32 mask) {
#if defined(VC_BUILD_AVX512)
  return _mm512_movepi8_mask((__m512i)mask);
#elif defined(VC_BUILD_AVX2)
  return (uint32_t)_mm256_movemask_epi8((__m256i)mask);
#else
  /* The product gathers the top bits of a word's bytes in its own top byte. */
  uint64_t bytes = 0;
  for (int i = 0; i < vc_width_i64; i++) {
    uint64_t tops = (uint64_t)((vc_mask_i64)mask)[i] & 0x8080808080808080U;
    bytes |= (tops * 0x0002040810204081U >> 56) << 8 * i;
  }
  return bytes;
#endif
}

/* These give `x` where it or the limit is NaN. */
#ifdef VC_X86
#define VC_DEFINE_LIMIT(name, type, operation, beyond)                                             \
  VC_INLINE vc_vector_##type vc_##name##_##type(vc_vector_##type x, vc_vector_##type limit) {      \
    return VC_X86(operation)(limit, x);                                                            \
  }
#else
#define VC_DEFINE_LIMIT(name, type, operation, beyond)                                             \
  VC_INLINE vc_vector_##type vc_##name##_##type(vc_vector_##type x, vc_vector_##type limit) {      \
    return vc_blend_##type(x beyond limit, limit, x);                                              \
  }
#endif

VC_DEFINE_LIMIT(at_least, f32, max_ps, <)
VC_DEFINE_LIMIT(at_least, f64, max_pd, <)
VC_DEFINE_LIMIT(at_most, f32, min_ps, >)
VC_DEFINE_LIMIT(at_most, f64, min_pd, >)

#endif
