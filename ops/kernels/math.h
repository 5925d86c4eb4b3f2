/* Elementary functions of vectors: vc_exp_f32, vc_log_f64, vc_tanh_f32 and so on.
 *
 * exp and tanh are exponential.h's. The rest come from glibc's libmvec where that has them, and
 * otherwise from libm, an element at a time. In each case a result is within 4 ULP of the exact
 * one, subnormals included, and NaN, the infinities and signed zeros give what C prescribes. No
 * element affects another, so a loop that pads its tail to a whole vector gives an element the same
 * bits at any position. */
#ifndef VC_OPS_KERNELS_MATH_H
#define VC_OPS_KERNELS_MATH_H

#include <math.h>

#include "ops/kernels/exponential.h"
#include "ops/kernels/simd.h"

#define VC_DEFINE_BY_ELEMENT(name, type, function)                                                 \
  VC_INLINE vc_vector_##type vc_##name##_##type(vc_vector_##type x) {                              \
    for (int i = 0; i < vc_width_##type; i++)                                                      \
      x[i] = function(x[i]);                                                                       \
    return x;                                                                                      \
  }
#define VC_DEFINE_FROM_LIBM(name)                                                                  \
  VC_DEFINE_BY_ELEMENT(name, f32, name##f) VC_DEFINE_BY_ELEMENT(name, f64, name)

#define VC_DEFINE_BY_PAIR(name, type, function)                                                    \
  VC_INLINE vc_vector_##type vc_##name##_##type(vc_vector_##type x, vc_vector_##type y) {          \
    for (int i = 0; i < vc_width_##type; i++)                                                      \
      x[i] = function(x[i], y[i]);                                                                 \
    return x;                                                                                      \
  }

/* The symbols follow the x86-64 vector function ABI: instruction set, width, a v for each vector
 * argument, then the scalar name. */
#if defined(VC_BUILD_AVX512)
#define VC_LIBMVEC_F32 "_ZGVeN16"
#define VC_LIBMVEC_F64 "_ZGVeN8"
#elif defined(VC_BUILD_AVX2)
#define VC_LIBMVEC_F32 "_ZGVdN8"
#define VC_LIBMVEC_F64 "_ZGVdN4"
#endif

/* libmvec has had every function of math.h that is wanted here since glibc 2.35. */
#if defined(VC_LIBMVEC_F32) && defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 235
#define VC_SYMBOL(symbol) __asm__(symbol) __attribute__((const))
#define VC_DEFINE_ELEMENTARY(name)                                                                 \
  vc_vector_f32 vc_##name##_f32(vc_vector_f32 x) VC_SYMBOL(VC_LIBMVEC_F32 "v_" #name "f");         \
  vc_vector_f64 vc_##name##_f64(vc_vector_f64 x) VC_SYMBOL(VC_LIBMVEC_F64 "v_" #name);
#define VC_DEFINE_ELEMENTARY_OF_TWO(name)                                                          \
  vc_vector_f32 vc_##name##_f32(vc_vector_f32 x, vc_vector_f32 y)                                  \
      VC_SYMBOL(VC_LIBMVEC_F32 "vv_" #name "f");                                                   \
  vc_vector_f64 vc_##name##_f64(vc_vector_f64 x, vc_vector_f64 y)                                  \
      VC_SYMBOL(VC_LIBMVEC_F64 "vv_" #name);
#else
#define VC_DEFINE_ELEMENTARY VC_DEFINE_FROM_LIBM
#define VC_DEFINE_ELEMENTARY_OF_TWO(name)                                                          \
  VC_DEFINE_BY_PAIR(name, f32, name##f) VC_DEFINE_BY_PAIR(name, f64, name)
#endif

VC_DEFINE_ELEMENTARY(exp2)
VC_DEFINE_ELEMENTARY(expm1)
VC_DEFINE_ELEMENTARY(log)
VC_DEFINE_ELEMENTARY(log2)
VC_DEFINE_ELEMENTARY(log1p)
VC_DEFINE_ELEMENTARY(sin)
VC_DEFINE_ELEMENTARY(cos)
VC_DEFINE_ELEMENTARY(tan)
VC_DEFINE_ELEMENTARY(asin)
VC_DEFINE_ELEMENTARY(acos)
VC_DEFINE_ELEMENTARY(atan)
VC_DEFINE_ELEMENTARY(sinh)
VC_DEFINE_ELEMENTARY(cosh)
VC_DEFINE_ELEMENTARY(erf)
VC_DEFINE_ELEMENTARY(erfc)
VC_DEFINE_ELEMENTARY_OF_TWO(pow)
VC_DEFINE_ELEMENTARY_OF_TWO(atan2)

/* The chance that a standard normal value is below x. The bound on the error is relative, and grows
 * with x^2 in the lower tail, where the rounding of x itself does as much. */
VC_INLINE vc_vector_f64 vc_normal_cdf_f64(vc_vector_f64 x) {
  return vc_erfc_f64(-M_SQRT1_2 * x) / 2;
}

/* The tail beyond s is exp(-s^2 / 2) t P(1 - t) / 2, with t = 1 / (1 + 0.35 s). P has the least
 * greatest relative error for its degree, 4e-8, as far as the tail is above 0. */
VC_INLINE vc_vector_f32 vc_normal_cdf_f32(vc_vector_f32 x) {
  static const vc_polynomial p = {8,
                                  {-1.27966581, 0.522120283, 0.205057356, -0.12747145,
                                   -0.0341121079, -0.125643898, 0.176817141, -0.0578579101}};
  vc_vector_f32 s = vc_at_most_f32(vc_at_least_f32(x, -x), vc_splat_f32(15));
  vc_vector_f32 t = 1 / (1 + 0.35F * s);
  vc_vector_f32 tail = 0.5F * t * vc_evaluate_f32(&p, 0.35F * s * t) * vc_exp_f32(-0.5F * s * s);
  return vc_blend_f32(x < 0, tail, 1 - tail);
}

/* Correctly rounded. The compiler makes one instruction of the loop. */
VC_DEFINE_FROM_LIBM(sqrt)

#endif
