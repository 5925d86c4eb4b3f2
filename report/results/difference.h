/* Why two results files are not shards of one run. */
#ifndef VC_REPORT_RESULTS_DIFFERENCE_H
#define VC_REPORT_RESULTS_DIFFERENCE_H

#include "report/results/header.h"

/* Puts the first thing in which `other` has another plan, if there is one. */
void vc_put_difference(vc_writer *writer, const vc_results_header *first,
                       const vc_results_header *other);

#endif
