/* What is held while cases are executed: a batch with its values and its loop, and the evidence for
 * the latest verdict. */
#ifndef VC_VERIFY_EXECUTE_EXECUTOR_H
#define VC_VERIFY_EXECUTE_EXECUTOR_H

#include "verify/case/random.h"
#include "verify/case/verdict.h"
#include "verify/execute/compare.h"
#include "verify/execute/watch.h"

typedef struct {
  vc_workspace space;      /* lasts until the next batch */
  vc_workspace case_space; /* and this until the next case */
  vc_stream_cache streams;
  vc_unit unit;
  vc_watch *watch;
  bool exhausted; /* a stall or too many deaths: nothing more should be tried in this unit */

  vc_case tried;
  vc_lanes *inputs;       /* NULL if the loop is known to end its worker */
  vc_placed **placements; /* of each input: those kept from earlier cases of this batch */
  vc_loop_outcome loop;
  vc_rounding rounding;
  vc_lanes *actual; /* vmap's results, lane by lane */
  vc_lanes **draws; /* for a random function, the loop's results from several seeds; or NULL */
  bool knows_reach;
  vc_set out_of_reach; /* see vc_unreached_outputs */

  /* The evidence for the latest verdict. */
  const vc_death *death;
  vc_placed **placed;
  bool is_placed;   /* not if the case ended before vmap was called */
  vc_set unreached; /* the outputs that vmap was asked to give with no batch axis */
  vc_outcome outcome;
  vc_mismatch mismatch;
  bool is_at_boundary; /* so no rounding is to blame for the mismatch */
  int damaged_input;
  int64_t leaked_bytes;
  bool known_to_leak; /* in this unit, so its further cases need no long run */
} vc_executor;

static inline const vc_subject *vc_subject_of(const vc_executor *executor) {
  return executor->unit.task->subject;
}

static inline bool vc_needs_loop(const vc_executor *executor) {
  return executor->unit.task->suite->needs_loop;
}

static inline bool vc_is_unreached(const vc_executor *executor, int output) {
  return output < 64 && vc_in_set(executor->unreached, output);
}

static inline int vc_most_crashes(const vc_executor *executor) {
  int most = executor->unit.task->most_crashes;
  return most > 0 && most < VC_MOST_DEATHS ? most : VC_MOST_DEATHS;
}

#endif
