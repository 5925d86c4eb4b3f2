#include "ops/linalg/linalg.h"

#include <inttypes.h>

#include "base/array.h"

bool vc_require_dtype_of_first(const vc_call *call, int index) {
  return vc_require_dtype(call, index, VC_DTYPE_BIT(vc_dtype_of(vc_tensor_arg(call, 0))));
}

bool vc_require_square(vc_ctx *c, const vc_call *call, int index) {
  const vc_tensor *tensor = vc_tensor_arg(call, index);
  if (vc_require_rank(call, index, 2, VC_MAX_RANK) &&
      vc_extent(tensor, -1) != vc_extent(tensor, -2))
    vc_fail(c, VC_ERROR_ARGUMENT, "%s must be square on its last two axes",
            vc_arg_name(call, index));
  return !vc_failed(c);
}

bool vc_require_broadcast_to(vc_ctx *c, const vc_call *call, int index, const vc_tensor *target,
                             const char *what) {
  if (!vc_broadcasts_to(vc_shape(vc_tensor_arg(call, index)), vc_shape(target)))
    vc_fail(c, VC_ERROR_ARGUMENT, "%s must broadcast to the shape of %s", vc_arg_name(call, index),
            what);
  return !vc_failed(c);
}

void vc_refuse_matrix(vc_ctx *c, const char *cause, int64_t number, int64_t count) {
  if (count == 1)
    vc_fail(c, VC_ERROR_DATA, "%s", cause);
  else
    vc_fail(c, VC_ERROR_DATA, "%s (matrix %" PRId64 " of %" PRId64 ")", cause, number, count);
}

void vc_declare_in_two_parts(vc_call *call, vc_ints leading, vc_ints trailing) {
  int64_t shape[VC_MAX_RANK + 2];
  int rank = 0;
  for (int i = 0; i < leading.count; i++)
    shape[rank++] = leading.items[i];
  for (int i = 0; i < trailing.count; i++)
    shape[rank++] = trailing.items[i];
  vc_declare_result(call, vc_dtype_of(vc_tensor_arg(call, 0)), (vc_ints){shape, rank});
}

vc_ints vc_leading_shape(const vc_tensor *tensor, int count) {
  vc_ints shape = vc_shape(tensor);
  shape.count = shape.count > count ? shape.count - count : 0;
  return shape;
}

vc_tensor *vc_transposed(vc_ctx *c, vc_tensor *tensor) {
  return vc_rank(tensor) < 2 ? tensor : vc_transpose(c, tensor, -1, -2);
}

vc_tensor *vc_batch_in_front(vc_ctx *c, vc_batched tensor, int lane_rank) {
  if (!vc_is_batched(tensor))
    return tensor.value;
  return vc_move_batch(c, vc_pad_lane_rank(c, tensor, lane_rank), 0);
}

vc_batched vc_vector_as_matrix(vc_ctx *c, vc_batched tensor, int new_axis) {
  vc_tensor *vectors = vc_batch_in_front(c, tensor, vc_lane_rank(tensor));
  return (vc_batched){vc_unsqueeze(c, vectors, new_axis), vc_is_batched(tensor) ? 0 : VC_UNBATCHED};
}
