/* Turning ordinary values into the special ones that a batch asks for. */
#ifndef VC_VERIFY_EXECUTE_SPECIAL_VALUES_H
#define VC_VERIFY_EXECUTE_SPECIAL_VALUES_H

#include "verify/case/case.h"
#include "verify/execute/lanes.h"

/* `lanes` holds the ordinary values of the input at that index, and keeps them if it is not chosen.
 */
void vc_make_special(vc_workspace *space, const vc_batch *batch, int index, uint64_t seed,
                     const vc_lanes *lanes);

#endif
