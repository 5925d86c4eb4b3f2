#include "verify/case/task.h"

#include <string.h>

#include "verify/case/size.h"

#define AXIS(name) VC_AXIS_BIT(VC_AXIS_##name)

enum { ALL_AXES = AXIS(COUNT) - 1 };

const vc_profile vc_profiles[VC_PROFILE_COUNT] = {
    [VC_PROFILE_QUICK] = {.name = "quick",
                          .axes = AXIS(POSITIONS) | AXIS(IDLE_LEVEL) | AXIS(LAYOUTS),
                          .large_lane = 0.0625,
                          .budget = 512,
                          .most_in_dims = 4096,
                          .most_thinned_in_dims = 256,
                          .most_sets = 63,
                          .sweep = 8},
    [VC_PROFILE_DEFAULT] = {.name = "default",
                            .axes = ALL_AXES,
                            .large_lane = 0.25,
                            .budget = 4096,
                            .most_in_dims = 4096,
                            .most_thinned_in_dims = 256,
                            .most_sets = 63,
                            .sweep = 16},
    [VC_PROFILE_EXHAUSTIVE] = {.name = "exhaustive",
                               .axes = ALL_AXES,
                               .large_lane = 4,
                               .budget = 12288,
                               .most_in_dims = INT64_MAX,
                               .most_thinned_in_dims = INT64_MAX,
                               .most_sets = 65535,
                               .sweep = 256,
                               .large_everywhere = true},
};

const vc_profile *vc_find_profile(const char *name) {
  for (int i = 0; i < VC_PROFILE_COUNT; i++)
    if (strcmp(name, vc_profiles[i].name) == 0)
      return &vc_profiles[i];
  return NULL;
}

const char *vc_axis_name(vc_axis axis) {
  static const char *const names[VC_AXIS_COUNT] = {
      [VC_AXIS_POSITIONS] = "positions",
      [VC_AXIS_IDLE_LEVEL] = "idle_level",
      [VC_AXIS_BATCH_SIZES] = "batch_sizes",
      [VC_AXIS_EMPTY_BATCH] = "empty_batch",
      [VC_AXIS_LAYOUTS] = "layouts",
      [VC_AXIS_EXTENTS] = "extents",
      [VC_AXIS_RANKS] = "ranks",
      [VC_AXIS_ATTRIBUTES] = "attributes",
      [VC_AXIS_DTYPES] = "dtypes",
      [VC_AXIS_NESTING] = "nesting",
      [VC_AXIS_CHUNKS] = "chunks",
      [VC_AXIS_POISON] = "poison",
      [VC_AXIS_BAD_INDICES] = "bad_indices",
      [VC_AXIS_MASKING] = "masking",
      [VC_AXIS_LEAKS] = "leaks",
      [VC_AXIS_WIDE_BATCH] = "wide_batch",
      [VC_AXIS_LARGE] = "large",
  };
  return names[axis];
}

unsigned vc_task_axes(const vc_task *task) {
  return task->suite->axes & task->profile->axes & ~task->subject->axes_left_out;
}

double vc_unit_budget(const vc_task *task) {
  return task->profile->budget * VC_MIB / __builtin_popcount(task->subject->dtypes);
}

int vc_unit_count(const vc_task *task) {
  return task->inapplicable
             ? 0
             : task->subject->sample_count * __builtin_popcount(task->subject->dtypes);
}

vc_unit vc_unit_at(const vc_task *task, int index) {
  /* Floats come first, so that the failure shown is in the dtype that people think in. */
  static const vc_dtype order[] = {VC_F32, VC_F64, VC_F16, VC_BF16, VC_C64, VC_C128, VC_I64, VC_I32,
                                   VC_I16, VC_I8,  VC_U64, VC_U32,  VC_U16, VC_U8,   VC_BOOL};
  int dtype_count = __builtin_popcount(task->subject->dtypes);
  const vc_dtype *dtype = order;
  for (int skipped = 0;; dtype++)
    if ((task->subject->dtypes & VC_DTYPE_BIT(*dtype)) && skipped++ == index % dtype_count)
      break;
  return (vc_unit){task, index / dtype_count, *dtype};
}
