/* An axis more, an axis fewer, and none at all: in each input alone, and in all together. */
#include "verify/plan/variation.h"

/* The batch is as long as the axis that went, so that it could pass for that axis. */
static void plan_lower_rank(vc_planning *plan, vc_set inputs, int axes_to_drop) {
  vc_sample *sample = vc_variation_of(plan, plan->sample);
  int64_t dropped = 0;
  for (int i = 0; i < sample->input_count; i++) {
    for (int k = 0; vc_in_set(inputs, i) && k < axes_to_drop && sample->inputs[i].rank > 0; k++) {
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
static void plan_higher_rank(vc_planning *plan, vc_set inputs) {
  enum { MOST_AXES = 4 };
  if (plan->subject->fixed_shapes || vc_greatest_rank(plan->sample) >= MOST_AXES)
    return;
  vc_sample *sample = vc_variation_of(plan, plan->sample);
  int64_t unused = vc_plain_batch(sample, 0).sizes[0];
  for (vc_set rest = inputs; rest; rest &= rest - 1)
    vc_add_leading_axis(sample, __builtin_ctzll(rest), unused);
  if (vc_fits_plan(sample, 4) && vc_is_accepted(plan, sample))
    vc_sweep_variation(plan, sample, 0, 2);
}

void vc_plan_ranks(vc_planning *plan) {
  const vc_sample *sample = plan->sample;
  vc_set variable = 0;
  for (int i = 0; i < sample->input_count; i++)
    variable |= sample->inputs[i].fixed_shape ? 0 : vc_only(i);
  for (int i = 0; i <= sample->input_count; i++) {
    bool all = i == sample->input_count;
    if (all ? __builtin_popcountll(variable) < 2 : !vc_in_set(variable, i))
      continue;
    vc_set inputs = all ? variable : vc_only(i);
    plan_higher_rank(plan, inputs);
    plan_lower_rank(plan, inputs, 1);
    if (!plan->subject->fixed_shapes &&
        (all ? vc_greatest_rank(sample) : sample->inputs[i].rank) > 1)
      plan_lower_rank(plan, inputs, VC_MAX_RANK);
  }
}
