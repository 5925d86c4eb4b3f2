/* Why two results files are not shards of one run. */
#ifndef VC_VERIFY_RESULTS_STORED_DIFFERENCE_H
#define VC_VERIFY_RESULTS_STORED_DIFFERENCE_H

#include "verify/results/stored/header.h"

/* Puts the first thing in which `other` has another plan, if there is one. */
void vc_put_difference(vc_writer *writer, const vc_results_header *first,
                       const vc_results_header *other);

#endif
