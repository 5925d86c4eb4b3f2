/* Which of a function's outputs its batched inputs do not reach. The engine cannot see inside the
 * function, so it goes by the loop, and takes an output to be reached wherever it is in doubt. */
#ifndef VC_VERIFY_EXECUTE_REACH_H
#define VC_VERIFY_EXECUTE_REACH_H

#include "verify/execute/rerun.h"

/* Among the first 64 outputs of a batch of one level. It may run the loop again. */
vc_set vc_unreached_outputs(const vc_reference *reference);

#endif
