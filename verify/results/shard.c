#include "verify/results/shard.h"

#include "verify/case/random.h"

/* Neighbours cost much the same, so each round gives one of them to every shard. It starts at a
 * random shard, or else a count in step with the dtypes would give one shard all the costly ones.
 */
bool vc_shard_has(vc_shard shard, int64_t sample) {
  if (shard.count <= 1)
    return true;
  vc_random round = vc_random_stream(0, (uint32_t)(sample / shard.count), 0, 0);
  return (sample + vc_random_below(&round, shard.count)) % shard.count == shard.number - 1;
}
