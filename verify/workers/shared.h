/* The memory that the supervisor shares with its workers. Workers take units from it themselves,
 * in order, so that none ever waits to be given one. */
#ifndef VC_VERIFY_WORKERS_SHARED_H
#define VC_VERIFY_WORKERS_SHARED_H

#include "verify/execute/watch.h"
#include "verify/results/shard.h"

enum { VC_MOST_WORKERS = 256 };

typedef struct {
  _Atomic int64_t next_unit;
  vc_shard shard; /* the units of any other are to be passed over */
  vc_watch seats[VC_MOST_WORKERS];
  _Atomic bool settled[]; /* for each task: its remaining units are to be passed over */
} vc_shared_state;

static inline size_t vc_shared_state_bytes(int task_count) {
  return sizeof(vc_shared_state) + (size_t)task_count * sizeof(_Atomic bool);
}

#endif
