/* The least time in which this machine could run a problem. */
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/common.h"
#include "bench/methods.h"

/* Probes are loops that do nothing but arithmetic, or nothing but read, as fast as one core can. */

enum { BLOCK = 2048 };

typedef struct {
  int streams;  /* 1, 2, 4 or 8 parts of the memory are read side by side */
  int prefetch; /* how many bytes ahead, up to BLOCK; 0 leaves it to the hardware */
} read_pattern;

typedef struct {
  double (*multiply_add[2])(int64_t steps); /* in f32 and in f64; it gives the flops that it did */
  void (*read)(const char *data, int64_t bytes, read_pattern pattern); /* in whole blocks */
} probe_set;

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
  target static void name(const char *data, int64_t bytes, read_pattern pattern) {                 \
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
  static const probe_set isa = {{f32_##isa, f64_##isa}, read_##isa}

#define UNFUSED(a, b, c) ((a) * (b) + (c))

DEFINE_PROBES(baseline, , 16, UNFUSED, UNFUSED);

#ifdef __x86_64__
#include <immintrin.h>

DEFINE_PROBES(avx2, __attribute__((target("avx2,fma"))), 32, _mm256_fmadd_ps, _mm256_fmadd_pd);
DEFINE_PROBES(avx512, __attribute__((target("avx512f"))), 64, _mm512_fmadd_ps, _mm512_fmadd_pd);
#endif

static const probe_set *probes_for(const vc_ctx *c) {
#ifdef __x86_64__
  if (vc_get_isa(c) != VC_ISA_BASELINE)
    return vc_get_isa(c) == VC_ISA_AVX512 ? &avx512 : &avx2;
#endif
  return &baseline;
}

enum {
  /* For each thread in one reading: enough that waking the threads does not count. */
  STEPS_IN_READING = 1 << 16,
  BYTES_IN_READING = 1 << 23,
  /* Long enough for streams to get going, and no larger than a level-2 cache. */
  STRETCH_BYTES = 1 << 18,
  /* A smaller working set is in the nearest cache just the same. */
  LEAST_SHARE = 1 << 14,
};

static double flops_per_second(vc_ctx *c, vc_dtype dtype, double seconds) {
  double deadline = vc_now() + seconds;
  double best = 0;
  do {
    double flops = 0;
    double start = vc_now();
#pragma omp parallel num_threads(vc_get_threads(c)) reduction(+ : flops)
    flops += probes_for(c)->multiply_add[dtype == VC_F64](STEPS_IN_READING);
    best = fmax(best, flops / (vc_now() - start));
  } while (vc_now() < deadline);
  return best;
}

/* It reads there and back, so each way begins with what the other has left in the nearer caches. A
 * kernel that always goes one way gets some of that too, from caches that do not simply evict their
 * oldest line. `share` is the bytes of each thread. */
static double rate_of_reading(vc_ctx *c, const char *data, int64_t share, read_pattern pattern) {
  const probe_set *probes = probes_for(c);
  int threads = vc_get_threads(c);
  int64_t trips = vc_divide_up(BYTES_IN_READING, 2 * share);
  int64_t stretches = vc_divide_up(share, STRETCH_BYTES);
  double start = vc_now();
#pragma omp parallel for num_threads(threads) schedule(static)
  for (int thread = 0; thread < threads; thread++)
    for (int64_t trip = 0; trip < trips; trip++)
      for (int64_t i = 0; i < 2 * stretches; i++) {
        int64_t at = vc_smaller(i, 2 * stretches - 1 - i) * STRETCH_BYTES;
        probes->read(data + thread * share + at, vc_smaller(share - at, STRETCH_BYTES), pattern);
      }
  return (double)(2 * trips * share * threads) / (vc_now() - start);
}

/* Results count as if they were read, since a cache line is fetched before it is written. Which
 * pattern of reading is fastest depends on the processor and on the cache that holds the set. */
static double bytes_per_second(vc_ctx *c, double bytes, double seconds) {
  static const read_pattern patterns[] = {{1, 0},    {2, 0},    {4, 0},   {8, 0},
                                          {1, 2048}, {2, 1024}, {4, 512}, {8, 512}};
  int threads = vc_get_threads(c);
  int64_t share = vc_larger(LEAST_SHARE, (int64_t)bytes / threads / BLOCK * BLOCK);
  int64_t size = share * threads + BLOCK; /* with room to prefetch past the end */
  char *data = vc_array_of(c, vc_empty(c, VC_I8, VC_INTS(size)))->data;
  if (vc_failed(c))
    return 0;
  memset(data, 1, (size_t)size); /* Pages that were never written are all one page. */
  double deadline = vc_now() + seconds;
  double best = 0;
  do {
    for (int i = 0; i < VC_LENGTH(patterns); i++)
      best = fmax(best, rate_of_reading(c, data, share, patterns[i]));
  } while (vc_now() < deadline);
  return best;
}

static double bytes_in(vc_dtype dtype, vc_ints shape) {
  return (double)vc_shape_count(shape) * vc_dtype_table[dtype].size;
}

vc_limit vc_find_limit(vc_ctx *c, const vc_batch_plan *plan, double seconds) {
  const vc_problem *problem = plan->problem;
  vc_limit limit = {.flops = problem->work->flops * pow((double)plan->size, problem->level_count)};
  if (vc_failed(c))
    return limit;
  for (int i = 0; i < plan->function.input_count; i++)
    limit.bytes += ceil(bytes_in(vc_dtype_of(plan->in[i]), vc_shape(plan->in[i])) *
                        (i == 0 ? 1 - problem->work->unread : 1));
  for (int i = 0; i < plan->function.output_count; i++)
    limit.bytes += bytes_in(plan->outputs[i].dtype, plan->outputs[i].shape);
  limit.bytes_per_second = bytes_per_second(c, limit.bytes, seconds * 3 / 4);
  limit.flops_per_second = flops_per_second(c, vc_dtype_of(plan->in[0]), seconds / 4);
  return limit;
}
