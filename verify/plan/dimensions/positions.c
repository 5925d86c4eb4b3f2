/* Every choice of in-dims, with every out-dim. Past a cap, each set of batched inputs gets a
 * spread. */
#include <math.h>

#include "verify/plan/sweep.h"

static double possible_in_dims(const vc_sample *sample) {
  double positions[VC_MAX_INPUTS]; /* of an input, with those that are batched with it */
  for (int i = 0; i < sample->input_count; i++) {
    const vc_input *input = &sample->inputs[i];
    positions[i] = input->never_batched || input->batched_with ? 0 : input->rank + 1;
    if (input->batched_with > 0 && input->batched_with <= i)
      positions[input->batched_with - 1] *= input->rank + 1;
  }
  double count = 1;
  for (int i = 0; i < sample->input_count; i++)
    count *= positions[i] + 1;
  return fmax(count - 1, 1);
}

void vc_plan_positions(vc_planning *plan) {
  const vc_profile *profile = plan->profile;
  double possible = possible_in_dims(plan->sample);
  int64_t most =
      plan->unit.task->suite->thinned ? profile->most_thinned_in_dims : profile->most_in_dims;
  bool is_capped = possible > (double)most;
  int64_t quota = is_capped ? most / plan->sets.count : most;
  double tried = 0;
  for (int s = 0; s < plan->sets.count; s++) {
    vc_batch batch = vc_plain_batch(plan->sample, plan->sets.items[s]);
    if (!vc_begin_batch(plan, &batch))
      continue;
    int64_t count = (int64_t)fmin(fmin(vc_position_count(plan), 0x1p62), (double)quota);
    tried += (double)count;
    for (int64_t i = 0; i < count && !plan->is_stopped; i++) {
      vc_arrangement arrangement = {0};
      vc_choose_positions(plan, i, count, &arrangement);
      for (; arrangement.out_dims[0] < vc_out_dim_count(plan, 0); arrangement.out_dims[0]++) {
        arrangement.from_end = plan->turn++ % 2;
        vc_emit(plan, &arrangement);
      }
    }
  }
  if (is_capped || !plan->sets.is_every_set) {
    plan->gaps->in_dims_possible = possible;
    plan->gaps->in_dims_tried = tried;
  }
}
