#include "verify/case/task.h"

#include <string.h>

#include "verify/case/size.h"

const vc_profile vc_profiles[VC_PROFILE_COUNT] = {
    [VC_PROFILE_QUICK] = {.name = "quick",
                          .is_light = true,
                          .large_lane = 0.0625,
                          .budget = 512,
                          .most_in_dims = 4096,
                          .most_thinned_in_dims = 256,
                          .most_sets = 63,
                          .sweep = 8},
    [VC_PROFILE_DEFAULT] = {.name = "default",
                            .large_lane = 0.25,
                            .budget = 4096,
                            .most_in_dims = 4096,
                            .most_thinned_in_dims = 256,
                            .most_sets = 63,
                            .sweep = 16},
    [VC_PROFILE_EXHAUSTIVE] = {.name = "exhaustive",
                               .large_lane = 4,
                               .budget = 12288,
                               .most_in_dims = INT64_MAX,
                               .most_thinned_in_dims = INT64_MAX,
                               .most_sets = 65535,
                               .sweep = 256,
                               .large_everywhere = true,
                               .runs_every_case = true},
};

const vc_profile *vc_find_profile(const char *name) {
  for (int i = 0; i < VC_PROFILE_COUNT; i++)
    if (strcmp(name, vc_profiles[i].name) == 0)
      return &vc_profiles[i];
  return NULL;
}

unsigned vc_task_dimensions(const vc_task *task) {
  return task->suite->dimensions & ~task->subject->dimensions_left_out;
}

double vc_sample_budget(const vc_task *task) {
  return task->profile->budget * VC_MIB / __builtin_popcount(task->subject->dtypes);
}

int vc_count_samples(const vc_task *task) {
  return task->inapplicable
             ? 0
             : task->subject->sample_count * __builtin_popcount(task->subject->dtypes);
}

vc_unit vc_sample_at(const vc_task *task, int index) {
  /* Floats come first, so that the failure shown is in the dtype that people think in. */
  static const vc_dtype order[] = {VC_F32, VC_F64, VC_F16, VC_BF16, VC_C64, VC_C128, VC_I64, VC_I32,
                                   VC_I16, VC_I8,  VC_U64, VC_U32,  VC_U16, VC_U8,   VC_BOOL};
  int dtype_count = __builtin_popcount(task->subject->dtypes);
  const vc_dtype *dtype = order;
  for (int skipped = 0;; dtype++)
    if ((task->subject->dtypes & VC_DTYPE_BIT(*dtype)) && skipped++ == index % dtype_count)
      break;
  return (vc_unit){.task = task, .sample = index / dtype_count, .dtype = *dtype};
}

static const vc_excuse *find_excuse(const vc_task *task, bool skips, vc_scope_of_failure wanted) {
  const vc_excuse *at = task->excuses;
  while (at && (at->skips != skips || (wanted.dtypes & ~at->scope.dtypes) ||
                (wanted.kinds & ~at->scope.kinds) || (wanted.dimensions & ~at->scope.dimensions)))
    at = at->next;
  return at;
}

static const struct vc_expectation *entry_of(const vc_excuse *excuse) {
  return excuse ? excuse->entry : NULL;
}

const struct vc_expectation *vc_find_skip_on(const vc_task *task, vc_dtypes dtypes,
                                             unsigned dimensions) {
  return entry_of(find_excuse(task, true, (vc_scope_of_failure){dtypes, 0, dimensions}));
}

const struct vc_expectation *vc_find_skip(const vc_task *task, vc_dtypes dtypes) {
  return vc_find_skip_on(task, dtypes, VC_EVERY_DIMENSION);
}

const struct vc_expectation *vc_find_xfail(const vc_task *task, vc_dtypes dtypes) {
  return entry_of(find_excuse(task, false, (vc_scope_of_failure){.dtypes = dtypes}));
}

const vc_excuse *vc_xfail_covering(const vc_task *task, vc_scope_of_failure failed) {
  return find_excuse(task, false, failed);
}

unsigned vc_skipped_dimensions(const vc_task *task, vc_dtype dtype) {
  unsigned skipped = 0;
  for (const vc_excuse *at = task->excuses; at; at = at->next)
    skipped |= at->skips && (at->scope.dtypes & VC_DTYPE_BIT(dtype)) ? at->scope.dimensions : 0;
  return skipped;
}
