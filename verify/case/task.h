/* What to check. A run has tasks, each of which is one suite on one subject. A task's samples are
 * tried in each dtype, and their cases are divided into units of work. */
#ifndef VC_VERIFY_CASE_TASK_H
#define VC_VERIFY_CASE_TASK_H

#include "base/clock.h"
#include "verify/case/subject.h"
#include "verify/case/verdict.h"

typedef struct {
  const char *name;
  const char *summary;
  /* What reports call the subject's plain call and its call under levels; "loop" and "vmap" if
   * NULL. */
  const char *reference;
  const char *candidate;
  const char *needed_sample; /* to compare anything, if a result that is not empty will not do */
  bool no_fallback;
  bool needs_loop;    /* otherwise a case passes if it can be batched at all */
  bool unbatched_too; /* the plan also has cases in which no input is batched */
  bool thinned;       /* its cases are costly, so it gets a smaller spread of positions */
  bool reads_values;  /* its check does, so it cannot be traced or prepared */
  bool prepares;      /* its vmap is a prepared function, whatever the options */
  bool in_exhaustive; /* that profile runs it, if no suite is named */
  /* It only combines what other suites check, so their known failures are its own too. */
  bool combines_others;
  unsigned dimensions;
} vc_suite;

typedef enum {
  VC_SUITE_VMAP_EXHAUSTIVE,
  VC_SUITE_OP_HAS_BATCH_RULE,
  VC_SUITE_MAKE_FX_EXHAUSTIVE,
  VC_SUITE_DECOMPOSITION,
  VC_SUITE_GRAD,
  VC_SUITE_VJP,
  VC_SUITE_JVP,
  VC_SUITE_VJPVJP,
  VC_SUITE_JVPVJP,
  VC_SUITE_VMAPVJP,
  VC_SUITE_VJPVMAP,
  VC_SUITE_VMAPJVP,
  VC_SUITE_VMAPJVPALL,
  VC_SUITE_VMAP_AUTOGRAD_GRAD,
  VC_SUITE_VMAPVJP_HAS_BATCH_RULE,
  VC_SUITE_VMAPJVPALL_HAS_BATCH_RULE,
  VC_SUITE_JVPVMAP,
  VC_SUITE_JVPVJPVMAP,
  VC_SUITE_VMAPJACREV,
  VC_SUITE_VMAPJACFWD,
  VC_SUITE_VMAPHESSIAN,
  VC_SUITE_VMAP_PREPARED,
  VC_SUITE_COUNT,
} vc_suite_id;
extern const vc_suite vc_suites[VC_SUITE_COUNT];

/* NULL if there is none of that name. */
const vc_suite *vc_find_suite(const char *name, size_t length);

static inline const char *vc_reference_name(const vc_suite *suite) {
  return suite->reference ? suite->reference : "loop";
}

static inline const char *vc_candidate_name(const vc_suite *suite) {
  return suite->candidate ? suite->candidate : "vmap";
}

typedef struct {
  const char *name;
  bool is_light; /* it has every position, and only touches the other dimensions */
  /* A sample whose lane is larger than this gets only the cases that the budget pays for. Both are
   * in MiB, as size.h reckons them. */
  double large_lane;
  double budget;
  int64_t most_in_dims; /* of the full product, for each sample */
  int64_t most_thinned_in_dims;
  int most_sets;          /* of batched inputs */
  int64_t sweep;          /* positions to try with each set on the other dimensions */
  bool large_everywhere;  /* large sizes for every sample, dtype and set, not a spread of them */
  bool runs_every_case;   /* of a function too: it has no budget, and does not stop early */
  bool shrinks_by_halves; /* and no finer, where each new batch size is costly */
} vc_profile;

enum { VC_PROFILE_QUICK, VC_PROFILE_DEFAULT, VC_PROFILE_EXHAUSTIVE, VC_PROFILE_COUNT };
extern const vc_profile vc_profiles[VC_PROFILE_COUNT];

/* NULL if there is none of that name. */
const vc_profile *vc_find_profile(const char *name);

enum { VC_DEFAULT_SEED = 1 };

/* Reasons that a suite does not apply. */
#define VC_IN_PLACE "it writes in place"
#define VC_NO_FLOAT_INPUT "it takes no floats"
#define VC_NO_FLOAT_OUTPUT "it gives no floats"
#define VC_NO_DERIVATIVE "it has no derivative"
#define VC_DATA_DEPENDENT "its shape depends on the values"
#define VC_TOO_LARGE "its samples are too large to batch"

struct vc_plan;

/* What a configuration has kept of a task's cases. All zeros is no selection. */
typedef struct {
  const char *criteria;
  int64_t total; /* a repeated case counts once */
  int64_t selected;
  uint64_t digest;        /* of those selected */
  bool drops_valid_cases; /* so the task may rightly compare nothing */
} vc_narrowing;

