/* The vector operations of the line kernels that must be spelt out for each dtype. */
#ifndef VC_OPS_KERNELS_LINE_VECTORS_H
#define VC_OPS_KERNELS_LINE_VECTORS_H

#include <math.h>

#include "base/common.h"
#include "ops/kernels/lines.h"
#include "ops/kernels/shorthand.h"
#include "ops/kernels/shuffle.h"

_Static_assert(VC_VECTOR_BYTES <= VC_WIDEST_VECTOR, "a tile must fit the buffers");

/* This many independent sums hide the latency of an addition. */
enum { VC_CHAINS = 4 };

#if VC_VECTOR_BYTES == 64
VC_DEFINE_SHUFFLES(i64, 8)
#elif VC_VECTOR_BYTES == 32
VC_DEFINE_SHUFFLES(i64, 4)
#else
VC_DEFINE_SHUFFLES(i64, 2)
#endif

static const vc_element_f32 vc_lowest_f32 = -INFINITY;
static const vc_element_f64 vc_lowest_f64 = -INFINITY;
static const vc_element_i64 vc_lowest_i64 = INT64_MIN;
static const vc_element_f32 vc_highest_f32 = INFINITY;
static const vc_element_f64 vc_highest_f64 = INFINITY;
static const vc_element_i64 vc_highest_i64 = INT64_MAX;

/* vc_plus and vc_times wrap around for integers. vc_greater and vc_lesser give NaN if either
 * operand is NaN. */
#define VC_DEFINE_FLOAT_FOLDS(type)                                                                \
  VC_INLINE vc_mask_##type vc_is_nan_##type(vc_vector_##type a) { return a != a; }                 \
  VC_INLINE vc_vector_##type vc_plus_##type(vc_vector_##type a, vc_vector_##type b) {              \
    return a + b;                                                                                  \
  }                                                                                                \
  VC_INLINE vc_vector_##type vc_times_##type(vc_vector_##type a, vc_vector_##type b) {             \
    return a * b;                                                                                  \
  }                                                                                                \
  VC_INLINE vc_vector_##type vc_greater_##type(vc_vector_##type a, vc_vector_##type b) {           \
    return (vc_vector_##type)((vc_mask_##type)vc_at_least_##type(b, a) | vc_is_nan_##type(a));     \
  }                                                                                                \
  VC_INLINE vc_vector_##type vc_lesser_##type(vc_vector_##type a, vc_vector_##type b) {            \
    return (vc_vector_##type)((vc_mask_##type)vc_at_most_##type(b, a) | vc_is_nan_##type(a));      \
  }

VC_DEFINE_FLOAT_FOLDS(f32)
VC_DEFINE_FLOAT_FOLDS(f64)

VC_INLINE vc_mask_i64 vc_is_nan_i64(vc_vector_i64 a) { return (vc_mask_i64){0}; }

typedef uint64_t vc_wrapping_vector __attribute__((vector_size(VC_VECTOR_BYTES)));

VC_INLINE vc_vector_i64 vc_plus_i64(vc_vector_i64 a, vc_vector_i64 b) {
  return (vc_vector_i64)((vc_wrapping_vector)a + (vc_wrapping_vector)b);
}

VC_INLINE vc_vector_i64 vc_times_i64(vc_vector_i64 a, vc_vector_i64 b) {
  return (vc_vector_i64)((vc_wrapping_vector)a * (vc_wrapping_vector)b);
}

VC_INLINE vc_vector_i64 vc_greater_i64(vc_vector_i64 a, vc_vector_i64 b) {
  return vc_blend_i64(a > b, a, b);
}

VC_INLINE vc_vector_i64 vc_lesser_i64(vc_vector_i64 a, vc_vector_i64 b) {
  return vc_blend_i64(a < b, a, b);
}

#endif
