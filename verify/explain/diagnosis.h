/* Saying what a failure's cases have in common, and the passing ones lack. */
#ifndef VC_VERIFY_EXPLAIN_DIAGNOSIS_H
#define VC_VERIFY_EXPLAIN_DIAGNOSIS_H

#include "verify/results/result.h"

/* Sets the failure's pattern, or leaves it empty if there is none to tell. */
void vc_diagnose(vc_failure *failure, vc_sample_result *const *units, int unit_count);

#endif
