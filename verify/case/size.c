#include "verify/case/size.h"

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
    size += lanes * vc_size_of(vc_input_count(input), input->dtype);
  }
  return size;
}
