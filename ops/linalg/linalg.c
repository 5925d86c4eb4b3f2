#include "ops/linalg/linalg.h"

#include <inttypes.h>

bool vc_require_square(vc_ctx *c, const vc_call *call, int index) {
  const vc_tensor *tensor = vc_tensor_arg(call, index);
  if (vc_require_rank(call, index, 2, VC_MAX_RANK) &&
      vc_extent(tensor, -1) != vc_extent(tensor, -2))
    vc_fail(c, VC_ERROR_ARGUMENT, "%s must be square on its last two axes",
            vc_arg_name(call, index));
  return !vc_failed(c);
}

bool vc_require_square_floats(vc_ctx *c, const vc_call *call) {
  return vc_require_dtype(call, 0, VC_FLOATS) && vc_require_square(c, call, 0);
}

void vc_refuse_matrix(vc_ctx *c, const char *cause, int64_t number, int64_t count) {
  if (count == 1)
    vc_fail(c, VC_ERROR_DATA, "%s", cause);
  else
    vc_fail(c, VC_ERROR_DATA, "%s (matrix %" PRId64 " of %" PRId64 ")", cause, number, count);
}

vc_batched vc_vector_as_matrix(vc_ctx *c, vc_batched tensor, int new_axis) {
  vc_tensor *vectors = vc_batch_in_front(c, tensor, vc_lane_rank(tensor));
  return (vc_batched){vc_unsqueeze(c, vectors, new_axis), vc_is_batched(tensor) ? 0 : VC_UNBATCHED};
}
