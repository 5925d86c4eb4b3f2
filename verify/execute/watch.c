#include "verify/execute/watch.h"

#include <math.h>

#include "base/clock.h"
#include "verify/case/size.h"

/* Only the worker writes the count, so it needs no locked addition. */
static void count_crossing(vc_watch *watch) {
  int64_t crossings = atomic_load_explicit(&watch->crossings, memory_order_relaxed);
  atomic_store_explicit(&watch->crossings, crossings + 1, memory_order_release);
}

static double lanes_in(const vc_subject_call *call) {
  double lanes = 1;
  for (int level = 0; level < call->level_count; level++)
    lanes *= (double)call->levels[level].size;
  return lanes;
}

/* Any call gets time for its tensors, and a plain one more, since it may stand for many, as in
 * finite differences. vmap also gets a few times what its loop took. A long batch has had no such
 * loop, and could take hours at that pace, so it is not waited for; but nor is it said to hang. */
static void announce_time(vc_watch *watch, const vc_subject_call *call, double lanes) {
  enum { PLAIN_MIB_A_SECOND = 2, VMAP_MIB_A_SECOND = 64, LOOPS = 4, SECONDS_TO_COMPILE = 300 };
  const vc_measures *seen = &watch->measures;
  double mib = seen->batch_size / VC_MIB;
  double extra = mib / (call->level_count == 0 ? PLAIN_MIB_A_SECOND : VMAP_MIB_A_SECOND);
  double long_seconds = 0;
  extra += vc_is_compiled(call->mode) ? SECONDS_TO_COMPILE : 0;
  if (lanes > VC_LONG_BATCH)
    long_seconds = LOOPS * lanes * fmin(seen->plain_seconds, seen->lane_seconds);
  else if (call->level_count > 0)
    extra += LOOPS * lanes * seen->plain_seconds;
  atomic_store_explicit(&watch->extra_seconds, extra, memory_order_relaxed);
  atomic_store_explicit(&watch->long_seconds, long_seconds, memory_order_relaxed);
  atomic_store_explicit(&watch->is_plain, call->level_count == 0, memory_order_relaxed);
}

void vc_watched_call(vc_watch *watch, const vc_subject *subject, const vc_subject_call *call,
                     vc_outcome *outcome) {
  vc_measures *seen = &watch->measures;
  double lanes = lanes_in(call);
  bool is_timed = call->level_count == 0 || lanes >= fmax(seen->most_lanes, 1);
  announce_time(watch, call, lanes);
  count_crossing(watch);
  double start = is_timed ? vc_now() : 0;
  subject->call(subject->self, call, outcome);
  if (call->level_count == 0) {
    seen->plain_seconds = vc_now() - start;
    seen->plain_bytes = outcome->made_bytes;
  } else if (is_timed && !outcome->error) {
    seen->lane_seconds = (vc_now() - start) / lanes;
    seen->most_lanes = lanes;
  }
  count_crossing(watch);
}

/* Each part gets the time of its first call. If it needs more, the calls are made one at a time. */
void vc_watched_calls(vc_watch *watch, const vc_subject *subject, const vc_subject_call *calls,
                      vc_outcome *outcomes, int count) {
  for (int made = 0; made < count;) {
    announce_time(watch, &calls[made], lanes_in(&calls[made]));
    count_crossing(watch);
    made += subject->call_many(subject->self, calls, outcomes, made, count);
    count_crossing(watch);
  }
}

/* It may make the call several times over, and try a script in another process. */
json_t *vc_watched_attach(vc_watch *watch, const vc_subject *subject, const vc_subject_call *call,
                          const vc_evidence *evidence) {
  enum { CALLS = 8, SECONDS = 30 };
  announce_time(watch, call, lanes_in(call));
  watch->extra_seconds = CALLS * watch->extra_seconds + SECONDS;
  count_crossing(watch);
  json_t *attachments = subject->attach(subject->self, call, evidence);
  count_crossing(watch);
  return attachments;
}
