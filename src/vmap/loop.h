/* Running an op in loops over lanes. */
#ifndef VC_VMAP_LOOP_H
#define VC_VMAP_LOOP_H

#include "dispatch/level.h"

/* Like vc_apply_all, with a value for every parameter. It checks the loops against the operands. */
vc_tensors vc_apply_looped(vc_ctx *c, vc_entry *entry, const vc_value *args, vc_loops loops);

/* The same for a call that has been checked. It sets out[] for each result. */
void vc_run_looped(const vc_looped *call, vc_tensor **out);

/* The batching level's way with a loop: it puts one more around it. */
vc_looped_fn vc_batch_level_loop;

#endif
