#include "verify/execute/reach.h"

#include <string.h>

#include "base/common.h"
#include "verify/execute/values.h"

static bool is_same_lane(const vc_lanes *a, const vc_lanes *b, int64_t lane) {
  return a->lane_bytes == b->lane_bytes &&
         memcmp(a->first.data, vc_lane_data(b, lane), a->lane_bytes) == 0;
}

/* The outputs that are, in all of one loop's lanes, what they are in the first of another's. */
static vc_set equal_outputs(const vc_loop_outcome *first, const vc_loop_outcome *loop) {
  if (!vc_has_results(first) || !vc_has_results(loop) || first->output_count != loop->output_count)
    return 0;
  vc_set equal = vc_first(loop->output_count);
  for (int i = 0; i < vc_smaller(loop->output_count, 64); i++)
    for (int64_t lane = 0; lane < loop->lane_count; lane++)
      if (!is_same_lane(&first->results[i].lanes, &loop->results[i].lanes, lane))
        equal &= ~vc_only(i);
  return equal;
}

static vc_loop_outcome run_anew(const vc_reference *reference, const vc_batch *batch) {
  vc_loop_outcome loop;
  vc_run_loop(reference->space, reference->watch, reference->subject, batch,
              vc_make_inputs(reference->space, batch, reference->seed, reference->subject, NULL),
              NULL, &loop);
  return loop;
}

/* Lanes that agree may do so by chance, as flags and maxima often do. So an output must be a float
 * that changes with the unbatched inputs, is the same in all lanes for many draws, and does not
 * notice a batched input that is all NaN. If no output at all is reached, the batched inputs give
 * only a shape, or are scaled by zero, and any rule calls its result batched. */
vc_set vc_unreached_outputs(const vc_reference *reference) {
  enum { DRAWS = 12 };
  const vc_loop_outcome *loop = reference->loop;
  vc_batch batch = *reference->batch;
  vc_set all = vc_has_results(loop) ? vc_first(loop->output_count) : 0;
  if (!batch.batched[0])
    return all;
  vc_set unreached = equal_outputs(loop, loop), constant = all;
  unreached = unreached == all ? 0 : unreached;
  for (int i = 0; i < vc_smaller(loop->output_count, 64); i++)
    unreached &= vc_dtype_is_discrete(loop->results[i].lanes.first.dtype) ? ~vc_only(i) : all;
  for (batch.draw = 1; unreached && batch.draw <= DRAWS; batch.draw++) {
    vc_loop_outcome other = run_anew(reference, &batch);
    unreached &= equal_outputs(&other, &other);
    constant &= equal_outputs(loop, &other);
  }
  unreached &= ~constant;
  batch.draw = 0;
  for (int i = 0; unreached && i < batch.sample->input_count; i++) {
    batch.poison = (vc_poison){VC_POISON_NAN, i, VC_EVERY_LANE};
    if (vc_is_batched_at(&batch, 0, i) &&
        vc_poison_suits(VC_POISON_NAN, &batch.sample->inputs[i]) &&
        !(batch.sample->dimensions_left_out & VC_DIMENSION_BIT(VC_DIMENSION_POISON)) &&
        !(reference->subject->dimensions_left_out & VC_DIMENSION_BIT(VC_DIMENSION_POISON))) {
      vc_loop_outcome other = run_anew(reference, &batch);
      unreached &= other.error ? all : equal_outputs(loop, &other);
    }
  }
  return unreached;
}
