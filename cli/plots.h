/* Timing ops for a page's plots. */
#ifndef VC_CLI_PLOTS_H
#define VC_CLI_PLOTS_H

#include "cli/library.h"
#include "verify/report/timings.h"
#include "verify/results/findings.h"

/* The ops, workloads and .vc functions that the patterns name, as for `bench`. */
void vc_time_named(vc_timings *timings, const vc_library_settings *library,
                   const vc_words *patterns);

/* A few of those that were verified, or else some common ones, in a few seconds at most. It comes
 * after a run, whose reports are not to be lost, so it hands its error back. */
bool vc_time_a_few(vc_timings *timings, const vc_library_settings *library,
                   const vc_findings *findings, vc_error *error);

#endif
