#include "verify/plan/plan.h"

#include "verify/case/size.h"
#include "verify/plan/list.h"
#include "verify/plan/scout.h"

static const struct {
  vc_axis_fn *plan;
  bool for_invalid_samples; /* a batch axis could make such a sample look valid */
} axes[VC_AXIS_COUNT] = {
    [VC_AXIS_POSITIONS] = {vc_plan_positions, true},
    [VC_AXIS_IDLE_LEVEL] = {vc_plan_idle_level, true},
    [VC_AXIS_BATCH_SIZES] = {vc_plan_batch_sizes, true},
    [VC_AXIS_EMPTY_BATCH] = {vc_plan_empty_batch, true},
    [VC_AXIS_LAYOUTS] = {vc_plan_layouts, false},
    [VC_AXIS_EXTENTS] = {vc_plan_extents, false},
    [VC_AXIS_RANKS] = {vc_plan_ranks, false},
    [VC_AXIS_ATTRIBUTES] = {vc_plan_attributes, false},
    [VC_AXIS_DTYPES] = {vc_plan_dtypes, false},
    [VC_AXIS_NESTING] = {vc_plan_nesting, false},
    [VC_AXIS_CHUNKS] = {vc_plan_chunks, false},
    [VC_AXIS_POISON] = {vc_plan_poison, false},
    [VC_AXIS_BAD_INDICES] = {vc_plan_bad_indices, false},
    [VC_AXIS_MASKING] = {vc_plan_masking, false},
    [VC_AXIS_LEAKS] = {vc_plan_leaks, true},
    [VC_AXIS_WIDE_BATCH] = {vc_plan_wide_batch, false},
    [VC_AXIS_LARGE] = {vc_plan_large, false},
};

bool vc_begin_unit(vc_checker *checker) {
  checker->counts.units = 1;
  checker->counts.units_without_inputs = checker->original.input_count == 0;
  checker->counts.units_too_large = vc_largest_lane(&checker->original) > VC_MOST_CASE_ELEMENTS / 2;
  return !checker->counts.units_too_large && vc_check_sample(checker);
}

static void follow_axes(vc_checker *checker, bool is_listed) {
  vc_planner planner;
  vc_planner_init(&planner, checker, is_listed);
  planner.valid = vc_has_results(&checker->trial.loop);
  for (vc_axis axis = 0; axis < VC_AXIS_COUNT && !checker->stopped; axis++) {
    checker->axis = axis;
    if (vc_plans_axis(&planner, axis) && (planner.valid || axes[axis].for_invalid_samples))
      axes[axis].plan(&planner);
  }
}

/* Gives what a failure in the scene has cost. Cases are cut once that is more than `budget`. */
static double check_chosen(vc_checker *checker, const vc_listed_scene *scene, double budget) {
  int64_t failed = checker->counts.failed;
  double spent = 0;
  bool has_entered = false;
  bool can_try = false;
  for (const vc_listed_case *listed = scene->first; listed; listed = listed->next) {
    if (!listed->is_chosen || spent > budget) {
      vc_count_cut_case(&checker->counts, listed->axis);
      continue;
    }
    checker->axis = listed->axis;
    can_try = has_entered ? can_try : vc_enter_scene(checker, &scene->scene);
    has_entered = true;
    if (can_try)
      vc_check(checker, &listed->arrangement);
    spent = checker->counts.failed > failed ? VC_FAILURE_COST * scene->size : 0;
  }
  return spent;
}

static void follow_within_budget(vc_checker *checker) {
  double budget = vc_unit_budget(checker->trial.unit.task);
  vc_plan_list list = vc_list_plan(checker);
  checker->counts.units_too_large = !vc_spend_budget(&list, budget);
  if (checker->counts.units_too_large)
    return;
  for (const vc_listed_scene *scene = list.scenes; scene; scene = scene->next)
    budget -= check_chosen(checker, scene, budget);
}

void vc_follow_plan(vc_checker *checker) {
  if (!vc_begin_unit(checker))
    return;
  const vc_trial *probe = &checker->trial;
  bool is_large = vc_lane_size(&checker->original, probe->watch->measures.made_size) >
                  probe->unit.task->profile->large_lane * VC_MIB;
  bool is_listed = checker->scout && checker->scout->wants_every_case;
  if (is_large && !is_listed)
    follow_within_budget(checker);
  else
    follow_axes(checker, is_listed);
}
