/* The options of a run, by name. A member that is zero has its default, and all that the options
 * point to must outlast the run. Errors name an option as the command spells it. */
#ifndef VC_VERIFY_RUNNER_OPTIONS_H
#define VC_VERIFY_RUNNER_OPTIONS_H

#include "base/date.h"
#include "base/text_file.h"
#include "verify/workers/run.h"

enum { VC_MOST_MEMORY_MIB = 1 << 30 };

typedef struct {
  /* What to check. A list of names ends in NULL. */
  const char *profile;
  const char *const *suites; /* an item may be "all", or several names with commas between */
  bool profile_adds_suites;  /* if none is named; see `in_exhaustive` in vc_suite */
  const char *const *dimensions_left_out;
  int64_t seed;
  bool seed_is_given; /* so that 0 means 0, and not VC_DEFAULT_SEED */
  /* These five go to every task, where they are explained. */
  bool no_fallback;
  bool prepared;
  bool survey;
  bool must_compare;
  int most_crashes;

  /* The seconds after which no further case is begun, and when they started, by vc_now. */
  double time_limit, began;

  /* Which of the cases to run. Selecting takes workers that are forked. */
  const char *config_path;
  const char *criteria;
  const char *shuffle; /* a seed, in decimal */
  const char *shard;   /* such as "2/7" */

  /* The known failures, and the date, as YYYY-MM-DD, by which they expire. */
  const char *expect_path;
  vc_text_file expected; /* in place of a path: a file that has been read already */
  const char *today;

  /* The files to write. */
  const char *results_path;
  FILE *results_stream; /* in place of that path */
  const char *junit_path;
  const char *html_path;

  vc_worker_options workers;
} vc_runner_options;

/* What the options that are given as text stand for. */
typedef struct {
  const vc_profile *profile;
  unsigned suites; /* a bit for each place in vc_suites */
  unsigned dimensions_left_out;
  int64_t shuffle_seed; /* or VC_UNSHUFFLED */
  vc_shard shard;
  vc_date today; /* 0 if none is given */
} vc_resolved_options;

/* Checks the options, and fills in the default seed, criteria and limits. */
bool vc_resolve_options(vc_runner_options *options, vc_resolved_options *resolved, vc_error *error);

/* NULL, with an error, if there is none of that name. */
const vc_profile *vc_profile_named(const char *name, vc_error *error);

#endif
