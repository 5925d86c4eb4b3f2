/* Joining the results of separate checks, as if one run had made them all. */
#ifndef VC_VERIFY_RESULTS_STORED_JOINING_H
#define VC_VERIFY_RESULTS_STORED_JOINING_H

#include "verify/results/stored/reader.h"

/* Adds a header's tasks to those of the results, with no units yet. A subject that is there already
 * gets a name such as `f on call 2`. False after a mistake. */
bool vc_join_plan(vc_results *results, vc_reading *reading, const vc_results_header *header);

#endif
