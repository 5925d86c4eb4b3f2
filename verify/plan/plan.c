#include "verify/plan/plan.h"

#include <string.h>

#include "base/hash.h"
#include "verify/case/size.h"
#include "verify/plan/order.h"
#include "verify/plan/sets.h"
#include "verify/plan/sweep.h"

static const struct {
  void (*emit)(vc_planning *plan);
  bool for_invalid_samples;
} dimensions[] = {
#define VC_DIMENSION(constant, name, for_invalid_samples) {vc_plan_##name, for_invalid_samples},
#include "verify/case/dimensions.inc"
#undef VC_DIMENSION
};

/* Of one dimension, unless a budget or a selection has to see them all. */
enum { MOST_LISTED = 1 << 14 };

/* A function of more tensors gets this many cases, besides its positions, for each in a sweep. */
enum { MOST_WITHOUT_BUDGET = 3, CASES_FOR_SWEEP = 96 };

/* What all the dimensions start from. */
static vc_planning begin(const vc_plan *plan, vc_plan_gaps *gaps) {
  const vc_plan_request *request = &plan->request;
  const vc_task *task = request->unit.task;
  const vc_profile *profile = task->profile;
  /* No budget pays for all of the default profile's cases, and an uncapped list could be vast. */
  if (plan->is_large && profile->most_in_dims == INT64_MAX)
    profile = &vc_profiles[VC_PROFILE_DEFAULT];
  return (vc_planning){.request = request,
                       .unit = request->unit,
                       .subject = task->subject,
                       .sample = request->sample,
                       .profile = profile,
                       .sweep =
                           task->suite->thinned ? vc_larger(profile->sweep / 4, 4) : profile->sweep,
                       .sets = vc_choose_sets(request, profile->most_sets, plan->has_budget),
                       .has_budget = plan->has_budget,
                       .is_large = plan->is_large,
                       .gaps = gaps};
}

/* In a light plan, the first sample in its first dtype gets every dimension. So does each of a
 * function's. The others take turns, so that each dimension has one more of them. */
static bool has_light_turn(vc_unit unit, vc_dimension dimension) {
  const vc_task *task = unit.task;
  int dtype_count = __builtin_popcount(task->subject->dtypes), number = unit.sample * dtype_count;
  while (vc_sample_at(task, number).dtype != unit.dtype)
    number++;
  int others = (int)vc_larger(vc_count_samples(task) - 1, 1);
  return number == 0 || task->subject->is_function ||
         (dimension != VC_DIMENSION_LARGE && number - 1 == (int)dimension % others);
}

/* The set of all the inputs, and two others that differ from dimension to dimension. */
static vc_sets light_sets(const vc_planning *planning, vc_dimension dimension) {
  enum { MOST = 3 };
  vc_sets all = planning->sets;
  if (all.count <= MOST)
    return all;
  vc_sets few = {.items = vc_take(planning->request->space, MOST, sizeof(vc_set)), .count = MOST};
  int chosen = (int)dimension % (all.count - 1);
  few.items[0] = all.items[chosen];
  few.items[1] = all.items[all.count - 2 - chosen];
  few.items[2] = all.items[all.count - 1];
  return few;
}

static void emit_dimension(vc_planning *planning, vc_dimension dimension) {
  vc_unit unit = planning->unit;
  planning->is_light = planning->profile->is_light && dimension != VC_DIMENSION_POSITIONS;
  if (!vc_plans_dimension(planning, dimension) ||
      !(planning->request->answer.has_results || dimensions[dimension].for_invalid_samples) ||
      (planning->is_light && !has_light_turn(unit, dimension)))
    return;
  uint64_t name = vc_hash_text(VC_EMPTY_HASH, vc_dimension_name(dimension));
  planning->random = vc_random_stream(name, (uint32_t)unit.sample, unit.dtype, 0);
  planning->turn = unit.sample + (int)unit.dtype;
  planning->next.dimension = dimension;
  planning->next.needs_rule = false;
  planning->is_stopped = false;
  vc_sets sets = planning->sets;
  planning->sets = planning->is_light ? light_sets(planning, dimension) : sets;
  dimensions[dimension].emit(planning);
  planning->sets = sets;
}

static bool list_case(void *taker, const vc_planned_case *planned) {
  vc_plan *plan = taker;
  vc_workspace *space = plan->request.space;
  if (plan->count - plan->starts[planned->dimension] == MOST_LISTED && !plan->is_large &&
      !plan->has_budget && !plan->request.unit.task->select) {
    plan->unlisted |= VC_DIMENSION_BIT(planned->dimension);
    return false;
  }
  /* The array doubles whenever its length is a power of two. */
  if ((plan->count & (plan->count - 1)) == 0) {
    vc_planned_case **longer = vc_take(space, 2 * plan->count + 1, sizeof *longer);
    plan->cases = plan->count ? memcpy(longer, plan->cases, plan->count * sizeof *longer) : longer;
  }
  plan->cases[plan->count] = vc_take(space, 1, sizeof *planned);
  *plan->cases[plan->count++] = *planned;
  return true;
}

void vc_make_plan(vc_plan *plan, const vc_plan_request *request) {
  double lane_size = vc_lane_size(request->sample, request->answer.made_size);
  *plan = (vc_plan){.request = *request,
                    .is_large = lane_size > request->unit.task->profile->large_lane * VC_MIB};
  plan->has_budget = vc_has_budget(request->unit.task) &&
                     __builtin_popcountll(vc_free_bundles(request->sample)) > MOST_WITHOUT_BUDGET;
  vc_planning planning = begin(plan, &plan->gaps);
  planning.take = list_case;
  planning.taker = plan;
  for (vc_dimension dimension = 0; dimension < VC_DIMENSION_COUNT; dimension++) {
    emit_dimension(&planning, dimension);
    plan->starts[dimension + 1] = plan->count;
  }
  vc_budget budget = {.bytes = plan->is_large ? vc_sample_budget(request->unit.task) : 0,
                      .cases = plan->has_budget ? CASES_FOR_SWEEP * planning.sweep : 0};
  int64_t most = vc_has_budget(request->unit.task) ? request->sample->most_cases : 0;
  if (most > 0 && (budget.cases == 0 || most < budget.cases))
    budget.cases = most;
  vc_order_cases(&(vc_case_list){request->space, plan->cases, plan->count, plan->starts}, budget,
                 &plan->gaps);
}

void vc_emit_unlisted(const vc_plan *plan, vc_dimension dimension, vc_case_taker *take,
                      void *taker) {
  vc_planning planning = begin(plan, &(vc_plan_gaps){0});
  planning.take = take;
  planning.taker = taker;
  planning.to_pass_over = MOST_LISTED;
  emit_dimension(&planning, dimension);
}
