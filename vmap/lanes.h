/* Taking a batch apart and putting one together, for vmap's own use.
 *
 * All of it is done with ops, so it works under outer levels too. Those ops keep their rules even
 * while the context ignores rules, since the fallback is made of them. */
#ifndef VC_VMAP_LANES_H
#define VC_VMAP_LANES_H

#include "vmap/level.h"

/* An unbatched tensor is its own lane. */
vc_tensor *vc_take_lane(vc_ctx *c, vc_batched tensor, int64_t lane);

/* After a data error in a rule: replaces the error by that of the first lane that fails by itself,
 * and names the lane. False, with the error as it was, if none does. */
bool vc_name_failing_lane(const vc_call *call);

/* The lanes from `begin` up to `end`. */
vc_tensor *vc_take_lanes(vc_ctx *c, vc_batched tensor, int64_t begin, int64_t end);
/* A view with the batch axis at `position`; an unbatched tensor is repeated `size` times. */
vc_tensor *vc_place_batch(vc_ctx *c, vc_batched tensor, int position, int64_t size);

/* Stores `part` in `*whole`, which has `size` lanes, from lane `begin` on. If `*whole` is NULL it
 * is made first, in the parent scope. An unbatched part is a single lane, stored along axis 0. */
void vc_collect_lanes(vc_ctx *c, vc_tensor **whole, int64_t size, vc_batched part, int64_t begin);

#endif
