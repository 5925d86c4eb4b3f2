/* Running units of work: a sample is planned, and its cases are executed, counted and explained. */
#ifndef VC_VERIFY_WORKERS_UNIT_H
#define VC_VERIFY_WORKERS_UNIT_H

#include "verify/execute/watch.h"
#include "verify/results/result.h"
#include "verify/workers/claim.h"

/* The memory that one process runs units in. It keeps the plan of the latest sample. */
typedef struct vc_worker vc_worker;

/* NULL if memory is short. */
vc_worker *vc_new_worker(vc_watch *watch);
void vc_free_worker(vc_worker *worker);

/* Runs the claim's units, and any further ones that it can claim. `unit` is the first of its
 * sample. The result is NULL if memory is short. */
vc_sample_result *vc_run_claim(vc_worker *worker, vc_unit unit, vc_claim *claim,
                               vc_sample_state *state);

/* In place of that, for a fresh worker. It runs the cases of an id, and counts only the last. Given
 * the empty id, it runs the sample up to its first failure, and the result's one note is an id of
 * all those cases. */
vc_sample_result *vc_retry_claim(vc_worker *worker, vc_unit unit, vc_claim *claim,
                                 vc_sample_state *state, const char *id);

/* To be called before a claim that is not a dead worker's. */
void vc_forget_deaths(vc_worker *worker, int64_t next_sample);

#endif
