/* What a run has found. This folder joins the results of units into one summary for each task, and
 * stores them. Results may arrive in any order, from any number of workers or files, and are always
 * joined in the plan's order: the findings never depend on who ran what, or when. */
#ifndef VC_VERIFY_RESULTS_FINDINGS_H
#define VC_VERIFY_RESULTS_FINDINGS_H

#include "verify/results/summary.h"

typedef struct {
  vc_summary *summaries; /* one for each task */
  int summary_count;
  vc_counts counts;
  bool interrupted;
  double seconds;
  /* Both are 0 for a whole run. Otherwise this is shard `shard`, from 1, and a task that has units
   * in other shards is not `finished`: what only all of them can show must not be judged. */
  int shard;
  int shard_count;
} vc_findings;

void vc_findings_free(vc_findings *findings);

/* Those of any task, but for any that could not be tried at all. */
unsigned vc_planned_dimensions(const vc_findings *findings);

/* The criteria, and the counts of all tasks together. */
vc_narrowing vc_whole_selection(const vc_findings *findings);

/* The tasks of one subject must be next to each other. */
int vc_subject_count(const vc_findings *findings);

#endif
