/* Writing batching rules.
 *
 * In a rule, tensor arguments are physical: they have their batch axis, if any. Attributes are as
 * the caller wrote them, so axes are logical and may be negative. */
#ifndef VMAPCHECK_RULE_H
#define VMAPCHECK_RULE_H

#include "op.h"

VC_API int64_t vc_batch_size(const vc_call *call);
/* For None, the value is NULL and the position VC_UNBATCHED. */
VC_API vc_batched vc_batched_arg(const vc_call *call, int index);
/* One tensor of a Tensor[] argument. */
VC_API vc_batched vc_batched_item(const vc_call *call, int index, int item);

static inline bool vc_is_batched(vc_batched tensor) { return tensor.position != VC_UNBATCHED; }

VC_API int vc_lane_rank(vc_batched tensor);
VC_API vc_ints vc_lane_shape(vc_ctx *c, vc_batched tensor);
/* Where a lane's axis, which may be negative, lies in the physical tensor. */
VC_API int vc_physical_axis(vc_batched tensor, int64_t axis);

/* A view with the batch axis at `position`. An unbatched tensor is repeated along a new one. */
VC_API vc_tensor *vc_move_batch(vc_ctx *c, vc_batched tensor, int position);
/* A view whose lanes have `rank` axes, the new ones leading and of extent 1. */
VC_API vc_batched vc_pad_lane_rank(vc_ctx *c, vc_batched tensor, int rank);
/* Merges the batch axis into a lane's `axis`, lane after lane. An unbatched tensor is repeated. */
VC_API vc_tensor *vc_fold_into(vc_ctx *c, vc_batched tensor, int axis);
/* The reverse. With no lanes, a lane's extent comes from the declared result of the same shape. */
VC_API vc_batched vc_unfold_from(vc_ctx *c, vc_tensor *tensor, int axis, int64_t batch_size);

/* For rules that serve several ops: a copy of the arguments to edit, in scratch memory (NULL after
 * an error), and a call of the same op on that copy. */
VC_API vc_value *vc_copy_args(vc_ctx *c, const vc_call *call);
VC_API vc_tensors vc_reapply(vc_ctx *c, const vc_call *call, const vc_value *args);

/* Stock rules. Name one in a descriptor, or call it from a rule for the cases that it covers. */

/* All tensors broadcast together, and each element of a result depends on that element alone. */
VC_API vc_rule_fn vc_rule_pointwise;
/* The op works along the axes that its Axis arguments name, alike at every index of the others.
 * Its tensors and results are all of one rank. */
VC_API vc_rule_fn vc_rule_along_axis;
/* The same, but the results lose those axes, or keep them with extent 1. None or an empty list
 * names every axis. */
VC_API vc_rule_fn vc_rule_reduction;
/* The op takes one more leading axis, if every tensor has it, and gives it to every result. */
VC_API vc_rule_fn vc_rule_leading_axis;
/* The op works on the same number of trailing axes of each tensor, and broadcasts the rest. */
VC_API vc_rule_fn vc_rule_broadcast_leading;
/* Axis 0 of the first tensor and of every result is a batch axis already, which the lanes join.
 * Where another tensor is batched, this uses vc_rule_fallback. */
VC_API vc_rule_fn vc_rule_fold_batch;
/* What an op without a rule gets: a loop over the lanes, or an error if that is switched off. */
VC_API vc_rule_fn vc_rule_fallback;

#endif
