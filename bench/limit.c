/* The least time in which this machine could run a problem. */
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/common.h"
#include "bench/methods.h"
#include "bench/probes.h"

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
  const vc_probes *probes = vc_probes_for(vc_get_isa(c));
  vc_arithmetic_probe *probe =
      dtype == VC_F64 ? probes->multiply_add_f64 : probes->multiply_add_f32;
  double deadline = vc_now() + seconds;
  double best = 0;
  do {
    double flops = 0;
    double start = vc_now();
#pragma omp parallel num_threads(vc_get_threads(c)) reduction(+ : flops)
    flops += probe(STEPS_IN_READING);
    best = fmax(best, flops / (vc_now() - start));
  } while (vc_now() < deadline);
  return best;
}

/* It reads there and back, so each way begins with what the other has left in the nearer caches. A
 * kernel that always goes one way gets some of that too, from caches that do not simply evict their
 * oldest line. `share` is the bytes of each thread. */
static double rate_of_reading(vc_ctx *c, const char *data, int64_t share, vc_read_pattern pattern) {
  vc_memory_probe *probe = vc_probes_for(vc_get_isa(c))->read;
  int threads = vc_get_threads(c);
  int64_t trips = vc_divide_up(BYTES_IN_READING, 2 * share);
  int64_t stretches = vc_divide_up(share, STRETCH_BYTES);
  double start = vc_now();
#pragma omp parallel for num_threads(threads) schedule(static)
  for (int thread = 0; thread < threads; thread++)
    for (int64_t trip = 0; trip < trips; trip++)
      for (int64_t i = 0; i < 2 * stretches; i++) {
        int64_t at = vc_smaller(i, 2 * stretches - 1 - i) * STRETCH_BYTES;
        probe(data + thread * share + at, vc_smaller(share - at, STRETCH_BYTES), pattern);
      }
  return (double)(2 * trips * share * threads) / (vc_now() - start);
}

/* Results count as if they were read, since a cache line is fetched before it is written. Which
 * pattern of reading is fastest depends on the processor and on the cache that holds the set. */
static double bytes_per_second(vc_ctx *c, double bytes, double seconds) {
  static const vc_read_pattern patterns[] = {{1, 0},    {2, 0},    {4, 0},   {8, 0},
                                             {1, 2048}, {2, 1024}, {4, 512}, {8, 512}};
  int threads = vc_get_threads(c);
  int64_t share =
      vc_larger(LEAST_SHARE, (int64_t)bytes / threads / VC_PROBE_BLOCK * VC_PROBE_BLOCK);
  int64_t size = share * threads + VC_PROBE_BLOCK; /* with room to prefetch past the end */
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
