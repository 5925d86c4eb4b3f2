/* For the dimensions that put troublesome values into a sample. */
#ifndef VC_VERIFY_PLAN_POISONING_H
#define VC_VERIFY_PLAN_POISONING_H

#include "verify/plan/sweep.h"

/* Sweeps a batch of three lanes with that poison, if it suits the input. */
void vc_sweep_poisoned(vc_planning *plan, const vc_sample *sample, vc_set batched, vc_poison poison,
                       vc_masking masking);

/* Poisons each input of the plan's sample in turn, with each set of batched inputs: in each lane or
 * only in the middle one, and perhaps also where it is not batched. */
void vc_poison_lanes(vc_planning *plan, vc_poison_kind kind, bool each_lane, bool unbatched_too);

/* Emits one case, with every input batched and this one poisoned. False if there can be none. */
bool vc_poison_once(vc_planning *plan, const vc_sample *sample, vc_poison_kind kind, int input);

/* Gives special values to all the inputs that they suit, with each set of batched inputs; and then
 * to each input alone. */
void vc_sweep_special(vc_planning *plan, const vc_sample *sample, vc_special_kind kind);

/* Random floats are never equal, to each other or to a threshold. Small whole numbers often are. */
void vc_sweep_ties(vc_planning *plan, const vc_sample *sample);

#endif
