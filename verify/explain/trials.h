/* Putting to the test what may be said of a failure. "It fails only at batch size 1" is said only
 * if the smallest case has been run at another size and passed, and no variation of it at another
 * size has failed. The shrinker tries the simpler variations, and this file the others. */
#ifndef VC_VERIFY_EXPLAIN_TRIALS_H
#define VC_VERIFY_EXPLAIN_TRIALS_H

#include "verify/case/traits.h"
#include "verify/execute/execute.h"

/* What the variations of one failing case have shown. */
typedef struct {
  vc_verdict verdict; /* the case's */
  bool is_rejected;   /* so a variation that both sides reject counts as one that passes */
  /* The traits that are shared by all that have passed, by all that have failed, and by all that
   * have failed in a like way. */
  vc_traits passing, failing, failing_alike;
} vc_trials;

/* Before any variation has been run. */
void vc_clear_trials(vc_trials *trials);

/* Runs a variation, and notes what it shows. */
vc_verdict vc_run_trial(vc_trials *trials, vc_executor *executor, const vc_case *variation);

/* The traits that the trials have not shown to be needed. */
vc_traits vc_untested_traits(const vc_trials *trials);

/* Tries the variations of a shrunk case that lack some of the traits `in_question`. If one fails
 * alike and needs less, such as one level for two, it takes the case's place, and this gives true.
 * Its sample is then in `space`. */
bool vc_try_variations(vc_trials *trials, vc_executor *executor, vc_workspace *space,
                       vc_traits in_question, vc_case *smallest);

/* For a case that is too costly to shrink: tries only one with a few ordinary lanes. */
void vc_try_ordinary_batch(vc_trials *trials, vc_executor *executor, const vc_case *failing);

#endif
