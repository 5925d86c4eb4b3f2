/* An axis more, an axis fewer, and none at all: in each input alone, and in all together. */
#include "verify/plan/variation.h"

enum { EVERY_INPUT = -1, MOST_AXES = 4 };

static bool is_varied(const vc_sample *sample, int chosen, int input) {
  return chosen == EVERY_INPUT ? !sample->inputs[input].fixed_shape : chosen == input;
}

static bool keeps_shape(const vc_planning *plan, int chosen) {
  return vc_keeps_shapes(plan->subject, plan->sample) ||
         (chosen != EVERY_INPUT && plan->sample->inputs[chosen].fixed_shape);
}

/* The batch is as long as the axis that went, so that it could pass for that axis. A function must
 * reject under vmap a rank that is one too low; others are tried only if it takes them. */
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
  if (!dropped || (sample->example && axes_to_drop > 1 && !vc_is_accepted(plan, sample)))
    return;
  vc_verdict verdict = vc_ask(plan, sample).verdict;
  bool valid = verdict == VC_PASS_NO_VALUES && !keeps_shape(plan, chosen);
  if (valid || verdict == VC_PASS_REJECTED)
    vc_sweep_variation(plan, sample, vc_smaller(dropped, VC_LONG_BATCH), plan->sweep / 4);
  if (valid && vc_greatest_rank(sample) == 0)
    vc_cross_variation(plan, sample);
}

/* At a low rank, an axis counted from the wrong end may happen to be the right one. */
static void plan_higher_rank(vc_planning *plan, const vc_sample *from, int chosen) {
  if (vc_greatest_rank(from) >= MOST_AXES)
    return;
  vc_sample *sample = vc_variation_of(plan, from);
  int64_t unused = vc_plain_batch(plan->sample, 0).sizes[0];
  for (int i = 0; i < sample->input_count; i++)
    if (is_varied(sample, chosen, i))
      vc_add_leading_axis(sample, i, unused);
  if (vc_fits_plan(sample, 4) && vc_is_accepted(plan, sample))
    vc_sweep_variation(plan, sample, 0, 2);
}

/* Many ops take a vector for a matrix of one column. A stack of those has a matrix's rank again. */
static void plan_without_last_axis(vc_planning *plan, int input) {
  vc_sample *sample = vc_variation_of(plan, plan->sample);
  vc_drop_axis(sample, input, sample->inputs[input].rank - 1);
  if (!vc_is_accepted(plan, sample))
    return;
  vc_sweep_variation(plan, sample, 0, 2);
  plan_higher_rank(plan, sample, EVERY_INPUT);
}

static void plan_other_ranks(vc_planning *plan, int chosen, int rank) {
  plan_lower_rank(plan, chosen, 1);
  if (keeps_shape(plan, chosen))
    return;
  plan_higher_rank(plan, plan->sample, chosen);
  if (rank > 1)
    plan_lower_rank(plan, chosen, VC_MAX_RANK);
  if (rank > 1 && chosen != EVERY_INPUT && plan->sample->input_count > 1)
    plan_without_last_axis(plan, chosen);
}

/* Each variation costs a plain call, so within a budget only a spread of many inputs is varied. An
 * example's input of fixed shape must still be rejected at a lower rank. */
void vc_plan_ranks(vc_planning *plan) {
  const vc_sample *sample = plan->sample;
  int step = plan->has_budget ? (sample->input_count + 5) / 6 : 1;
  int count = 0;
  for (int i = 0; i < sample->input_count; i++)
    count += !sample->inputs[i].fixed_shape;
  if (count > 1)
    plan_other_ranks(plan, EVERY_INPUT, vc_greatest_rank(sample));
  for (int i = 0; i < sample->input_count; i++)
    if ((sample->example || !sample->inputs[i].fixed_shape) &&
        (sample->input_count - 1 - i) % step == 0)
      plan_other_ranks(plan, i, sample->inputs[i].rank);
}
