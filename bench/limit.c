#include "bench/limit.h"

#include <math.h>
#include <omp.h>
#include <string.h>

#include <vmapcheck/tensor.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/common.h"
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

typedef struct {
  char *data;
  int64_t share; /* the bytes of each thread */
  int threads;
} working_set;

/* Each way begins with what the other has left in the nearer caches. A kernel that always goes one
 * way gets some of that too, from caches that do not simply evict their oldest line. */
static void read_there_and_back(vc_memory_probe *probe, const char *data, int64_t bytes,
                                vc_read_pattern pattern) {
  int64_t stretches = vc_divide_up(bytes, STRETCH_BYTES);
  for (int64_t i = 0; i < 2 * stretches; i++) {
    int64_t start = vc_smaller(i, 2 * stretches - 1 - i) * STRETCH_BYTES;
    probe(data + start, vc_smaller(bytes - start, STRETCH_BYTES), pattern);
  }
}

static double rate_of_reading(vc_memory_probe *probe, working_set set, vc_read_pattern pattern) {
  int64_t trips = vc_divide_up(BYTES_IN_READING, 2 * set.share);
  double start = vc_now();
#pragma omp parallel for num_threads(set.threads) schedule(static)
  for (int thread = 0; thread < set.threads; thread++)
    for (int64_t trip = 0; trip < trips; trip++)
      read_there_and_back(probe, set.data + thread * set.share, set.share, pattern);
  return (double)(2 * trips * set.share * set.threads) / (vc_now() - start);
}

/* Results count as if they were read, since a cache line is fetched before it is written. Which
 * pattern of reading is fastest depends on the processor and on the cache that holds the set. */
static double bytes_per_second(vc_ctx *c, double bytes, double seconds) {
  static const vc_read_pattern patterns[] = {{1, 0},    {2, 0},    {4, 0},   {8, 0},
                                             {1, 2048}, {2, 1024}, {4, 512}, {8, 512}};
  working_set set = {.threads = vc_get_threads(c)};
  set.share =
      vc_larger(LEAST_SHARE, (int64_t)bytes / set.threads / VC_PROBE_BLOCK * VC_PROBE_BLOCK);
  int64_t size = set.share * set.threads + VC_PROBE_BLOCK; /* with room to prefetch past the end */
  set.data = vc_array_of(c, vc_empty(c, VC_I8, VC_INTS(size)))->data;
  if (vc_failed(c))
    return 0;
  memset(set.data, 1, (size_t)size); /* Pages that were never written are all one page. */
  vc_memory_probe *probe = vc_probes_for(vc_get_isa(c))->read;
  double deadline = vc_now() + seconds;
  double best = 0;
  do {
    for (int i = 0; i < VC_LENGTH(patterns); i++)
      best = fmax(best, rate_of_reading(probe, set, patterns[i]));
  } while (vc_now() < deadline);
  return best;
}

static double bytes_in(vc_dtype dtype, vc_ints shape) {
  return (double)vc_shape_count(shape) * vc_dtype_table[dtype].size;
}

vc_limit vc_find_limit(vc_ctx *c, const vc_batch_plan *plan, double seconds) {
  const vc_problem *problem = plan->problem;
  vc_tensor *const *in = plan->in;
  vc_limit limit = {.flops = problem->work->flops * pow((double)plan->size, problem->level_count)};
  if (vc_failed(c))
    return limit;
  for (int i = 0; i < plan->function.input_count; i++)
    limit.bytes += ceil(bytes_in(vc_dtype_of(in[i]), vc_shape(in[i])) *
                        (i == 0 ? 1 - problem->work->unread : 1));
  for (int i = 0; i < plan->function.output_count; i++)
    limit.bytes += bytes_in(plan->outputs[i].dtype, plan->outputs[i].shape);
  limit.bytes_per_second = bytes_per_second(c, limit.bytes, seconds * 3 / 4);
  limit.flops_per_second = flops_per_second(c, vc_dtype_of(in[0]), seconds / 4);
  return limit;
}
