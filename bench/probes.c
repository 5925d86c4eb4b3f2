#include "bench/probes.h"

enum {
  /* Independent sums: enough to hide the latency of two units, and few enough for 16 registers. */
  CHAINS = 12,
  LINE_BYTES = 64,
  STRIDE_BYTES = 4 * LINE_BYTES,
};

#define UNROLLED _Pragma("GCC unroll 16")

/* Volatile accesses keep the compiler from folding the work away. */
#define DEFINE_ARITHMETIC(name, target, element, width, multiply_add)                              \
  target static double name(int64_t steps) {                                                       \
    typedef element vector __attribute__((vector_size(width)));                                    \
    volatile vector opaque = (vector){0} + (element)0.5;                                           \
    vector half = opaque;                                                                          \
    vector sums[CHAINS];                                                                           \
    UNROLLED for (int i = 0; i < CHAINS; i++) sums[i] = opaque;                                    \
    for (int64_t step = 0; step < steps; step++) {                                                 \
      UNROLLED for (int i = 0; i < CHAINS; i++) sums[i] = multiply_add(sums[i], half, half);       \
    }                                                                                              \
    UNROLLED for (int i = 0; i < CHAINS; i++) opaque = sums[i];                                    \
    return 2.0 * (double)steps * CHAINS * (width) / sizeof(element);                               \
  }

#define DEFINE_READ(name, target, width)                                                           \
  target static void name(const char *data, int64_t bytes, vc_read_pattern pattern) {              \
    typedef float vector __attribute__((vector_size(width), aligned(1), may_alias));               \
    int64_t part = bytes / pattern.streams;                                                        \
    for (int64_t start = 0; start < part; start += STRIDE_BYTES) {                                 \
      for (int64_t at = start; at < bytes; at += part) {                                           \
        if (pattern.prefetch) {                                                                    \
          UNROLLED for (int i = 0; i < STRIDE_BYTES; i += LINE_BYTES)                              \
              __builtin_prefetch(data + at + i + pattern.prefetch);                                \
        }                                                                                          \
        UNROLLED for (int i = 0; i < STRIDE_BYTES; i += (width)) {                                 \
          __attribute__((unused)) vector loaded = *(const volatile vector *)(data + at + i);       \
        }                                                                                          \
      }                                                                                            \
    }                                                                                              \
  }

#define DEFINE_PROBES(isa, target, width, fma_f32, fma_f64)                                        \
  DEFINE_ARITHMETIC(f32_##isa, target, float, width, fma_f32)                                      \
  DEFINE_ARITHMETIC(f64_##isa, target, double, width, fma_f64)                                     \
  DEFINE_READ(read_##isa, target, width)                                                           \
  static const vc_probes isa = {f32_##isa, f64_##isa, read_##isa}

#define UNFUSED(a, b, c) ((a) * (b) + (c))

DEFINE_PROBES(baseline, , 16, UNFUSED, UNFUSED);

#ifdef __x86_64__
#include <immintrin.h>

DEFINE_PROBES(avx2, __attribute__((target("avx2,fma"))), 32, _mm256_fmadd_ps, _mm256_fmadd_pd);
DEFINE_PROBES(avx512, __attribute__((target("avx512f"))), 64, _mm512_fmadd_ps, _mm512_fmadd_pd);

const vc_probes *vc_probes_for(vc_isa isa) {
  return isa == VC_ISA_AVX512 ? &avx512 : isa == VC_ISA_AVX2 ? &avx2 : &baseline;
}
#else
const vc_probes *vc_probes_for(vc_isa isa) { return &baseline; }
#endif
