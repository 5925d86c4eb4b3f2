#include "verify/plan/order.h"

#include <math.h>
#include <string.h>

#include "verify/case/size.h"

/* The engine holds about five times a case's size. The first case, without which nothing would be
 * checked, may be the largest. The others may be twice its size, within these bounds. */
static const double LARGEST_FIRST_CASE = 4096 * VC_MIB;
static const double LARGEST_CASE = 1024 * VC_MIB, LARGEST_USUAL_CASE = 256 * VC_MIB;

/* The first case of each dimension is paid for apart, up to this many budgets in all. */
enum { BREADTH_BUDGETS = 4 };

/* Every case starts out dropped, and choosing it takes that back. */
typedef struct {
  const vc_case_list *list;
  vc_plan_round round;  /* that the chosen cases get */
  int *chosen_in_batch; /* by the batch's number */
  vc_traits covered;
  double spent;
  double least_cost; /* so that a budget of bytes is one of cases too */
  bool counts_cases; /* each costs 1 */
} chooser;

/* What a step of the choice may take. */
typedef struct {
  int64_t begin, end; /* in the list */
  double most_spent;
  double largest;
} bounds;

static bounds in_dimension(const chooser *c, int dimension, double most_spent, double largest) {
  return (bounds){c->list->starts[dimension], c->list->starts[dimension + 1], most_spent, largest};
}

static double cost_of(const chooser *c, const vc_planned_case *planned) {
  int cost = planned->value.arrangement.watch_heap ? VC_LEAK_COST : 1;
  cost += c->chosen_in_batch[planned->batch_number] ? 0 : VC_BATCH_COST;
  return c->counts_cases ? 1 : fmax(planned->size * cost, c->least_cost);
}

static bool can_choose(const chooser *c, const vc_planned_case *planned, bounds within) {
  const vc_batch *batch = &planned->value.batch;
  return planned->is_dropped && planned->size <= within.largest &&
         c->spent + cost_of(c, planned) <= within.most_spent &&
         vc_largest_lane(batch->sample) * vc_lane_total(batch) <= VC_MOST_CASE_ELEMENTS;
}

static void choose(chooser *c, vc_planned_case *planned) {
  c->spent += cost_of(c, planned);
  c->covered = vc_traits_in_either(c->covered, planned->traits);
  c->chosen_in_batch[planned->batch_number]++;
  planned->is_dropped = false;
  planned->round = c->round;
}

static int new_trait_count(const chooser *c, const vc_planned_case *planned) {
  int count = 0;
  for (int i = 0; i < VC_TRAIT_WORDS; i++)
    for (uint64_t new = planned->traits.words[i] & ~c->covered.words[i]; new; new &= new - 1)
      count++;
  return count;
}

/* Chooses the case with the most new traits, if it has `least` of them; of several, the cheapest.
 */
static const vc_planned_case *choose_newest(chooser *c, bounds within, int least) {
  vc_planned_case *best = NULL;
  for (int64_t i = within.begin; i < within.end; i++) {
    vc_planned_case *planned = c->list->cases[i];
    int count = new_trait_count(c, planned);
    if (count >= least && (!best || count > least || cost_of(c, planned) <= cost_of(c, best)) &&
        can_choose(c, planned, within)) {
      best = planned;
      least = count;
    }
  }
  if (best)
    choose(c, best);
  return best;
}

static void cover_traits(chooser *c, bounds within) {
  while (choose_newest(c, within, 1))
    continue;
}

static int64_t common_divisor(int64_t a, int64_t b) { return b ? common_divisor(b, a % b) : a; }

/* Steps of the golden ratio reach all parts of the list early, and keep time with no loop in it. */
static void choose_spread(chooser *c, bounds within) {
  int64_t count = within.end - within.begin;
  int64_t step = (int64_t)(0.618 * (double)count);
  while (common_divisor(count, step) > 1)
    step++;
  for (int64_t i = 0; i < count; i++) {
    vc_planned_case *planned = c->list->cases[within.begin + i * step % count];
    if (can_choose(c, planned, within))
      choose(c, planned);
  }
}

/* One wide batch could take what would pay for all the ordinary cases, so those go first. */
static void deepen(chooser *c, bounds within) {
  enum { ORDINARY_SHARE = 256 };
  cover_traits(c, within);
  choose_spread(
      c, (bounds){within.begin, within.end, within.most_spent, within.most_spent / ORDINARY_SHARE});
  choose_spread(c, within);
}

