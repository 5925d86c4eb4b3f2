/* Counting verdicts, one at a time, into the result of a sample. */
#ifndef VC_VERIFY_RESULTS_SCORE_H
#define VC_VERIFY_RESULTS_SCORE_H

#include "verify/execute/executor.h"
#include "verify/results/result.h"

/* All zeros is an empty score. */
typedef struct {
  vc_counts counts;
  bool stalled;
  vc_failure failures[VC_MOST_FAILURES]; /* it owns their attachments */
  int failure_count;
  vc_tally tallies[VC_MOST_TALLIES];
  int tally_count;
  uint16_t tally_slots[2 * VC_MOST_TALLIES]; /* a hash table of places in `tallies`, plus 1 */
  vc_grid grid;
  vc_argument_names names;
  vc_set varied; /* the attributes that a case which compared values had changed */
} vc_score;

void vc_clear_score(vc_score *score);

/* The place of the failure that such a case would be counted in, or else `failure_count`. A case
 * joins only those that the same entry expects, or none does, so that no entry hides it. */
int vc_place_of_cause(const vc_score *score, vc_unit unit, vc_traits traits, vc_verdict verdict);

/* Counts the verdict on an executor's latest case, which has these traits. For a failing case it
 * gives the failure of the same cause, whose `count` is 1 if that is new; otherwise NULL. */
vc_failure *vc_count_verdict(vc_score *score, const vc_executor *executor, vc_traits traits,
                             vc_verdict verdict);

/* These two give NULL if memory is short. */

vc_sample_result *vc_result_of_score(const vc_score *score, int64_t sample);

/* One result for a list of those of consecutive units. Only the last may have failures. */
vc_sample_result *vc_join_results(const vc_sample_result *first);

#endif
