/* Two vmaps or three, one inside another, each with a set of batched inputs of its own. */
#include "verify/plan/sweep.h"

static void plan_two_levels(vc_planning *plan) {
  static const int64_t odd_sizes[][2] = {{1, 2}, {2, 1}, {3, 3}, {0, 2}, {2, 0}};
  bool empty_allowed = vc_plans_dimension(plan, VC_DIMENSION_EMPTY_BATCH);
  int count = plan->sets.count;
  /* Each set meets every other while there are few, and a few others after that. */
  int partners = (int)vc_smaller(count, vc_larger(4 * plan->sweep / count, 2));
  int64_t most = plan->sweep / 4;
  for (int s = 0; s < count; s++) {
    for (int k = 0; k < partners; k++) {
      int other = partners == count || k == 0 ? (s + k) % count
                                              : (int)vc_random_below(&plan->random, count);
      const int64_t *odd = odd_sizes[vc_random_below(&plan->random, empty_allowed ? 5 : 3)];
      const int64_t sizes[][2] = {{2, 3}, {2, 2}, {odd[0], odd[1]}};
      for (int i = 0; i < VC_LENGTH(sizes); i++) {
        vc_batch batch = vc_nested_batch(plan->sample, plan->sets.items[s], sizes[i][0],
                                         plan->sets.items[other], sizes[i][1]);
        vc_sweep_batch(plan, &batch, i < 2 ? most : 1);
      }
    }
  }
}

/* Each set is batched at every level, and then between two others. */
static void plan_three_levels(vc_planning *plan) {
  const vc_sets *sets = &plan->sets;
  for (int s = 0; s < sets->count && vc_takes_batch_of(plan, 12); s++) {
    vc_set set = sets->items[s];
    vc_batch batch = {plan->sample, .level_count = 3, .sizes = {2, 3, 2},
                      .batched = {set, set, set}};
    vc_sweep_batch(plan, &batch, vc_larger(plan->sweep / 8, 2));
    batch.sizes[1] = 2;
    batch.batched[0] = sets->items[(s + 1) % sets->count];
    batch.batched[2] = sets->items[vc_random_below(&plan->random, sets->count)];
    vc_sweep_batch(plan, &batch, 2);
  }
}

void vc_plan_nesting(vc_planning *plan) {
  plan_two_levels(plan);
  plan_three_levels(plan);
}
