/* How a command ends: the runner's findings are reported, and give the exit status. */
#ifndef VC_CLI_CONCLUSION_H
#define VC_CLI_CONCLUSION_H

#include "cli/files.h"
#include "cli/library.h"
#include "verify/expect/proposals.h"
#include "verify/runner/runner.h"

typedef struct {
  bool json;
  bool dry_run; /* the answer is an xfail for each op that lacks a rule */
  /* At most one of these three chooses the plots of an HTML page. */
  vc_words plots;
  const char *timings_path;
  bool no_plot;
  /* Set by vc_prepare_plots. */
  const vc_library_settings *library;
  vc_timings *timings;
} vc_conclusion;

/* clang-format off */
#define VC_CONCLUSION_OPTIONS(options, conclusion)                                                 \
  {"expect", "FILE", "known failures, as xfail(...) and skip(...)",                                \
   .text = &(options)->expect_path},                                                               \
  {"today", "DATE", "for --expect: the date, as YYYY-MM-DD", .text = &(options)->today},           \
  {"junit", "FILE", "write a JUnit XML report", .text = &(options)->junit_path},                   \
  {"html", "FILE", "write a report as one HTML page", .text = &(options)->html_path},              \
  {"plot", "OP", "for --html: time this op and plot it; may be repeated",                          \
   .words = &(conclusion)->plots},                                                                 \
  {"timings", "FILE", "for --html: plot this output of bench --json",                              \
   .text = &(conclusion)->timings_path},                                                           \
  {"no-plot", NULL, "for --html: time nothing", .flag = &(conclusion)->no_plot},                   \
  VC_JSON_OPTION(&(conclusion)->json)
/* clang-format on */

void vc_list_conclusion(const vc_runner_options *options, const vc_conclusion *conclusion);

/* Gets the timings that were asked for, before the run, so that a mistake does not cost one.
 * `library` has the ops to time. */
void vc_prepare_plots(vc_conclusion *conclusion, const vc_runner *runner,
                      const vc_library_settings *library);

vc_exit vc_conclude(vc_conclusion *conclusion, const vc_runner *runner);

/* Settles and prints them. */
void vc_answer_with_proposals(vc_proposals *proposals, bool json);

/* Times the ops, workloads and .vc functions that the patterns name, as for `bench`. */
void vc_time_named(vc_timings *timings, const vc_library_settings *library,
                   const vc_words *patterns);

/* Times a few of those that were verified, or else some common ones, in a few seconds at most. It
 * comes after a run, whose reports are not to be lost, so it hands its error back. */
bool vc_time_a_few(vc_timings *timings, const vc_library_settings *library,
                   const vc_findings *findings, vc_error *error);

#endif
