/* The verdict on what the loop, and then vmap, gave in a trial. */
#ifndef VC_VERIFY_EXECUTE_JUDGE_H
#define VC_VERIFY_EXECUTE_JUDGE_H

#include "verify/execute/executor.h"

/* As vc_set_scene describes. */
vc_verdict vc_judge_loop(const vc_trial *trial);

/* Notes the evidence in the trial. It may run the subject again, which ends the outcome's life. */
vc_verdict vc_judge_vmap(vc_trial *trial);

#endif
