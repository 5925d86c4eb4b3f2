#include "verify/case/size.h"

#include <math.h>

#include "base/common.h"

/* Drawing and comparing a narrower element takes just as long. */
enum { LEAST_ELEMENT_BYTES = 4, COPIES_BY_THE_ENGINE = 4 };

static double size_of(int64_t elements, vc_dtype dtype) {
  return (double)elements * (double)vc_larger(vc_dtype_table[dtype].size, LEAST_ELEMENT_BYTES);
}

double vc_made_size(const vc_sample *sample, const vc_loop_outcome *loop, int64_t made_bytes) {
  double results = 0;
  for (int i = 0; i < loop->result_count; i++)
    results += size_of(loop->results[i].lanes.elements, loop->results[i].lanes.first.dtype);
  double made = fmax((double)made_bytes, size_of(sample->largest_intermediate, VC_F32));
  return results + fmax(made - results, 0) / COPIES_BY_THE_ENGINE;
}

/* A batch of no lanes has one made up. */
static double lanes_at(const vc_batch *batch, int level) {
  return level < batch->level_count ? (double)vc_larger(batch->sizes[level], 1) : 1;
}

double vc_size_of_batch(const vc_batch *batch, double made_size) {
  double size = made_size * lanes_at(batch, 0) * lanes_at(batch, 1);
  for (int i = 0; i < batch->sample->input_count; i++) {
    const vc_input *input = &batch->sample->inputs[i];
    double lanes = 1;
    for (int level = 0; level < batch->level_count; level++)
      lanes *= vc_is_batched_at(batch, level, i) ? lanes_at(batch, level) : 1;
    size += lanes * size_of(vc_input_count(input), input->dtype);
  }
  return size;
}
