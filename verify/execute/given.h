/* The engine's comparison, for results that were made without an executor: on inputs of the
 * caller's choice, in a batch of any size. One lane is judged at a time, so the memory needed does
 * not grow with the batch. */
#ifndef VC_VERIFY_EXECUTE_GIVEN_H
#define VC_VERIFY_EXECUTE_GIVEN_H

#include "verify/execute/compare.h"
#include "verify/execute/watch.h"

/* It starts with its first three members, and is freed with vc_lane_judge_free. */
typedef struct {
  const vc_subject *subject; /* its plain call is run again, to measure rounding */
  const vc_sample *sample;
  int result_count;     /* the outputs, and then the inputs that are written */
  vc_mismatch mismatch; /* after VC_FAIL_VALUES */
  vc_workspace space;
  vc_watch watch;
} vc_lane_judge;

/* `expected` is what the plain call gave for `inputs`, and `actual` has the same types. Gives
 * VC_FAIL_VALUES if they differ by more than rounding, VC_FAIL_MEMORY if there was no room to find
 * out, and otherwise VC_PASS_COMPARED. */
vc_verdict vc_judge_lane(vc_lane_judge *judge, const vc_array *inputs, const vc_array *expected,
                         const vc_array *actual);

/* Whether a result of vmap shares memory as `promised`. One that was `copied` together from lanes
 * or chunks may also share none. */
static inline bool vc_keeps_aliasing(const vc_output *output, int promised, bool copied) {
  return promised == VC_ANY_ALIAS || promised == output->alias ||
         (copied && output->alias == VC_NO_ALIAS) || vc_array_count(&output->array) == 0;
}

static inline void vc_lane_judge_free(vc_lane_judge *judge) { vc_arena_free(&judge->space.arena); }

#endif
