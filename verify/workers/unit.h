/* Running one unit of work. */
#ifndef VC_VERIFY_WORKERS_UNIT_H
#define VC_VERIFY_WORKERS_UNIT_H

#include "verify/results/score.h"

/* The result is malloc'ed, and NULL if memory is short. */
vc_sample_result *vc_run_unit(vc_checker *checker, vc_unit unit, int64_t number, vc_watch *watch);

#endif
