/* Judging a random function. No seed makes vmap draw what the loop does, so both are run many
 * times.
 *
 *   - An element that every draw leaves the same is judged as any other function's is.
 *   - Any other must not keep taking values that it seldom takes in the loop.
 *   - Neighbours in a lane must move together, or apart, as they do in the loop.
 *   - Lanes that are copies must draw independently, or alike, as the sample says.
 *
 * A few draws only raise a suspicion. It is then put to a bet on fresh ones, which a right rule
 * loses with a chance of less than 1 in 10^12, whatever the distribution. */
#ifndef VC_VERIFY_EXECUTE_DRAWS_H
#define VC_VERIFY_EXECUTE_DRAWS_H

#include "verify/execute/judge.h"

/* For a case whose results have the right types, and are in `actual`. */
vc_verdict vc_judge_draws(vc_executor *executor, vc_vmap_runner *run_vmap);

#endif
