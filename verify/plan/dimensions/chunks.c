/* A batch that is run in chunks, the last of which is short. */
#include "verify/plan/sweep.h"

void vc_plan_chunks(vc_planning *plan) {
  for (int s = 0; s < plan->sets.count; s++) {
    vc_batch batch = vc_batch_of(plan->sample, plan->sets.items[s], 3);
    /* A write that involves no lane is made once for each chunk. */
    if ((batch.batched[0] || !vc_sample_writes(plan->sample)) && vc_begin_batch(plan, &batch))
      vc_sweep(plan, (vc_arrangement){.chunk_size = 2}, 2);
  }
}
