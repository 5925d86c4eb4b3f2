/* Spending a large unit's budget. Breadth comes first: a case on each axis, then cases with a trait
 * that none has yet, and last an even spread. */
#include <math.h>

#include "verify/case/size.h"
#include "verify/plan/list.h"

/* The engine holds about five times a case's size. The first case, without which nothing would be
 * checked, may be the largest. The others may be twice its size, within these bounds. */
static const double LARGEST_FIRST_CASE = 4096 * VC_MIB;
static const double LARGEST_CASE = 1024 * VC_MIB, LARGEST_USUAL_CASE = 256 * VC_MIB;

/* The first case of each axis is paid for apart, up to this many budgets in all. */
enum { BREADTH_BUDGETS = 4 };

#define EVERY_AXIS (~0U)

typedef struct {
  const vc_plan_list *list;
  vc_traits covered;
  double spent;
} chooser;

/* What a step of the choice may take. */
typedef struct {
  unsigned dimensions;
  double most_spent;
  double largest;
} bounds;

static double cost_of(const vc_listed_case *listed) {
  int cost = listed->arrangement.watch_heap ? VC_LEAK_COST : 1;
  return listed->batch->size * (cost + (listed->batch->is_chosen ? 0 : VC_BATCH_COST));
}

static bool is_within(const chooser *c, const vc_listed_case *listed, bounds within) {
  const vc_batch *batch = &listed->batch->batch;
  return !listed->is_chosen && (within.dimensions & VC_DIMENSION_BIT(listed->dimension)) &&
         listed->batch->size <= within.largest && c->spent + cost_of(listed) <= within.most_spent &&
         vc_largest_lane(batch->sample) * vc_lane_total(batch) <= VC_MOST_CASE_ELEMENTS;
}

static void choose(chooser *c, vc_listed_case *listed) {
  c->spent += cost_of(listed);
  c->covered = vc_traits_in_either(c->covered, listed->traits);
  listed->is_chosen = listed->batch->is_chosen = true;
}

static int new_trait_count(const chooser *c, const vc_listed_case *listed) {
  int count = 0;
  for (int i = 0; i < VC_TRAIT_WORDS; i++)
    count += __builtin_popcountll(listed->traits.words[i] & ~c->covered.words[i]);
  return count;
}

/* Chooses the case with the most new traits, if it has `least` of them; of several, the cheapest.
 */
static const vc_listed_case *choose_newest(chooser *c, bounds within, int least) {
  vc_listed_case *best = NULL;
  for (int64_t i = 0; i < c->list->count; i++) {
    vc_listed_case *listed = c->list->cases[i];
    int count = new_trait_count(c, listed);
    if (count >= least && is_within(c, listed, within) &&
        (!best || count > least || cost_of(listed) <= cost_of(best))) {
      best = listed;
      least = count;
    }
  }
  if (best)
    choose(c, best);
  return best;
}

static int64_t common_divisor(int64_t a, int64_t b) { return b ? common_divisor(b, a % b) : a; }

/* Steps of the golden ratio reach all parts of the list early, and keep time with no loop in it. */
static void choose_spread(chooser *c, bounds within) {
  int64_t count = c->list->count;
  int64_t step = (int64_t)(0.618 * (double)count);
  while (common_divisor(count, step) > 1)
    step++;
  for (int64_t i = 0; i < count; i++) {
    vc_listed_case *listed = c->list->cases[i * step % count];
    if (is_within(c, listed, within))
      choose(c, listed);
  }
}

/* One wide batch could take what would pay for all the ordinary cases, so those go first. */
static void deepen(chooser *c, bounds within) {
  enum { ORDINARY_SHARE = 256 };
  while (choose_newest(c, within, 1))
    continue;
  choose_spread(c,
                (bounds){within.dimensions, within.most_spent, within.most_spent / ORDINARY_SHARE});
  choose_spread(c, within);
}

bool vc_spend_budget(const vc_plan_list *list, double budget) {
  chooser c = {.list = list};
  if (list->count == 0)
    return true;
  vc_dimension first = list->cases[0]->dimension;
  const vc_listed_case *chosen =
      choose_newest(&c, (bounds){VC_DIMENSION_BIT(first), INFINITY, LARGEST_FIRST_CASE}, 0);
  if (!chosen)
    return false;
  double largest = fmin(fmax(2 * chosen->batch->size, LARGEST_USUAL_CASE), LARGEST_CASE);
  for (vc_dimension dimension = first + 1; dimension < VC_DIMENSION_COUNT; dimension++)
    choose_newest(&c, (bounds){VC_DIMENSION_BIT(dimension), BREADTH_BUDGETS * budget, largest}, 0);
  double breadth = c.spent;
  /* Most faults are in positions. */
  deepen(&c, (bounds){VC_DIMENSION_BIT(VC_DIMENSION_POSITIONS), breadth + budget / 2, largest});
  deepen(&c, (bounds){EVERY_AXIS, breadth + budget, largest});
  return true;
}
