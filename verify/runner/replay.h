/* Running one case again, in this process. */
#ifndef VC_VERIFY_RUNNER_REPLAY_H
#define VC_VERIFY_RUNNER_REPLAY_H

#include "verify/case/task.h"
#include "verify/results/result.h"

/* Gives the verdict, pass or fail, in `result`. With a `folder`, which must exist, the physical
 * inputs and both sides' results are written there as .npy files; the inputs and the loop's come
 * first, so that they are there even if vmap crashes. False if the case could not be run. The
 * caller owns any attachments. */
bool vc_replay_case(const vc_subject *subject, const char *id, const char *folder,
                    vc_failure *result, vc_error *error);

/* As the result of a sample that had only this case. NULL if memory is short. */
vc_sample_result *vc_result_of_replay(const vc_failure *replayed);

#endif
