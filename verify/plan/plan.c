#include "verify/plan/plan.h"

#include "verify/case/size.h"
#include "verify/plan/list.h"
#include "verify/plan/scout.h"

static const struct {
  vc_dimension_fn *plan;
  bool for_invalid_samples; /* a batch axis could make such a sample look valid */
} dimensions[VC_DIMENSION_COUNT] = {
    [VC_DIMENSION_POSITIONS] = {vc_plan_positions, true},
    [VC_DIMENSION_IDLE_LEVEL] = {vc_plan_idle_level, true},
    [VC_DIMENSION_BATCH_SIZES] = {vc_plan_batch_sizes, true},
    [VC_DIMENSION_EMPTY_BATCH] = {vc_plan_empty_batch, true},
    [VC_DIMENSION_LAYOUTS] = {vc_plan_layouts, false},
    [VC_DIMENSION_EXTENTS] = {vc_plan_extents, false},
    [VC_DIMENSION_RANKS] = {vc_plan_ranks, false},
    [VC_DIMENSION_ATTRIBUTES] = {vc_plan_attributes, false},
    [VC_DIMENSION_DTYPES] = {vc_plan_dtypes, false},
    [VC_DIMENSION_NESTING] = {vc_plan_nesting, false},
    [VC_DIMENSION_CHUNKS] = {vc_plan_chunks, false},
    [VC_DIMENSION_POISON] = {vc_plan_poison, false},
    [VC_DIMENSION_BAD_INDICES] = {vc_plan_bad_indices, false},
    [VC_DIMENSION_MASKING] = {vc_plan_masking, false},
    [VC_DIMENSION_LEAKS] = {vc_plan_leaks, true},
    [VC_DIMENSION_WIDE_BATCH] = {vc_plan_wide_batch, false},
    [VC_DIMENSION_LARGE] = {vc_plan_large, false},
};

bool vc_begin_unit(vc_checker *checker) {
  checker->counts.samples = 1;
  checker->counts.samples_without_inputs = checker->original.input_count == 0;
  checker->counts.samples_too_large =
      vc_largest_lane(&checker->original) > VC_MOST_CASE_ELEMENTS / 2;
  return !checker->counts.samples_too_large && vc_check_sample(checker);
}

static void follow_axes(vc_checker *checker, bool is_listed) {
  vc_planner planner;
  vc_planner_init(&planner, checker, is_listed);
  planner.valid = vc_has_results(&checker->executor.loop);
  for (vc_dimension dimension = 0; dimension < VC_DIMENSION_COUNT && !checker->stopped;
       dimension++) {
    checker->dimension = dimension;
    if (vc_plans_axis(&planner, dimension) &&
        (planner.valid || dimensions[dimension].for_invalid_samples))
      dimensions[dimension].plan(&planner);
  }
}

/* Gives what a failure in the batch has cost. Cases are cut once that is more than `budget`. */
static double check_chosen(vc_checker *checker, const vc_listed_batch *batch, double budget) {
  int64_t failed = checker->counts.failed;
  double spent = 0;
  bool has_entered = false;
  bool can_try = false;
  for (const vc_listed_case *listed = batch->first; listed; listed = listed->next) {
    if (!listed->is_chosen || spent > budget) {
      vc_count_cut_case(&checker->counts, listed->dimension);
      continue;
    }
    checker->dimension = listed->dimension;
    can_try = has_entered ? can_try : vc_enter_batch(checker, &batch->batch);
    has_entered = true;
    if (can_try)
      vc_check(checker, &listed->arrangement);
    spent = checker->counts.failed > failed ? VC_FAILURE_COST * batch->size : 0;
  }
  return spent;
}

static void follow_within_budget(vc_checker *checker) {
  double budget = vc_unit_budget(checker->executor.unit.task);
  vc_plan_list list = vc_list_plan(checker);
  checker->counts.samples_too_large = !vc_spend_budget(&list, budget);
  if (checker->counts.samples_too_large)
    return;
  for (const vc_listed_batch *batch = list.batches; batch; batch = batch->next)
    budget -= check_chosen(checker, batch, budget);
}

void vc_follow_plan(vc_checker *checker) {
  if (!vc_begin_unit(checker))
    return;
  const vc_executor *probe = &checker->executor;
  bool is_large = vc_lane_size(&checker->original, probe->watch->measures.made_size) >
                  probe->unit.task->profile->large_lane * VC_MIB;
  bool is_listed = checker->scout && checker->scout->wants_every_case;
  if (is_large && !is_listed)
    follow_within_budget(checker);
  else
    follow_axes(checker, is_listed);
}
