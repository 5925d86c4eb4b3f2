/* Running a plan's cases in turn, and keeping their score. Cases that share a batch share its loop,
 * and a subject that takes many calls at once is given them in groups. */
#ifndef VC_VERIFY_WORKERS_CASES_H
#define VC_VERIFY_WORKERS_CASES_H

#include "verify/execute/execute.h"
#include "verify/plan/request.h"
#include "verify/results/score.h"

/* All zeros is a queue that has yet to be reset. */
typedef struct {
  vc_score score;
  vc_unit unit;            /* that the cases belong to */
  const vc_sample *sample; /* that they were planned from */
  vc_workspace *space;     /* lasts as long as that */
  bool is_stopped;         /* by a failure after which nothing more should be tried */
  double budget;           /* for failures, which cost far more than the plan has reckoned with */
  vc_writer *history;      /* optional: an id, to which each case is added */

  /* The rest is private. */
  vc_executor executors[VC_MOST_CALLS]; /* more than one only for the batches of a group */
  vc_executor spare;
  vc_executor careful; /* for a case whose draft settles nothing */
  int current;
  int batch_number; /* that the current executor has loaded */
  bool batch_runs, batch_has_failed;
  vc_traits deadly;           /* any one of these has ended a worker */
  unsigned deadly_dimensions; /* and so has a variation in one of these */
  vc_traits always_skipped;   /* those of all the cases that could not be batched */
  bool is_rehearsed, only_falls_back;
  vc_grouped_case group[VC_MOST_CALLS];
  vc_traits group_traits[VC_MOST_CALLS];
  int group_count;
} vc_case_queue;

/* Starts an empty score. */
void vc_reset_queue(vc_case_queue *queue, vc_unit unit, const vc_sample *sample,
                    vc_workspace *space, vc_watch *watch);
/* Gives its tensors' memory back. It can still be used. */
void vc_release_queue(vc_case_queue *queue);

/* The case may wait for others, until the queue is flushed. */
void vc_queue_case(vc_case_queue *queue, const vc_planned_case *planned);
void vc_flush_queue(vc_case_queue *queue);

/* Runs the plainest case of a sample, and does not count it. Gives its executor. */
const vc_executor *vc_run_uncounted(vc_case_queue *queue, vc_unit unit, const vc_sample *sample,
                                    vc_verdict *verdict);

/* For the plan: makes the plain call on a variation of the sample. */
vc_answer vc_ask_plain_call(void *self, vc_dimension dimension, const vc_sample *variation);

/* The same for the sample itself, which is also held against what it says of itself. */
vc_answer vc_check_sample(vc_case_queue *queue);

#endif
