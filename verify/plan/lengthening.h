/* For the dimensions that need long lanes. */
#ifndef VC_VERIFY_PLAN_LENGTHENING_H
#define VC_VERIFY_PLAN_LENGTHENING_H

#include "verify/plan/variation.h"

/* The plan's sample with the chosen extents as long as is affordable, up to 1031; or NULL. */
const vc_sample *vc_lengthened(vc_planning *plan, vc_set chosen, int64_t extent);

#endif
