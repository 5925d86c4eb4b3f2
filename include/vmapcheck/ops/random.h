/* Random draws, as pure functions of a key: an i64[2] of any values.
 *
 * The same key gives the same draw, so use each for one call, and split it to get more. Under vmap
 * a batched key gives each lane what its key gives alone, and an unbatched one gives all lanes the
 * same. Except in vc_dropout, `key` may be an array of keys, whose axes then lead the result's. */
#ifndef VMAPCHECK_OPS_RANDOM_H
#define VMAPCHECK_OPS_RANDOM_H

#include "../tensor.h"

/* `count` new keys, as i64[count, 2]. */
VC_API vc_tensor *vc_split_key(vc_ctx *c, vc_tensor *key, int64_t count);
/* Uniform, from 0 to just below 1. */
VC_API vc_tensor *vc_rand(vc_ctx *c, vc_tensor *key, vc_ints size, vc_dtype dtype);
/* Standard normal. */
VC_API vc_tensor *vc_randn(vc_ctx *c, vc_tensor *key, vc_ints size, vc_dtype dtype);
/* 1 with the probability in `self`, else 0. One outside 0 to 1 is a VC_ERROR_DATA. `self` begins
 * with the axes of an array of keys. */
VC_API vc_tensor *vc_bernoulli(vc_ctx *c, vc_tensor *key, vc_tensor *self);
/* Multiplies each element by 0 with probability `p`, else by 1 / (1 - p). Without `train` it
 * copies. */
VC_API vc_tensor *vc_dropout(vc_ctx *c, vc_tensor *key, vc_tensor *input, double p, bool train);
/* 0 to n - 1 in random order, as i64. */
VC_API vc_tensor *vc_randperm(vc_ctx *c, vc_tensor *key, int64_t n);

#endif