/* False if not even one case can be afforded. */
static bool spend_budget(chooser *c, double budget) {
  vc_dimension first = c->list->cases[0]->dimension;
  const vc_planned_case *chosen =
      choose_newest(c, in_dimension(c, first, INFINITY, LARGEST_FIRST_CASE), 0);
  if (!chosen)
    return false;
  double largest = fmin(fmax(2 * chosen->size, LARGEST_USUAL_CASE), LARGEST_CASE);
  for (int dimension = (int)first + 1; dimension < VC_DIMENSION_COUNT; dimension++)
    choose_newest(c, in_dimension(c, dimension, BREADTH_BUDGETS * budget, largest), 0);
  double breadth = c->spent;
  c->round = VC_SECOND_ROUND;
  /* Most faults are in positions. */
  deepen(c, in_dimension(c, VC_DIMENSION_POSITIONS, breadth + budget / 2, largest));
  deepen(c, (bounds){0, c->list->count, breadth + budget, largest});
  return true;
}

/* What a dimension leaves of its even share goes to those that are longer. */
static void share_out_cases(chooser *c, int64_t budget) {
  const int64_t *starts = c->list->starts;
  int64_t share = 0;
  for (int64_t total = 0; total < budget && share < c->list->count; share++)
    for (int dimension = VC_DIMENSION_POSITIONS + 1; dimension < VC_DIMENSION_COUNT; dimension++)
      total += starts[dimension + 1] - starts[dimension] > share;
  c->counts_cases = true;
  for (int dimension = 0; dimension < VC_DIMENSION_COUNT; dimension++) {
    c->spent = 0;
    choose_spread(c, in_dimension(c, dimension,
                                  dimension == VC_DIMENSION_POSITIONS ? INFINITY : (double)share,
                                  INFINITY));
  }
}

/* The plainest case leads: where all fail, it needs no shrinking, which a crash makes costly. */
static void choose_small_cases(chooser *c, int64_t budget) {
  choose(c, c->list->cases[0]);
  for (int dimension = 0; dimension < VC_DIMENSION_COUNT; dimension++)
    choose_newest(c, in_dimension(c, dimension, INFINITY, INFINITY), 0);
  cover_traits(c, (bounds){0, c->list->count, INFINITY, INFINITY});
  c->round = VC_SECOND_ROUND;
  if (budget > 0)
    share_out_cases(c, budget);
  for (int64_t i = 0; budget == 0 && i < c->list->count; i++)
    if (c->list->cases[i]->is_dropped)
      choose(c, c->list->cases[i]);
}

/* A batch of few cases stays in one round, so that its loop runs only once. */
static void keep_batches_whole(const chooser *c) {
  enum { FEW = 4 };
  vc_planned_case *const *cases = c->list->cases;
  for (int64_t begin = 0, end = 0; begin < c->list->count; begin = end) {
    int batch = cases[begin]->batch_number;
    bool is_early = false;
    for (; end < c->list->count && cases[end]->batch_number == batch; end++)
      is_early = is_early || (!cases[end]->is_dropped && cases[end]->round == VC_FIRST_ROUND);
    for (int64_t i = begin; is_early && c->chosen_in_batch[batch] <= FEW && i < end; i++)
      cases[i]->round = VC_FIRST_ROUND;
  }
}

void vc_order_cases(const vc_case_list *list, vc_budget budget, vc_plan_gaps *gaps) {
  if (list->count == 0)
    return;
  int batches = list->cases[list->count - 1]->batch_number + 1;
  chooser c = {.list = list, .chosen_in_batch = vc_take(list->space, batches, sizeof(int))};
  memset(c.chosen_in_batch, 0, batches * sizeof(int));
  for (int64_t i = 0; i < list->count; i++)
    list->cases[i]->is_dropped = true;
  c.least_cost = budget.cases > 0 ? budget.bytes / (double)budget.cases : 0;
  if (budget.bytes > 0)
    gaps->is_too_large = !spend_budget(&c, budget.bytes);
  else
    choose_small_cases(&c, budget.cases);
  keep_batches_whole(&c);
  for (int64_t i = 0; i < list->count && !gaps->is_too_large; i++) {
    vc_dimension dimension = list->cases[i]->dimension;
    if (list->cases[i]->is_dropped && budget.bytes > 0)
      vc_note_cut_case(gaps, dimension);
    gaps->cases_over_budget += list->cases[i]->is_dropped && budget.bytes == 0;
  }
  if (gaps->dimensions_cut & VC_DIMENSION_BIT(VC_DIMENSION_POSITIONS))
    gaps->in_dims_strength = 0;
}
