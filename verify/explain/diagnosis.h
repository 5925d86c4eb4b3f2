/* Saying what a failure's cases have in common, and the passing ones lack. */
#ifndef VC_VERIFY_EXPLAIN_DIAGNOSIS_H
#define VC_VERIFY_EXPLAIN_DIAGNOSIS_H

#include "verify/explain/failure.h"

/* How many passing cases had these very traits. */
typedef struct {
  vc_traits traits;
  int64_t count;
} vc_tally;

/* The passing cases of one sample. */
typedef struct {
  const vc_tally *tallies;
  int count;
  const vc_argument_names *names;
} vc_passing_cases;

/* Sets the failure's pattern, or leaves it empty if there is none to tell. `of_all_failures` are
 * the traits that every failing case of the task has, whatever its cause. */
void vc_diagnose(vc_failure *failure, vc_traits of_all_failures, const vc_passing_cases *samples,
                 int sample_count);

#endif