/* Some of the ways in which a task can fail: those of any of these kinds, in any of these dtypes,
 * and on any of these dimensions. */
typedef struct {
  vc_dtypes dtypes;
  vc_kinds kinds;
  unsigned dimensions;
} vc_scope_of_failure;

/* Whether it leaves some kind or dimension out. */
static inline bool vc_is_narrow(vc_scope_of_failure scope) {
  return scope.kinds != VC_EVERY_KIND || scope.dimensions != VC_EVERY_DIMENSION;
}

/* An expectation that applies to a task: there it is known to fail, or is not to run. */
typedef struct vc_excuse {
  bool skips;
  vc_scope_of_failure scope;
  const struct vc_expectation *entry;
  const struct vc_excuse *next;
} vc_excuse;

/* The failures of a task that its front end has ruled to fail nothing, as sets of the `sources` in
 * a vc_failure. Warnings are reported, and those that are waived are only counted. */
typedef struct {
  uint64_t warnings, waived;
} vc_rulings;

typedef struct {
  const vc_subject *subject;
  const vc_suite *suite;
  const vc_profile *profile;
  uint64_t seed;
  const char *inapplicable; /* why the suite does not apply to the subject, or NULL */
  bool no_fallback;
  bool prepared; /* asked for; see vc_runs_prepared */
  /* For a survey of many subjects: one that cannot be batched or verified does not fail. */
  bool survey;
  /* For a check of one function: it fails even if it has good reason to compare nothing. */
  bool must_compare;
  bool is_replay; /* it has one case, and so says nothing of an expectation */
  vc_rulings rulings;
  /* Before a sample is given up, where workers are slow to start; 0 for the usual. */
  int most_crashes;
  bool first_failure_only; /* only whether it fails is wanted: stop there, and do not shrink */
  /* By vc_now, or 0 for none: the second round ends at the first of these, and all else at the
   * other. The time between them is for the first rounds of later samples. */
  double depth_deadline, deadline;
  bool follows_others; /* so after the deadline its samples are not even described */
  vc_narrowing selection;
  /* Optional: is shown each sample's whole plan, and may drop cases from it. */
  void (*select)(struct vc_plan *plan, void *selector);
  void *selector;
  bool only_plans;                            /* no case is run */
  const vc_excuse *excuses;                   /* in the order of their file */
  const struct vc_expectations *expectations; /* or NULL; the same for all tasks of a run */
} vc_task;

typedef struct {
  const vc_task *items;
  int count;
} vc_tasks;

/* Each of these gives the first such entry of the task's, or NULL. */

/* One that skips all those dimensions in all those dtypes. */
const struct vc_expectation *vc_find_skip_on(const vc_task *task, vc_dtypes dtypes,
                                             unsigned dimensions);
/* One that skips all the cases in those dtypes. */
const struct vc_expectation *vc_find_skip(const vc_task *task, vc_dtypes dtypes);
/* One that expects any failure at all in those dtypes. */
const struct vc_expectation *vc_find_xfail(const vc_task *task, vc_dtypes dtypes);
/* One that expects all of that. A failure that comes from no case has every dimension. */
const vc_excuse *vc_xfail_covering(const vc_task *task, vc_scope_of_failure failed);

/* Those that entries skip in a dtype. */
unsigned vc_skipped_dimensions(const vc_task *task, vc_dtype dtype);

static inline bool vc_is_past(double deadline) { return deadline > 0 && vc_now() > deadline; }

static inline bool vc_has_budget(const vc_task *task) {
  return task->subject->is_function && !task->profile->runs_every_case;
}

/* A subject that is derived for a suite has the name of the one that it comes from. */
static inline bool vc_share_subject(const vc_task *a, const vc_task *b) {
  return a->subject->name == b->subject->name;
}

static inline bool vc_runs_prepared(const vc_task *task) {
  return task->suite->prepares || (task->prepared && !task->suite->reads_values);
}

/* The dimensions that the suite and the subject both allow. */
unsigned vc_task_dimensions(const vc_task *task);

/* The first round has a few cases of every dimension, and the second has the rest. */
typedef enum { VC_FIRST_ROUND, VC_SECOND_ROUND, VC_ROUND_COUNT } vc_plan_round;

/* A unit of work: the cases of one sample, in one dtype, in one round of one dimension. */
typedef struct {
  const vc_task *task;
  int sample;
  vc_dtype dtype;
  vc_plan_round round;
  vc_dimension dimension;
} vc_unit;

/* A sample's units are numbered from 0, one round after the other. */
enum { VC_UNITS_IN_SAMPLE = VC_ROUND_COUNT * VC_DIMENSION_COUNT };

/* The profile's, in bytes, shared between the dtypes of a sample. */
double vc_sample_budget(const vc_task *task);

/* Each sample counts once for each dtype. */
int vc_count_samples(const vc_task *task);
/* The first unit of one of those. */
vc_unit vc_sample_at(const vc_task *task, int index);

#endif
