/* Elementary functions of vectors: vc_exp_f32, vc_log_f64, vc_tanh_f32 and so on.
 *
 * They come from glibc's libmvec where that has them, and otherwise from libm, an element at a
 * time. Either way a result is within 4 ULP of the exact one, subnormals included, and NaN, the
 * infinities and signed zeros give what C prescribes. No element affects another, so a loop that
 * pads its tail to a whole vector gives an element the same bits at any position. */
#ifndef VC_OPS_KERNELS_MATH_H
#define VC_OPS_KERNELS_MATH_H

#include <math.h>

#include "ops/kernels/simd.h"

#define VC_DEFINE_BY_ELEMENT(name, type, function)                                                 \
  VC_INLINE vc_vector_##type vc_##name##_##type(vc_vector_##type x) {                              \
    for (int i = 0; i < vc_width_##type; i++)                                                      \
      x[i] = function(x[i]);                                                                       \
    return x;                                                                                      \
  }
#define VC_DEFINE_FROM_LIBM(name)                                                                  \
  VC_DEFINE_BY_ELEMENT(name, f32, name##f) VC_DEFINE_BY_ELEMENT(name, f64, name)

/* The symbols follow the x86-64 vector function ABI: instruction set, width, then scalar name. */
#if defined(VC_BUILD_AVX512)
#define VC_LIBMVEC_F32(name) "_ZGVeN16v_" #name "f"
#define VC_LIBMVEC_F64(name) "_ZGVeN8v_" #name
#elif defined(VC_BUILD_AVX2)
#define VC_LIBMVEC_F32(name) "_ZGVdN8v_" #name "f"
#define VC_LIBMVEC_F64(name) "_ZGVdN4v_" #name
#endif

/* libmvec has had every function of math.h that is wanted here since glibc 2.35. */
#if defined(VC_LIBMVEC_F32) && defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 235
#define VC_DEFINE_ELEMENTARY(name)                                                                 \
  __attribute__((const))                                                                           \
  vc_vector_f32 vc_##name##_f32(vc_vector_f32 x) __asm__(VC_LIBMVEC_F32(name));                    \
  __attribute__((const))                                                                           \
  vc_vector_f64 vc_##name##_f64(vc_vector_f64 x) __asm__(VC_LIBMVEC_F64(name));
#else
#define VC_DEFINE_ELEMENTARY VC_DEFINE_FROM_LIBM
#endif

VC_DEFINE_ELEMENTARY(exp)
VC_DEFINE_ELEMENTARY(log)
VC_DEFINE_ELEMENTARY(tanh)

/* Correctly rounded. The compiler makes one instruction of the loop. */
VC_DEFINE_FROM_LIBM(sqrt)

#endif
