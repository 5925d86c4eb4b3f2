/* Running one unit of work. */
#ifndef VC_VERIFY_WORKERS_UNIT_H
#define VC_VERIFY_WORKERS_UNIT_H

#include "verify/workers/score.h"

/* The result is malloc'ed, and NULL if memory is short. */
vc_unit_result *vc_run_unit(vc_checker *checker, vc_unit unit, int64_t number, vc_watch *watch);

/* A result of no cases, with room for its failures, tallies and cells; malloc'ed, or NULL. */
vc_unit_result *vc_new_unit_result(int64_t number, int failure_count, int tally_count,
                                   int cell_count);

#endif
