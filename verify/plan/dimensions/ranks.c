/* An axis more, an axis fewer, and none at all: in each input alone, and in all together. */
#include "verify/plan/variation.h"

enum { EVERY_INPUT = -1 };

static bool is_varied(const vc_sample *sample, int chosen, int input) {
  return chosen == EVERY_INPUT ? !sample->inputs[input].fixed_shape : chosen == input;
}

/* The batch is as long as the axis that went, so that it could pass for that axis. */
static void plan_lower_rank(vc_planning *plan, int chosen, int axes_to_drop) {
  vc_sample *sample = vc_variation_of(plan, plan->sample);
  int64_t dropped = 0;
  for (int i = 0; i < sample->input_count; i++) {
    for (int k = 0; is_varied(sample, chosen, i) && k < axes_to_drop && sample->inputs[i].rank > 0;
         k++) {
      dropped = dropped ? dropped : vc_larger(sample->inputs[i].shape[0], 2);
      vc_drop_axis(sample, i, 0);
    }
  }
  vc_verdict verdict = dropped ? vc_ask(plan, sample).verdict : VC_SKIPPED;
  bool valid = verdict == VC_PASS_NO_VALUES && !plan->subject->fixed_shapes;
  if (valid || verdict == VC_PASS_REJECTED)
    vc_sweep_variation(plan, sample, vc_smaller(dropped, VC_LONG_BATCH), plan->sweep / 4);
  if (valid && vc_greatest_rank(sample) == 0)
    vc_cross_variation(plan, sample);
}

/* At a low rank, an axis counted from the wrong end may happen to be the right one. */
static void plan_higher_rank(vc_planning *plan, int chosen) {
  enum { MOST_AXES = 4 };
  if (plan->subject->fixed_shapes || vc_greatest_rank(plan->sample) >= MOST_AXES)
    return;
  vc_sample *sample = vc_variation_of(plan, plan->sample);
  int64_t unused = vc_plain_batch(sample, 0).sizes[0];
  for (int i = 0; i < sample->input_count; i++)
    if (is_varied(sample, chosen, i))
      vc_add_leading_axis(sample, i, unused);
  if (vc_fits_plan(sample, 4) && vc_is_accepted(plan, sample))
    vc_sweep_variation(plan, sample, 0, 2);
}

static void plan_other_ranks(vc_planning *plan, int chosen, int rank) {
  plan_higher_rank(plan, chosen);
  plan_lower_rank(plan, chosen, 1);
  if (!plan->subject->fixed_shapes && rank > 1)
    plan_lower_rank(plan, chosen, VC_MAX_RANK);
}

/* Each variation costs a plain call, so within a budget only a spread of many inputs is varied. */
void vc_plan_ranks(vc_planning *plan) {
  const vc_sample *sample = plan->sample;
  int step = plan->has_budget ? (sample->input_count + 5) / 6 : 1;
  int count = 0;
  for (int i = 0; i < sample->input_count; i++) {
    count += !sample->inputs[i].fixed_shape;
    if (!sample->inputs[i].fixed_shape && (sample->input_count - 1 - i) % step == 0)
      plan_other_ranks(plan, i, sample->inputs[i].rank);
  }
  if (count > 1)
    plan_other_ranks(plan, EVERY_INPUT, vc_greatest_rank(sample));
}
