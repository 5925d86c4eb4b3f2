/* Short compositions of ops, which the decompositions and rules of several families use. */
#ifndef VC_OPS_IDIOMS_H
#define VC_OPS_IDIOMS_H

#include <vmapcheck/ops.h>
#include <vmapcheck/rule.h>

static inline vc_tensor *vc_constant_like(vc_ctx *c, const vc_tensor *like, double value) {
  return vc_constant(c, vc_dtype_of(like), vc_real(value));
}

/* A tensor of one value, which takes the memory of one. */
static inline vc_tensor *vc_filled_view(vc_ctx *c, vc_dtype dtype, vc_ints shape, vc_scalar value) {
  return vc_expand(c, vc_full(c, VC_NO_INTS, value, dtype), shape);
}

static inline vc_tensor *vc_zeros_view(vc_ctx *c, vc_dtype dtype, vc_ints shape) {
  return vc_filled_view(c, dtype, shape, vc_int(0));
}

/* `tensor` itself, if it has that dtype. */
static inline vc_tensor *vc_as_dtype(vc_ctx *c, vc_tensor *tensor, vc_dtype dtype) {
  return vc_dtype_of(tensor) == dtype ? tensor : vc_to(c, tensor, dtype);
}

static inline vc_tensor *vc_flattened(vc_ctx *c, vc_tensor *tensor) {
  return vc_rank(tensor) == 1 ? tensor : vc_reshape(c, tensor, VC_INTS(vc_count(tensor)));
}

/* A view with the last two axes exchanged. A vector stays as it is. */
static inline vc_tensor *vc_transposed(vc_ctx *c, vc_tensor *tensor) {
  return vc_rank(tensor) < 2 ? tensor : vc_transpose(c, tensor, -1, -2);
}

/* A view of a vector that broadcasts along axis 1 of a tensor of `rank` axes. */
static inline vc_tensor *vc_along_channels(vc_ctx *c, vc_tensor *vector, int rank) {
  for (int axis = 2; axis < rank; axis++)
    vector = vc_unsqueeze(c, vector, -1);
  return vector;
}

/* For an op of one result that has both a kernel and a decomposition: the second, as a kernel. */
static inline void vc_kernel_by_decomposition(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *result = NULL;
  vc_call_op(call)->decompose(c, call, &result);
  vc_copy_(c, out[0], result);
}

/* For rules: a view with the batch axis, if any, in front of `lane_rank` axes. */
static inline vc_tensor *vc_batch_in_front(vc_ctx *c, vc_batched tensor, int lane_rank) {
  if (!vc_is_batched(tensor))
    return tensor.value;
  return vc_move_batch(c, vc_pad_lane_rank(c, tensor, lane_rank), 0);
}

#endif
