/* Holding one of vmap's results against the loop's. */
#ifndef VC_VERIFY_EXECUTE_COMPARE_H
#define VC_VERIFY_EXECUTE_COMPARE_H

#include "verify/execute/rounding.h"

typedef struct {
  int result;
  int64_t lane; /* of the batch */
  int64_t part;
} vc_mismatch;

/* What comparing has shown so far. It starts with `rounding` alone. */
typedef struct {
  vc_rounding *rounding;
  bool has_evidence; /* a finite value agrees */
  bool has_excuses;  /* a value is far off, as rounding may make it */
  vc_mismatch mismatch;
} vc_comparison;

/* If nothing was wrong. */
static inline vc_verdict vc_verdict_of(const vc_comparison *comparison) {
  if (comparison->has_evidence)
    return VC_PASS_COMPARED;
  return comparison->has_excuses ? VC_PASS_EXCUSED : VC_PASS_NO_VALUES;
}

/* The out-dim that a level uses for a result whose lanes have `rank` axes. */
int vc_out_dim(const vc_batch *batch, const vc_arrangement *arrangement, int level, int rank);

/* The shape, with its batch axes, that vmap should give a lane's result. */
void vc_expected_physical(const vc_case *tried, const vc_array *lane, vc_array *physical);

/* A view of such a result with the batch axes in front. */
void vc_bring_lanes_forward(const vc_case *tried, vc_array *physical);

/* Copies the lanes of such a view into `lanes`, which has room for all of the batch. */
void vc_gather_lanes(const vc_batch *batch, const vc_array *by_lane, const vc_lanes *lanes);

/* Not if the plan has poisoned it, or given it special values. */
bool vc_is_judged_in_full(const vc_rounding *rounding, int64_t loop_lane);

/* Compares the real number that `actual` points to with one of the loop's. */
bool vc_part_agrees(vc_comparison *comparison, vc_place_in_loop at, const char *actual);

/* Compares one lane of `actual` with one of the loop's. Gives the first wrong part, or -1. */
int64_t vc_compare_lane(vc_comparison *comparison, int result, const vc_lanes *actual, int64_t lane,
                        int64_t loop_lane);

/* Compares the whole batch. If this gives false, `mismatch` is the first wrong part. */
bool vc_lanes_agree(vc_comparison *comparison, int result, const vc_lanes *actual);

/* The same for all the outputs, by the subject's own comparison. That may well take NaN for a
 * difference, so it is spared the poisoned lanes. */
bool vc_subject_agrees(vc_comparison *comparison, const vc_lanes *actual);

#endif
