/* The plan: which cases a unit of work has. Each axis is a function that hands its cases to the
 * checker. The product of positions is exhaustive. Each other axis is crossed with every set of
 * batched inputs, and with a spread of positions. A large unit runs only some of these cases: see
 * plan_list.h. */
#ifndef VC_VERIFY_PLAN_PLAN_H
#define VC_VERIFY_PLAN_PLAN_H

#include "verify/plan/sweep.h"

/* Checks the unit that the checker has been reset to, and given the sample of. */
void vc_follow_plan(vc_checker *checker);

/* Its first step: counts the unit and checks its sample. False if it is to have no cases. */
bool vc_begin_unit(vc_checker *checker);

typedef void vc_dimension_fn(vc_planner *planner);

/* Ways of batching the sample. */
vc_dimension_fn vc_plan_positions, vc_plan_idle_level, vc_plan_batch_sizes, vc_plan_empty_batch,
    vc_plan_wide_batch, vc_plan_nesting, vc_plan_chunks, vc_plan_layouts, vc_plan_leaks;

/* Other values in it. */
vc_dimension_fn vc_plan_poison, vc_plan_bad_indices, vc_plan_masking;

/* One case of a derived sample, with one lane outside its domain, or else holding a NaN. */
void vc_poison_variant(vc_planner *planner, const vc_sample *sample);
/* One case in which `input` is zero in a lane, and so lends that lane none of its rounding. */
void vc_silence_input(vc_planner *planner, const vc_sample *sample, int input);

/* Other samples, derived from it. */
vc_dimension_fn vc_plan_extents, vc_plan_ranks, vc_plan_attributes, vc_plan_dtypes, vc_plan_large;

#endif
