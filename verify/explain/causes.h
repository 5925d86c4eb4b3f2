/* Keeping one failure for each cause. */
#ifndef VC_VERIFY_EXPLAIN_CAUSES_H
#define VC_VERIFY_EXPLAIN_CAUSES_H

#include "verify/explain/failure.h"

/* Adds to a malloc'ed list, and joins all that the new failure shows to have one cause. False if
 * memory is short. */
bool vc_add_cause(vc_failure **list, int *count, const vc_failure *failure);

#endif
