/* Every choice of in-dims, with every out-dim. An op with too many choices gets a spread for each
 * set of batched inputs. A function gets whole arguments, and then every pair or triple of its
 * tensors. */
#include <math.h>

#include "verify/plan/covering.h"
#include "verify/plan/sweep.h"

static double possible_in_dims(const vc_sample *sample) {
  double count = 1;
  for (vc_set rest = vc_free_bundles(sample); rest; rest &= rest - 1) {
    double positions = 1;
    for (vc_set with = vc_with_followers(sample, rest & -rest); with; with &= with - 1)
      positions *= sample->inputs[vc_leading_input(sample, __builtin_ctzll(with))].rank + 1;
    count *= positions + 1;
  }
  return fmax(count - 1, 1);
}

/* Gives how many choices of in-dims it has emitted. */
static int64_t sweep_every_out_dim(vc_planning *plan, vc_set batched, int64_t most) {
  vc_batch batch = vc_plain_batch(plan->sample, batched);
  if (!vc_begin_batch(plan, &batch))
    return 0;
  int64_t count = (int64_t)fmin(fmin(vc_position_count(plan), 0x1p62), (double)most);
  for (int64_t i = 0; i < count && !plan->is_stopped; i++) {
    vc_arrangement arrangement = {0};
    vc_choose_positions(plan, i, count, &arrangement);
    for (; arrangement.out_dims[0] < vc_out_dim_count(plan, 0); arrangement.out_dims[0]++) {
      arrangement.from_end = plan->turn++ % 2;
      vc_emit(plan, &arrangement);
    }
  }
  return count;
}

/* A value of 0 leaves its bundle unbatched, and any other is 1 + its position. */
static bool emit_row(vc_planning *plan, vc_set bundles, const uint8_t *row) {
  vc_arrangement arrangement = {.from_end = plan->turn++ % 2};
  vc_set batched = 0;
  for (vc_set rest = bundles; rest; rest &= rest - 1, row++) {
    batched |= *row ? rest & -rest : 0;
    arrangement.bundles[__builtin_ctzll(rest)].positions[0] = (uint8_t)(*row ? *row - 1 : 0);
  }
  vc_batch batch = vc_plain_batch(plan->sample, vc_with_followers(plan->sample, batched));
  if (!batched || !vc_begin_batch(plan, &batch))
    return false;
  arrangement.out_dims[0] = (int)vc_random_below(&plan->random, vc_out_dim_count(plan, 0));
  vc_emit(plan, &arrangement);
  return true;
}

/* The row in which nothing is batched is no case. What it alone would have covered is left
 * unbatched wherever one other bundle is batched alone, so each of the first few is. */
static int64_t cover_combinations(vc_planning *plan) {
  enum { MOST_FOR_TRIPLES = 20 };
  vc_set bundles = vc_free_bundles(plan->sample);
  vc_covering covering = {0};
  for (vc_set rest = bundles; rest; rest &= rest - 1)
    covering.value_counts[covering.column_count++] =
        plan->sample->inputs[vc_leading_input(plan->sample, __builtin_ctzll(rest))].rank + 2;
  covering.strength = plan->gaps->in_dims_strength =
      covering.column_count <= MOST_FOR_TRIPLES ? 3 : 2;
  int64_t count = 0;
  for (int alone = 0; alone <= covering.strength; alone++) {
    uint8_t row[VC_MAX_BUNDLES] = {0};
    row[alone] = 1;
    count += emit_row(plan, bundles, row);
  }
  for (uint8_t row[VC_MAX_BUNDLES];
       vc_next_row(&covering, plan->request->space, &plan->random, row);)
    count += emit_row(plan, bundles, row);
  return count;
}

void vc_plan_positions(vc_planning *plan) {
  enum { MOST_IN_BUDGET = 256 };
  const vc_profile *profile = plan->profile;
  double possible = possible_in_dims(plan->sample);
  int64_t most = plan->has_budget                  ? MOST_IN_BUDGET
                 : plan->unit.task->suite->thinned ? profile->most_thinned_in_dims
                                                   : profile->most_in_dims;
  bool is_light = plan->sample->most_in_dims && !profile->runs_every_case;
  most = is_light ? vc_larger(plan->sample->most_in_dims, plan->sets.count) : most;
  bool is_capped = possible > (double)most || (plan->has_budget && !plan->sets.is_every_set);
  double tried = 0;
  for (int s = 0; s < plan->sets.count; s++) {
    /* The first half of a spread has all the batch axes at one position. */
    int64_t quota = !is_capped                  ? most
                    : !plan->has_budget         ? most / plan->sets.count
                    : s == plan->sets.count - 1 ? 2 * (vc_greatest_rank(plan->sample) + 1)
                                                : 1;
    tried += (double)sweep_every_out_dim(plan, plan->sets.items[s], quota);
  }
  if (is_capped && plan->has_budget && !is_light)
    tried += (double)cover_combinations(plan);
  if (is_capped || !plan->sets.is_every_set) {
    plan->gaps->in_dims_possible = possible;
    plan->gaps->in_dims_tried = fmin(tried, possible);
  }
}
