#include "tensor/parallel.h"

#include <omp.h>

#include "base/common.h"

int vc_threads_for(const vc_ctx *c, int64_t work, int64_t threshold) {
  if (work < threshold || vc_get_device(c) == VC_REF)
    return 1;
  return (int)vc_smaller(vc_get_threads(c), work / vc_divide_up(threshold, 2));
}

void vc_parallel_for(int threads, int64_t count, int64_t grain, vc_range_fn *range, void *user) {
  if (threads <= 1 || count <= grain) {
    if (count > 0)
      range(0, count, 0, user);
    return;
  }
#pragma omp parallel num_threads(threads)
  {
    int thread = omp_get_thread_num();
    int64_t share = vc_divide_up(vc_divide_up(count, grain), omp_get_num_threads()) * grain;
    int64_t begin = thread * share;
    if (begin < count)
      range(begin, vc_smaller(begin + share, count), thread, user);
  }
}
