#include "verify/plan.h"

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
  const vc_task *task = checker->trial.unit.task;
  checker->counts.units = 1;
  checker->counts.units_without_inputs = checker->original.input_count == 0;
  if (vc_largest_lane(&checker->original) > task->profile->largest_lane) {
    checker->counts.units_too_large = 1;
    return false;
  }
  return vc_check_sample(checker);
}

void vc_follow_plan(vc_checker *checker) {
  if (!vc_begin_unit(checker))
    return;
  vc_planner planner;
  vc_planner_init(&planner, checker);
  planner.valid = vc_has_results(&checker->trial.loop);
  for (vc_axis axis = 0; axis < VC_AXIS_COUNT && !checker->stopped; axis++) {
    checker->axis = axis;
    if (vc_plans_axis(&planner, axis) && (planner.valid || axes[axis].for_invalid_samples))
      axes[axis].plan(&planner);
  }
}
