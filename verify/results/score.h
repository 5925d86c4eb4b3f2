/* Running the cases that a plan hands over, and keeping the score of one unit of work. */
#ifndef VC_VERIFY_RESULTS_SCORE_H
#define VC_VERIFY_RESULTS_SCORE_H

#include "verify/execute/executor.h"
#include "verify/results/result.h"

typedef struct vc_checker {
  vc_workspace space; /* lasts as long as the unit */
  vc_executor executor;
  vc_executor shrinking;
  vc_sample original;
  vc_dimension dimension; /* that the plan is on */
  vc_traits batch_traits;
  bool stopped;
  bool stalled;
  struct vc_scout *scout;    /* if set, it is shown the cases, and none is run */
  struct vc_checker *walker; /* a second checker for a scout, made when it is first needed */

  vc_counts counts;
  vc_failure failures[VC_MOST_FAILURES];
  int failure_count;
  vc_tally tallies[VC_MOST_TALLIES];
  int tally_count;
  uint16_t tally_slots[2 * VC_MOST_TALLIES]; /* a hash table of places in `tallies`, plus 1 */
  vc_grid grid;
} vc_checker;

/* Forgets the last unit. A new checker is all zeros. */
void vc_checker_reset(vc_checker *checker, vc_unit unit, vc_watch *watch, jmp_buf *out_of_memory);
void vc_checker_free(vc_checker *checker);

/* How the plain call takes a sample: VC_PASS_NO_VALUES if it runs, VC_PASS_REJECTED, or worse. */
vc_verdict vc_probe(vc_checker *checker, const vc_sample *sample);

/* Holds the unit's sample against what it says of itself. False if it is not to be tried. */
bool vc_check_sample(vc_checker *checker);

/* False if the batch's cases cannot be tried. */
bool vc_enter_batch(vc_checker *checker, const vc_batch *batch);
void vc_check(vc_checker *checker, const vc_arrangement *arrangement);

#endif
