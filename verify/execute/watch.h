/* What a worker shows its supervisor, and how work outlives the death of its process.
 *
 * Work is deterministic, and numbers each attempt to run the subject. When a worker dies, the
 * supervisor notes the attempt and has a new worker start the same work again. That one takes the
 * attempt's outcome from the note instead of making it. The plan and the shrinker need know nothing
 * of this. */
#ifndef VC_VERIFY_EXECUTE_WATCH_H
#define VC_VERIFY_EXECUTE_WATCH_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#include "verify/case/subject.h"
#include "verify/case/verdict.h"

/* A sample is given up on after this many. */
enum { VC_MOST_DEATHS = 256 };

typedef struct {
  int64_t attempt;
  vc_verdict verdict; /* a crash or a stall; VC_SKIPPED for a long batch that was only slow */
  bool from_outside;  /* as far as can be told: a SIGKILL that the supervisor did not send */
  char cause[83];
} vc_death;

/* What a sample has shown so far of the subject's time and memory. Only the worker uses these. */
typedef struct {
  double plain_seconds; /* of the latest plain call */
  int64_t plain_bytes;  /* its `made_bytes` */
  double made_size;     /* by one lane of the latest loop; see size.h */
  double batch_size;
  double most_lanes;   /* in a call of vmap that has returned */
  double lane_seconds; /* in the latest such call */
  int64_t slow_lanes;  /* in a batch that was too slow to wait for, or 0 */
} vc_measures;

/* In memory that a worker shares with the supervisor. */
typedef struct vc_watch {
  _Atomic int64_t attempt;
  int death_count;
  vc_death deaths[VC_MOST_DEATHS];

  /* These tell the subject's time and memory from the engine's. A new worker starts them at 0. */
  _Atomic int64_t crossings;    /* into the subject and back, so it is odd during a call */
  _Atomic int64_t engine_bytes; /* the most that its workspaces have held */
  _Atomic int64_t tensor_bytes; /* the most that a right function may have needed for a case */

  /* Of the call in progress. */
  _Atomic double extra_seconds; /* that it may take over the time limit */
  _Atomic double long_seconds;  /* that it may rightly need, if its batch is long; otherwise 0 */
  _Atomic bool is_plain;        /* it is not under vmap */

  vc_measures measures;
} vc_watch;

/* Announces the next attempt. Gives its death, if it has been made before and ended in one. */
static inline const vc_death *vc_attempt(vc_watch *watch) {
  int64_t attempt = atomic_load_explicit(&watch->attempt, memory_order_relaxed) + 1;
  atomic_store_explicit(&watch->attempt, attempt, memory_order_relaxed);
  for (int i = 0; i < watch->death_count; i++)
    if (watch->deaths[i].attempt == attempt)
      return &watch->deaths[i];
  return NULL;
}

/* The engine runs a subject only through these. */
json_t *vc_watched_attach(vc_watch *watch, const vc_subject *subject, const vc_subject_call *call,
                          const vc_evidence *evidence);
void vc_watched_call(vc_watch *watch, const vc_subject *subject, const vc_subject_call *call,
                     vc_outcome *outcome);
void vc_watched_calls(vc_watch *watch, const vc_subject *subject, const vc_subject_call *calls,
                      vc_outcome *outcomes, int count);

#endif
