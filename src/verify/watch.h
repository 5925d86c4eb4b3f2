/* How a unit of work outlives the death of its process.
 *
 * A unit is deterministic, and numbers each attempt to run the subject. When a worker dies, the
 * supervisor notes the attempt and starts the unit again in a new one, which takes that attempt's
 * outcome from the note instead of making it. The plan and the shrinker need know nothing of it. */
#ifndef VC_VERIFY_WATCH_H
#define VC_VERIFY_WATCH_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#include "verify/verdict.h"

/* A unit is given up on after this many. */
enum { VC_MOST_DEATHS = 256 };

typedef struct {
  int64_t attempt;
  vc_verdict verdict; /* a crash, or a stall */
  bool from_outside;  /* as far as can be told: a SIGKILL that the supervisor did not send */
  char cause[83];
} vc_death;

/* In memory that a worker shares with the supervisor. */
typedef struct {
  _Atomic int64_t unit; /* in hand, or -1 */
  _Atomic int64_t attempt;
  double began;   /* when the unit was first started, by vc_now */
  bool ran_short; /* the worker has ended for lack of memory */
  int death_count;
  vc_death deaths[VC_MOST_DEATHS];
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

#endif
