/* Running failures again in fresh workers, before they are reported.
 *
 * A rule may keep a state from one call to the next, such as a cache with too short a key. Its
 * smallest case then fails only in the worker that found it. So each failure that a report is to
 * show is run in a worker that has run nothing else. If it passes there, another runs the sample up
 * to its first failure, and further ones find which of the calls before that are needed. */
#ifndef VC_VERIFY_WORKERS_RETRY_H
#define VC_VERIFY_WORKERS_RETRY_H

#include "verify/workers/options.h"

/* For the failing tasks that the collector has held back. False after an error. */
bool vc_retry_failures(const vc_worker_options *options, vc_collector *collector);

#endif
