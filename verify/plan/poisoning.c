#include "verify/plan/poisoning.h"

/* The middle one has a neighbour on each side to spill into. */
enum { LANES = 3, MIDDLE_LANE = 1 };

static vc_batch poisoned_batch(const vc_sample *sample, vc_set batched, vc_poison poison) {
  return (vc_batch){
      .sample = sample, .level_count = 1, .sizes = {LANES}, .batched = {batched}, .poison = poison};
}

void vc_sweep_poisoned(vc_planning *plan, const vc_sample *sample, vc_set batched, vc_poison poison,
                       vc_masking masking) {
  vc_batch batch = poisoned_batch(sample, batched, poison);
  batch.masking = masking;
  /* Kernels order a NaN by how they walk an axis, so a lone input has it at more positions. */
  bool is_lone_nan = poison.kind == VC_POISON_NAN && !masking && plan->sets.count == 1;
  if (vc_poison_suits(poison.kind, &sample->inputs[poison.input]))
    vc_sweep_batch(plan, &batch, vc_larger(plan->sweep / 8, is_lone_nan ? 4 : 2));
}

bool vc_poison_once(vc_planning *plan, const vc_sample *sample, vc_poison_kind kind, int input) {
  vc_set all = vc_batchable(plan);
  vc_dimension dimension =
      kind < VC_POISON_MINUS_ONE ? VC_DIMENSION_POISON : VC_DIMENSION_BAD_INDICES;
  if (!vc_plans_dimension(plan, dimension) || !vc_has_input(all, sample, input) ||
      !vc_poison_suits(kind, &sample->inputs[input]))
    return false;
  vc_batch batch = poisoned_batch(sample, all, (vc_poison){kind, input, MIDDLE_LANE});
  vc_sweep_batch(plan, &batch, 1);
  return true;
}

/* An unbatched input has one lane, which all share. */
void vc_poison_lanes(vc_planning *plan, vc_poison_kind kind, bool each_lane, bool unbatched_too) {
  for (int s = 0; s < plan->sets.count; s++) {
    for (int input = 0; input < plan->sample->input_count; input++) {
      bool batched = vc_has_input(plan->sets.items[s], plan->sample, input);
      for (int64_t lane = 0; lane < LANES && vc_crosses(plan, s, input); lane++)
        if (batched ? each_lane || lane == MIDDLE_LANE : unbatched_too && lane == 0)
          vc_sweep_poisoned(plan, plan->sample, plan->sets.items[s], (vc_poison){kind, input, lane},
                            VC_MASK_NONE);
    }
  }
}

void vc_sweep_special(vc_planning *plan, const vc_sample *sample, vc_special_kind kind) {
  enum { MOST_SETS = 7, MOST_ALONE = 4, LANES_OF_CHOICES = 32 };
  vc_set suited = vc_suited_bundles(kind, sample);
  bool has_several = suited & (suited - 1);
  int64_t lanes =
      kind == VC_SPECIAL_POWERS || kind == VC_SPECIAL_BOUNDARIES ? LANES_OF_CHOICES : LANES;
  if (!suited || sample->randomness || (kind == VC_SPECIAL_OPPOSED && !has_several) ||
      !vc_takes_batch_of(plan, lanes))
    return;
  vc_batch batch = vc_batch_of(sample, 0, lanes);
  batch.special = (vc_special){kind, suited};
  int count = plan->sets.count, step = (count + MOST_SETS - 1) / MOST_SETS;
  for (int s = count - 1; s >= 0; s -= step) {
    batch.batched[0] = plan->sets.items[s];
    vc_sweep_batch(plan, &batch, vc_larger(plan->sweep / 16, count == 1 ? 2 : 1));
  }
  if (!has_several || kind == VC_SPECIAL_OPPOSED || kind == VC_SPECIAL_EQUAL ||
      kind == VC_SPECIAL_BOUNDARIES)
    return;
  for (int alone = 0; suited && alone < MOST_ALONE; suited &= suited - 1, alone++) {
    batch.special.bundles = suited & -suited;
    batch.batched[0] =
        plan->sets
            .items[count - 1 - (plan->turn + alone) % 2 * vc_random_below(&plan->random, count)];
    vc_sweep_batch(plan, &batch, 1);
  }
}

void vc_sweep_ties(vc_planning *plan, const vc_sample *sample) {
  enum { TIED_LANES = 16 };
  vc_batch batch = vc_batch_of(sample, 0, TIED_LANES);
  batch.whole_numbers = true;
  if (vc_dtype_is_float(plan->unit.dtype) && vc_takes_batch_of(plan, TIED_LANES))
    vc_sweep_sets(plan, batch, 1);
}
