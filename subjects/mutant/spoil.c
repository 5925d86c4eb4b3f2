#include "subjects/mutant/spoil.h"

#include <vmapcheck/ops.h>

#include "base/array.h"
#include "tensor/handle.h"

static int64_t lane_count(vc_batched tensor) { return vc_extent(tensor.value, tensor.position); }

static vc_batched with_value(vc_batched tensor, vc_tensor *value) {
  return (vc_batched){value, tensor.position};
}

/* Positions wrap around: one that the tensor lacks would be caught whatever the sample. */
vc_batched vc_spoil_position_later(vc_ctx *c, vc_batched tensor) {
  return (vc_batched){tensor.value, (tensor.position + 1) % vc_rank(tensor.value)};
}

vc_batched vc_spoil_position_earlier(vc_ctx *c, vc_batched tensor) {
  int rank = vc_rank(tensor.value);
  return (vc_batched){tensor.value, (tensor.position + rank - 1) % rank};
}

vc_batched vc_spoil_unbatched(vc_ctx *c, vc_batched tensor) {
  if (lane_count(tensor) == 0)
    return tensor;
  return (vc_batched){vc_select(c, tensor.value, tensor.position, 0), VC_UNBATCHED};
}

vc_batched vc_spoil_first_lane(vc_ctx *c, vc_batched tensor) {
  vc_tensor *first = vc_slice(c, tensor.value, tensor.position, 0, 1, 1);
  return with_value(tensor, vc_expand(c, first, vc_shape(tensor.value)));
}

/* Only memory that the tensor fills is read as row-major, so no read strays out of it. */
vc_batched vc_spoil_strides(vc_ctx *c, vc_batched tensor) {
  if (!tensor.value->storage)
    return tensor;
  const vc_array *array = &tensor.value->array;
  vc_span span = vc_array_span(array);
  vc_array plain;
  int64_t count = vc_array_init(&plain, (void *)span.begin, array->dtype, vc_array_shape(array));
  if (count == 0 || vc_array_overlaps_itself(array) ||
      span.end - span.begin != count * vc_dtype_table[array->dtype].size)
    return tensor;
  return with_value(tensor, vc_view_of(c, tensor.value, &plain));
}

/* A shape can be wrong even where there are no values. */
static vc_batched misshapen_if(vc_ctx *c, vc_batched tensor, bool condition) {
  return condition ? with_value(tensor, vc_unsqueeze(c, tensor.value, -1)) : tensor;
}

vc_batched vc_spoil_at_size_0(vc_ctx *c, vc_batched tensor) {
  return misshapen_if(c, tensor, lane_count(tensor) == 0);
}

vc_batched vc_spoil_at_size_1(vc_ctx *c, vc_batched tensor) {
  return misshapen_if(c, tensor, lane_count(tensor) == 1);
}

vc_batched vc_spoil_nested(vc_ctx *c, vc_batched tensor) {
  return misshapen_if(c, tensor, tensor.value->level != 0);
}

vc_batched vc_spoil_position_ignored(vc_ctx *c, vc_batched tensor) {
  vc_ints shape = vc_ints_insert(c, vc_lane_shape(c, tensor), 0, lane_count(tensor));
  return (vc_batched){vc_reshape(c, tensor.value, shape), 0};
}

/* Lane i becomes what lane (i + shift) % period was. */
static vc_batched cycle_lanes(vc_ctx *c, vc_batched tensor, int64_t shift, int64_t period) {
  int64_t count = lane_count(tensor);
  int64_t *sources = count > 1 ? vc_scratch(c, count, sizeof *sources) : NULL;
  if (!sources)
    return tensor;
  for (int64_t lane = 0; lane < count; lane++)
    sources[lane] = (lane + shift) % period;
  vc_tensor *index = vc_from_values(c, VC_I64, VC_INTS(count), sources);
  return with_value(tensor, vc_index_select(c, tensor.value, tensor.position, index));
}

vc_batched vc_spoil_lanes_rotated(vc_ctx *c, vc_batched tensor) {
  return cycle_lanes(c, tensor, 1, lane_count(tensor));
}

vc_batched vc_spoil_lane_repeated(vc_ctx *c, vc_batched tensor) {
  return cycle_lanes(c, tensor, 0, lane_count(tensor) - 1);
}

vc_batched vc_spoil_past_128(vc_ctx *c, vc_batched tensor) {
  enum { LIMIT = 128 };
  return lane_count(tensor) > LIMIT ? cycle_lanes(c, tensor, 0, LIMIT) : tensor;
}

/* The factor is exactly 1 while every lane is finite. */
vc_batched vc_spoil_nan_leaks(vc_ctx *c, vc_batched tensor) {
  if (vc_dtype_is_discrete(vc_dtype_of(tensor.value)))
    return tensor;
  vc_tensor *zeros = vc_mul_scalar(c, tensor.value, vc_int(0));
  vc_tensor *shared = vc_sum(c, zeros, VC_INTS(tensor.position), true);
  return with_value(tensor, vc_mul(c, tensor.value, vc_add_scalar(c, shared, vc_int(1))));
}

vc_batched vc_spoil_dtype(vc_ctx *c, vc_batched tensor) {
  vc_dtype other = vc_dtype_of(tensor.value) == VC_F64 ? VC_F32 : VC_F64;
  return with_value(tensor, vc_to(c, tensor.value, other));
}

vc_batched vc_spoil_through_f32(vc_ctx *c, vc_batched tensor) {
  if (vc_dtype_of(tensor.value) != VC_F64)
    return tensor;
  return with_value(tensor, vc_to(c, vc_to(c, tensor.value, VC_F32), VC_F64));
}

vc_batched vc_spoil_copied(vc_ctx *c, vc_batched tensor) {
  return with_value(tensor, vc_clone(c, tensor.value));
}
