/* The memory that the supervisor shares with its workers. They take samples from it themselves, in
 * order, so that none ever waits to be given one. */
#ifndef VC_VERIFY_WORKERS_SHARED_H
#define VC_VERIFY_WORKERS_SHARED_H

#include "verify/execute/watch.h"
#include "verify/results/shard.h"
#include "verify/workers/claim.h"

enum { VC_MOST_WORKERS = 256, VC_LONGEST_RETRY = 1 << 19 };

/* A worker's place, which the next one takes over if it dies. */
typedef struct {
  vc_claim claim;
  vc_watch watch;
  bool ran_short; /* the worker has ended for lack of memory */
  bool has_grown; /* it has ended between two samples, so that a new one takes its place */
} vc_slot;

typedef struct {
  vc_sample_state state;
  _Atomic bool is_needless; /* earlier samples have settled its task */
} vc_shared_sample;

typedef struct {
  _Atomic int64_t next_sample;
  vc_shard shard;      /* the samples of any other are to be passed over */
  int64_t most_growth; /* in bytes, or 0 */
  bool is_retry;
  char retried[VC_LONGEST_RETRY];
  int slot_count;
  vc_slot slots[VC_MOST_WORKERS];
  vc_shared_sample samples[];
} vc_shared_state;

static inline size_t vc_shared_state_bytes(int64_t sample_count) {
  return sizeof(vc_shared_state) + (size_t)sample_count * sizeof(vc_shared_sample);
}

#endif
