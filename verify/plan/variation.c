#include "verify/plan/variation.h"

#include "verify/plan/poisoning.h"

/* For each dimension. The plain call may take as long as a case, or have to be compiled. */
static int most_variations(const vc_planning *plan) {
  enum { OF_LARGE = 2, OF_LIGHT = 4, OF_MANY_TENSORS = 12, CASES_FOR_ONE = 24 };
  int most = plan->is_large     ? OF_LARGE
             : plan->is_light   ? OF_LIGHT
             : plan->has_budget ? OF_MANY_TENSORS
                                : INT16_MAX;
  int cases = vc_has_budget(plan->unit.task) ? plan->sample->most_cases : 0;
  int least = plan->next.dimension == VC_DIMENSION_ATTRIBUTES ? 2 : 0;
  return cases ? (int)vc_smaller(most, vc_larger(cases / CASES_FOR_ONE, least)) : most;
}

/* A rejection comes sooner than a result, and so counts for less. A function that crashes on one
 * variation checks too little to be asked about its like, and on two, about any. */
bool vc_is_accepted(vc_planning *plan, const vc_sample *sample) {
  enum { RESULT_COST = 4 };
  int *cost = &plan->asked_cost[plan->next.dimension];
  unsigned dimension = VC_DIMENSION_BIT(plan->next.dimension);
  if (sample->example &&
      ((plan->fatal_dimensions & dimension) || __builtin_popcount(plan->fatal_dimensions) > 1))
    return false;
  if (sample->example && *cost >= RESULT_COST * most_variations(plan)) {
    plan->gaps->cases_over_budget++;
    return false;
  }
  vc_answer answer = vc_ask(plan, sample);
  plan->fatal_dimensions |= answer.is_fatal ? dimension : 0;
  *cost += answer.verdict == VC_PASS_NO_VALUES ? RESULT_COST : 1;
  return answer.verdict == VC_PASS_NO_VALUES;
}

/* Besides the set of all: where a case is costly each input alone, and of many inputs one set. */
static bool meets_set(const vc_planning *plan, int set, int turn) {
  if (set == plan->sets.count - 1)
    return true;
  if (plan->has_budget)
    return set == turn % plan->sets.count;
  return !plan->profile->shrinks_by_halves || __builtin_popcountll(plan->sets.items[set]) == 1;
}

/* A function's positions have all been tried on its example, so here it gets few of them. */
void vc_sweep_variation(vc_planning *plan, const vc_sample *sample, int64_t size, int64_t most) {
  vc_batch batch = size ? vc_batch_of(sample, 0, size) : vc_plain_batch(sample, 0);
  bool is_thinned = sample->example && vc_has_budget(plan->unit.task);
  int turn = is_thinned ? (int)vc_random_below(&plan->random, plan->sets.count) : 0;
  for (int s = 0; s < plan->sets.count; s++) {
    if (is_thinned && !meets_set(plan, s, turn))
      continue;
    batch.batched[0] = plan->sets.items[s];
    int64_t few = vc_larger(plan->sweep / 4, batch.batched[0] == vc_batchable(plan) ? 2 : 1);
    vc_sweep_batch(plan, &batch, is_thinned ? vc_smaller(vc_larger(most, 2), few) : most);
  }
}

vc_sample *vc_resized_variation(vc_planning *plan, const vc_sample *sample, vc_set chosen,
                                int64_t value) {
  vc_sample *copy = vc_variation_of(plan, sample);
  vc_extents extents = vc_extents_of(copy);
  vc_resize(copy, &extents, chosen, value);
  return vc_fits_plan(copy, 4) && vc_is_accepted(plan, copy) ? copy : NULL;
}

/* One lane is outside its domain, or else holds a NaN. */
static void poison_variation(vc_planning *plan, const vc_sample *sample) {
  static const vc_poison_kind kinds[] = {VC_POISON_EXTENT, VC_POISON_NEGATED, VC_POISON_NAN};
  for (int k = 0; k < VC_LENGTH(kinds); k++)
    for (int i = 0; i < sample->input_count; i++)
      if (vc_poison_once(plan, sample, kinds[k], (plan->turn + i) % sample->input_count))
        return;
}

void vc_cross_variation(vc_planning *plan, const vc_sample *sample) {
  static const vc_dimension dimension_of_size[] = {VC_DIMENSION_EMPTY_BATCH,
                                                   VC_DIMENSION_BATCH_SIZES};
  poison_variation(plan, sample);
  for (int size = 0; size < VC_LENGTH(dimension_of_size); size++) {
    vc_batch batch = vc_batch_of(sample, vc_batchable(plan), size);
    if (vc_plans_dimension(plan, dimension_of_size[size]))
      vc_sweep_batch(plan, &batch, 1);
  }
}
