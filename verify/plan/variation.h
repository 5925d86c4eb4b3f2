/* For the dimensions that derive other samples from the plan's. The plain call says which of those
 * are valid, so a subject declares nothing about them. */
#ifndef VC_VERIFY_PLAN_VARIATION_H
#define VC_VERIFY_PLAN_VARIATION_H

#include "verify/plan/sweep.h"

/* A copy of a sample, to edit. It lasts as long as the plan. */
static inline vc_sample *vc_variation_of(const vc_planning *plan, const vc_sample *sample) {
  return vc_sample_copy(plan->request->space, sample);
}

/* Whether another dimension may change shapes as `extents`, `ranks` or `large` does. */
static inline bool vc_varies_shapes(const vc_planning *plan, vc_dimension like) {
  return !vc_keeps_shapes(plan->subject, plan->sample) && vc_plans_dimension(plan, like);
}

/* Whether the plain call takes it. A user's function is asked only within a budget. */
bool vc_is_accepted(vc_planning *plan, const vc_sample *sample);

/* A copy with the chosen extents changed, or NULL if the plain call does not take that. */
vc_sample *vc_resized_variation(vc_planning *plan, const vc_sample *sample, vc_set chosen,
                                int64_t value);

/* Sweeps it with each set of batched inputs. A `size` of 0 stands for that of vc_plain_batch. */
void vc_sweep_variation(vc_planning *plan, const vc_sample *sample, int64_t size, int64_t most);

/* A variation may take another branch of the rule. This brings that branch to a bad value, and to a
 * batch of one lane or none. */
void vc_cross_variation(vc_planning *plan, const vc_sample *sample);

#endif
