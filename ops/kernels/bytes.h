/* Vectors of raw bytes, for loops that serve several dtypes. */
#ifndef VC_OPS_KERNELS_BYTES_H
#define VC_OPS_KERNELS_BYTES_H

#include "ops/kernels/simd.h"

VC_DEFINE_VECTOR(i8, int8_t)

/* Copies of an element of 1, 4 or 8 bytes. */
VC_INLINE vc_vector_i8 vc_repeat_bytes(const char *element, int64_t size) {
  int32_t narrow;
  int64_t wide;
  if (size == sizeof narrow) {
    memcpy(&narrow, element, sizeof narrow);
    return (vc_vector_i8)vc_splat_i32(narrow);
  }
  if (size == sizeof wide) {
    memcpy(&wide, element, sizeof wide);
    return (vc_vector_i8)vc_splat_i64(wide);
  }
  return vc_splat_i8((int8_t)*element);
}

/* As many bytes as a vector has elements of `size`, each made such an element. The compiler's own
 * conversion goes by way of every size between. */
VC_INLINE vc_vector_i8 vc_widen_bytes(const void *from, int64_t size) {
#ifdef VC_X86
  __m128i bytes = {0};
  if (size > 1) {
    memcpy(&bytes, from, (size_t)(VC_VECTOR_BYTES / size));
    return (vc_vector_i8)(size == sizeof(int32_t) ? VC_X86(cvtepu8_epi32)(bytes)
                                                  : VC_X86(cvtepu8_epi64)(bytes));
  }
#endif
  vc_vector_i8 wide = {0};
  for (int i = 0; i < VC_VECTOR_BYTES / size; i++)
    wide[i * size] = ((const int8_t *)from)[i];
  return wide;
}

/* Repeated, this byte is a small positive number in every dtype. Zeros would send a logarithm down
 * its slow path. */
enum { VC_PADDING = 0x3F };

/* These touch only the first `count` bytes, fewer than a vector's, and load padding for the rest.
 */
#if defined(VC_BUILD_AVX512)
VC_INLINE vc_vector_i8 vc_load_bytes(const char *from, int64_t count) {
  return (vc_vector_i8)_mm512_mask_loadu_epi8(_mm512_set1_epi8(VC_PADDING),
                                              _bzhi_u64(~0ULL, (unsigned)count), from);
}

VC_INLINE void vc_store_bytes(char *to, vc_vector_i8 vector, int64_t count) {
  _mm512_mask_storeu_epi8(to, _bzhi_u64(~0ULL, (unsigned)count), (__m512i)vector);
}
#else
VC_INLINE vc_vector_i8 vc_load_bytes(const char *from, int64_t count) {
  vc_vector_i8 vector = vc_splat_i8(VC_PADDING);
#if defined(VC_BUILD_AVX2)
  if (count % 4 == 0)
    return vc_blend_i8((vc_mask_i8)vc_first_bytes(count),
                       (vc_vector_i8)vc_load_first_f32((const float *)from, count / 4), vector);
#endif
  memcpy(&vector, from, (size_t)count);
  return vector;
}

VC_INLINE void vc_store_bytes(char *to, vc_vector_i8 vector, int64_t count) {
#if defined(VC_BUILD_AVX2)
  if (count % 4 == 0) {
    vc_store_first_f32((float *)to, (vc_vector_f32)vector, count / 4);
    return;
  }
#endif
  memcpy(to, &vector, (size_t)count);
}
#endif

#endif
