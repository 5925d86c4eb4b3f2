/* What to check: a task is one suite on one subject, and a unit of work is one sample of a task in
 * one dtype. */
#ifndef VC_VERIFY_TASK_H
#define VC_VERIFY_TASK_H

#include <vmapcheck/subject.h>

typedef struct {
  const char *name;
  const char *summary;
  bool no_fallback;
  bool needs_loop; /* otherwise a case passes if it can be batched at all */
  unsigned axes;
} vc_suite;

enum { VC_SUITE_VMAP_EXHAUSTIVE, VC_SUITE_OP_HAS_BATCH_RULE, VC_SUITE_COUNT };
extern const vc_suite vc_suites[VC_SUITE_COUNT];

typedef struct {
  const char *name;
  unsigned axes;
  int64_t largest_lane;   /* samples with more elements are left out */
  int64_t most_in_dims;   /* of the full product, for each sample */
  int most_sets;          /* of batched inputs */
  int64_t sweep;          /* positions to try with each set on the other axes */
  bool large_everywhere;  /* large sizes for every sample, dtype and set, not a spread of them */
  bool shrinks_by_halves; /* and no finer, where each new batch size is costly */
} vc_profile;

enum { VC_PROFILE_QUICK, VC_PROFILE_DEFAULT, VC_PROFILE_EXHAUSTIVE, VC_PROFILE_COUNT };
extern const vc_profile vc_profiles[VC_PROFILE_COUNT];

const char *vc_axis_name(vc_axis axis);

enum { VC_DEFAULT_SEED = 1 };

typedef struct {
  const vc_subject *subject;
  const vc_suite *suite;
  const vc_profile *profile;
  uint64_t seed;
  bool no_fallback;
  /* For a survey of many subjects: one that cannot be batched or verified does not fail. */
  bool survey;
  int most_crashes; /* before a unit is given up, where workers are slow to start; 0 for the usual
                     */
  bool first_failure_only; /* only whether it fails is wanted: stop there, and do not shrink */
} vc_task;

/* The axes that the suite, the profile and the subject all allow. */
unsigned vc_task_axes(const vc_task *task);

typedef struct {
  const vc_task *task;
  int sample;
  vc_dtype dtype;
} vc_unit;

int vc_unit_count(const vc_task *task);
vc_unit vc_unit_at(const vc_task *task, int index);

#endif
