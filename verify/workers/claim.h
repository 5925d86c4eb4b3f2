/* How the units of a function's sample are shared between workers.
 *
 * One worker begins the sample, and claims its units one after the other. Workers that have nothing
 * else to do join it, and claim units from the same count.
 *
 * The engine keeps nothing of a unit that passes. Of one that fails it does: a failure whose cause
 * is known is not shrunk again, and a sample is given up after so many crashes. So the worker that
 * meets a failure claims all the rest, and the results of any later claim are dropped. What remains
 * is just what one worker would have found alone. */
#ifndef VC_VERIFY_WORKERS_CLAIM_H
#define VC_VERIFY_WORKERS_CLAIM_H

#include <stdatomic.h>

#include "verify/case/task.h"

/* More would gain little, since one dimension can be a third of the work, and each holds tensors.
 */
enum { VC_MOST_WORKERS_ON_SAMPLE = 4 };

/* In memory that the workers share. It starts as all zeros. */
typedef struct {
  _Atomic int next_unit;
  _Atomic int vacancies; /* how many more workers may join */
  _Atomic int rest;      /* how many units are in the longest claim that has all the rest */
  /* Only for showing progress. A case that is run again after a crash is taken twice. */
  _Atomic int64_t cases_planned, cases_taken;
} vc_sample_state;

/* What a worker shows as its sample while it draws a new one, so that others wait to see which. */
enum { VC_DRAWING = -2 };

/* Consecutive units of one sample, of which a worker makes one result. */
typedef struct {
  _Atomic int64_t sample; /* its number in the run, -1 for none, or VC_DRAWING */
  _Atomic int first, end;
  double began; /* by vc_now */
  /* Optional, for a run without workers. It is called before each case. */
  void (*on_case)(void *listener);
  void *listener;
} vc_claim;

/* Adds the next unit, unless another worker has it. */
static inline bool vc_extend_claim(vc_claim *claim, vc_sample_state *state) {
  int next = claim->end;
  if (next == VC_UNITS_IN_SAMPLE ||
      !atomic_compare_exchange_strong(&state->next_unit, &next, next + 1))
    return false;
  claim->end++;
  return true;
}

static inline void vc_claim_rest(vc_claim *claim, vc_sample_state *state) {
  claim->end = state->next_unit = VC_UNITS_IN_SAMPLE;
  int length = VC_UNITS_IN_SAMPLE - claim->first;
  for (int known = state->rest; known < length;)
    if (atomic_compare_exchange_weak(&state->rest, &known, length))
      break;
}

/* Whether an earlier claim has taken its units over. */
static inline bool vc_is_superseded(const vc_claim *claim, const vc_sample_state *state) {
  return state->rest > VC_UNITS_IN_SAMPLE - claim->first;
}

#endif
