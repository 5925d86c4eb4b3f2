/* Joining the results of a task's samples. The order is the plan's, never the workers'. */
#ifndef VC_VERIFY_RESULTS_SUMMARY_H
#define VC_VERIFY_RESULTS_SUMMARY_H

#include "verify/case/task.h"
#include "verify/results/result.h"

/* A task is given up on once this many of its samples have hung or run out of memory. */
enum { VC_MOST_STALLS = 2 };

/* The failures that one entry expects. */
typedef struct {
  const struct vc_expectation *entry;
  vc_failure *failures; /* malloc'ed */
  int failure_count;
} vc_xfail;

typedef struct {
  const vc_task *task;
  bool finished; /* false if the run was interrupted first */
  vc_counts counts;
  /* The cases that compared values and so speak for the subject, and those of them that were on
   * samples that somebody wrote. */
  int64_t telling, telling_as_given;
  vc_failure *failures; /* one for each cause that no entry expects; malloc'ed */
  int failure_count;
  vc_xfail *xfails; /* malloc'ed */
  int xfail_count;
  vc_failure *warnings; /* malloc'ed */
  int warning_count;
  bool has_telling_failure; /* expected or not: it shows that the subject was put to the test */
  const struct vc_expectation *skip; /* the first entry that excuses a sample, or NULL */
  /* Those of the samples in which a case did so, expectedly or not. */
  struct {
    vc_dtypes passed, failed, skipped, unfinished;
  } dtypes;
  json_t *notes;         /* those of all the samples, each once; or NULL */
  json_t *attachments;   /* an array that keeps those of the failures alive, or NULL */
  vc_grid *grid;         /* NULL unless a case failed; malloc'ed */
  char why_untried[192]; /* what the subject says of the first sample that it gives a reason for */
} vc_summary;

/* A sample that did not finish is NULL. False if memory is short. */
bool vc_summarize(const vc_task *task, vc_sample_result *const *samples, int sample_count,
                  vc_summary *summary);
void vc_summary_free(vc_summary *summary);

#endif
