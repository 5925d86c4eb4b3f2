/* The axes that put troublesome values into the unit's sample. */
#include "base/common.h"
#include "verify/execute/domain.h"
#include "verify/execute/values.h"
#include "verify/plan/plan.h"

/* The middle one has a neighbour on each side to spill into. */
enum { LANES = 3, MIDDLE_LANE = 1 };

static vc_batch poisoned_batch(const vc_sample *sample, vc_set batched, vc_poison poison) {
  return (vc_batch){
      .sample = sample, .level_count = 1, .sizes = {LANES}, .batched = {batched}, .poison = poison};
}

static void sweep_poisoned(vc_planner *planner, const vc_sample *sample, vc_set batched,
                           vc_poison poison, vc_masking masking) {
  vc_batch batch = poisoned_batch(sample, batched, poison);
  batch.masking = masking;
  if (vc_poison_suits(poison.kind, &sample->inputs[poison.input]))
    vc_sweep_batch(planner, &batch, vc_larger(planner->sweep / 8, 2));
}

/* False if there can be no such case. */
static bool poison_once(vc_planner *planner, const vc_sample *sample, vc_poison_kind kind,
                        int input) {
  vc_set all = vc_batchable(planner);
  vc_dimension axis = kind < VC_POISON_MINUS_ONE ? VC_DIMENSION_POISON : VC_DIMENSION_BAD_INDICES;
  if (!vc_plans_axis(planner, axis) || !vc_in_set(all, input) ||
      !vc_poison_suits(kind, &sample->inputs[input]))
    return false;
  vc_batch batch = poisoned_batch(sample, all, (vc_poison){kind, input, MIDDLE_LANE});
  vc_sweep_batch(planner, &batch, 1);
  return true;
}

void vc_poison_variant(vc_planner *planner, const vc_sample *sample) {
  static const vc_poison_kind kinds[] = {VC_POISON_EXTENT, VC_POISON_NEGATED, VC_POISON_NAN};
  for (int k = 0; k < VC_LENGTH(kinds); k++)
    for (int i = 0; i < sample->input_count; i++)
      if (poison_once(planner, sample, kinds[k], (planner->turn + i) % sample->input_count))
        return;
}

void vc_silence_input(vc_planner *planner, const vc_sample *sample, int input) {
  poison_once(planner, sample, VC_POISON_ZERO, input);
}

/* An unbatched input has one lane, which all share. */
static void poison_lanes(vc_planner *planner, vc_poison_kind kind, bool each_lane,
                         bool unbatched_too) {
  for (int s = 0; s < planner->set_count; s++) {
    for (int input = 0; input < planner->sample->input_count; input++) {
      bool batched = vc_in_set(planner->sets[s], input);
      for (int64_t lane = 0; lane < LANES; lane++)
        if (batched ? each_lane || lane == MIDDLE_LANE : unbatched_too && lane == 0)
          sweep_poisoned(planner, planner->sample, planner->sets[s], (vc_poison){kind, input, lane},
                         VC_MASK_NONE);
    }
  }
}

/* Random floats are never equal, to each other or to a threshold. Small whole numbers often are. */
static void plan_ties(vc_planner *planner) {
  enum { TIED_LANES = 16 };
  if (!vc_dtype_is_float(planner->checker->executor.unit.dtype) ||
      !vc_takes_batch_of(planner, TIED_LANES))
    return;
  for (int s = 0; s < planner->set_count; s++) {
    vc_batch batch = vc_plain_batch(planner->sample, planner->sets[s]);
    batch.sizes[0] = TIED_LANES;
    batch.whole_numbers = true;
    vc_sweep_batch(planner, &batch, 1);
  }
}

void vc_plan_poison(vc_planner *planner) {
  plan_ties(planner);
  for (vc_poison_kind kind = VC_POISON_HUGE; kind < VC_POISON_MINUS_ONE; kind++)
    poison_lanes(planner, kind, kind == VC_POISON_HUGE || kind == VC_POISON_NAN,
                 kind == VC_POISON_NAN);
}

void vc_plan_bad_indices(vc_planner *planner) {
  for (vc_poison_kind kind = VC_POISON_MINUS_ONE; kind < VC_POISON_KIND_COUNT; kind++)
    poison_lanes(planner, kind, true, true);
}

static void mask_input(vc_planner *planner, const vc_sample *sample, int input,
                       vc_masking masking) {
  for (int s = 0; s < planner->set_count; s++)
    for (vc_poison_kind kind = VC_POISON_NAN; kind <= VC_POISON_INFINITY; kind++)
      sweep_poisoned(planner, sample, planner->sets[s], (vc_poison){kind, input, VC_EVERY_LANE},
                     masking);
}

static void mask_by_other_inputs(vc_planner *planner, int input) {
  const vc_sample *sample = planner->sample;
  bool can_be_zero = false;
  bool can_be_true = false;
  for (int other = 0; other < sample->input_count; other++) {
    bool is_free = other != input && vc_is_free(&sample->inputs[other]);
    can_be_zero = can_be_zero || is_free;
    can_be_true = can_be_true || (is_free && sample->inputs[other].dtype == VC_BOOL);
  }
  if (can_be_zero)
    mask_input(planner, sample, input, VC_MASK_ZERO);
  if (can_be_true)
    mask_input(planner, sample, input, VC_MASK_TRUE);
}

/* Any number may be a factor, as alpha is. */
static void mask_by_attribute(vc_planner *planner, int index) {
  const vc_attribute *attribute = &planner->sample->attributes[index];
  vc_value_kind kind = attribute->value.kind;
  if (attribute->role != VC_ROLE_NUMBER || (kind != VC_VALUE_REAL && kind != VC_VALUE_INT))
    return;
  vc_sample *sample = vc_variant_of(planner, planner->sample);
  sample->attributes[index].value = kind == VC_VALUE_REAL ? vc_real(0) : vc_int(0);
  if (!vc_is_accepted(planner, sample))
    return;
  for (int input = 0; input < sample->input_count; input++)
    mask_input(planner, sample, input, VC_MASK_NONE);
}

void vc_plan_masking(vc_planner *planner) {
  for (int input = 0; input < planner->sample->input_count; input++)
    mask_by_other_inputs(planner, input);
  for (int i = 0; i < planner->sample->attribute_count; i++)
    mask_by_attribute(planner, i);
}
