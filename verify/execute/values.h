/* The values of a batch's inputs. */
#ifndef VC_VERIFY_EXECUTE_VALUES_H
#define VC_VERIFY_EXECUTE_VALUES_H

#include "verify/case/case.h"
#include "verify/case/random.h"
#include "verify/execute/lanes.h"

/* Each input's distinct lanes, the inner level's varying fastest. A lane's values depend on the
 * seed and its number, so a smaller batch keeps them. The cache is optional. */
vc_lanes *vc_make_inputs(vc_workspace *space, const vc_batch *batch, uint64_t seed,
                         const vc_subject *subject, vc_stream_cache *cache);

#endif
