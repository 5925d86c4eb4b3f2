/* Running an op in loops over lanes. */
#ifndef VC_VMAP_LOOP_H
#define VC_VMAP_LOOP_H

#include "vmap/level.h"

/* Like vc_apply_entry, inside the loops. It checks the loops against the operands. */
vc_tensors vc_apply_looped(vc_ctx *c, vc_entry *entry, const vc_value *args, vc_loops loops);

/* Runs a call of the level's tensors with one more loop around it, over the level's lanes. It gives
 * the physical results, or none after an error. */
vc_tensors vc_loop_over_level(const vc_batch_level *level, const vc_looped *logical);

/* That, as the batching level's way with a looped call. */
vc_looped_fn vc_batch_level_loop;

#endif
