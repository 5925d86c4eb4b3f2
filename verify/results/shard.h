/* Dealing the samples of a run out to shards, which need not know of each other. */
#ifndef VC_VERIFY_RESULTS_SHARD_H
#define VC_VERIFY_RESULTS_SHARD_H

#include <stdbool.h>
#include <stdint.h>

enum { VC_MOST_SHARDS = 1000000 };

/* All zeros is the whole run. */
typedef struct {
  int number; /* from 1 */
  int count;
} vc_shard;

/* `sample` is its number in the whole run. */
bool vc_shard_has(vc_shard shard, int64_t sample);

#endif
