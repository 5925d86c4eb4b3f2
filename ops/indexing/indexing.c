#include "ops/indexing/indexing.h"

#include <inttypes.h>

#include "base/array.h"
#include "base/common.h"
#include "ops/idioms.h"
#include "ops/view.h"

void vc_require_index_within(vc_ctx *c, const vc_call *call, int other, int free_axis) {
  const vc_tensor *index = vc_tensor_arg(call, VC_ARG_INDEX);
  const vc_tensor *bounds = vc_tensor_arg(call, other);
  if (vc_count(index) == 0)
    return;
  if (vc_larger(vc_rank(index), 1) != vc_larger(vc_rank(bounds), 1))
    vc_fail(c, VC_ERROR_ARGUMENT, "`index` must have the rank of `%s`", vc_arg_name(call, other));
  for (int axis = 0; axis < vc_larger(vc_rank(index), 1); axis++)
    if (axis != free_axis && vc_extent(index, axis) > vc_extent(bounds, axis))
      vc_fail(c, VC_ERROR_ARGUMENT, "`index` is longer than `%s` in axis %d",
              vc_arg_name(call, other), axis);
}

vc_ints vc_selected_shape(vc_ctx *c, const vc_call *call) {
  vc_ints shape = vc_shape(vc_tensor_arg(call, VC_ARG_SELF));
  int axis = vc_axis_arg(call, VC_ARG_DIM, shape.count);
  int64_t count = vc_count(vc_tensor_arg(call, VC_ARG_INDEX));
  vc_require_dtype(call, VC_ARG_INDEX, VC_INDEX_DTYPES);
  vc_require_rank(call, VC_ARG_INDEX, 0, 1);
  if (shape.count == 0 && count != 1)
    vc_fail(c, VC_ERROR_ARGUMENT, "`index` must have one element, since `self` has rank 0");
  return shape.count > 0 ? vc_ints_replace(c, shape, axis, count) : shape;
}

vc_tensor *vc_counted_from_zero(vc_ctx *c, vc_tensor *index, int64_t extent) {
  vc_tensor *zero = vc_full(c, VC_NO_INTS, vc_int(0), VC_I64);
  vc_tensor *from_end = vc_add(c, index, vc_full(c, VC_NO_INTS, vc_int(extent), VC_I64));
  vc_tensor *if_negative = vc_where(c, vc_lt(c, from_end, zero), index, from_end);
  return vc_where(c, vc_lt(c, index, zero), if_negative, index);
}

vc_array vc_ranked_array(vc_ctx *c, vc_tensor *tensor) {
  vc_array array = *vc_array_of(c, tensor);
  if (array.rank == 0)
    vc_array_insert_axis(&array, 0, 1, 1);
  return array;
}

vc_array vc_index_array(vc_ctx *c, const vc_call *call) {
  return vc_ranked_array(c, vc_as_dtype(c, vc_tensor_arg(call, VC_ARG_INDEX), VC_I64));
}

vc_array vc_index_origins(const vc_array *table, int axis, const vc_array *index) {
  vc_array origins = *table;
  for (int i = 0; i < index->rank; i++)
    origins.shape[i] = index->shape[i];
  origins.strides[axis] = 0;
  return origins;
}

bool vc_require_indices_in_range(vc_ctx *c, const vc_call *call) {
  const vc_tensor *self = vc_tensor_arg(call, VC_ARG_SELF);
  const vc_array *index = vc_array_arg(call, VC_ARG_INDEX);
  int64_t extent = vc_extent(self, vc_int_arg(call, VC_ARG_DIM));
  for (int64_t i = 0, count = vc_array_count(index); i < count && !vc_failed(c); i++) {
    int64_t value = vc_read_int(index, i);
    if (value < 0 || value >= extent)
      vc_fail(c, VC_ERROR_DATA, "index %" PRId64 " is out of range for extent %" PRId64, value,
              extent);
  }
  return !vc_failed(c);
}

void *vc_indexed_element(const vc_array *table, const vc_array *positions, int64_t position,
                         int axis, int64_t index) {
  int64_t offset = 0;
  for (int i = positions->rank - 1; i >= 0; i--) {
    offset += (i == axis ? index : position % positions->shape[i]) * table->strides[i];
    position /= positions->shape[i];
  }
  return vc_array_offset(table, offset);
}

vc_batched vc_ranked_batched_arg(vc_ctx *c, const vc_call *call, int index) {
  vc_batched tensor = vc_batched_arg(call, index);
  return vc_lane_rank(tensor) == 0 ? vc_pad_lane_rank(c, tensor, 1) : tensor;
}

void vc_rule_indexed(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_value *args = vc_copy_args(c, call);
  if (!args)
    return;
  vc_batched self = vc_ranked_batched_arg(c, call, VC_ARG_SELF);
  vc_batched index = vc_ranked_batched_arg(c, call, VC_ARG_INDEX);
  int position = vc_is_batched(index) ? index.position : vc_is_batched(self) ? self.position : 0;
  /* An empty index may be of any rank, so the front is the one position that all are sure of. */
  if (vc_count(index.value) == 0)
    position = 0;
  for (int i = 0; i < vc_arg_count(call); i++)
    if (args[i].kind == VC_VALUE_TENSOR)
      args[i] = vc_operand(vc_move_batch(c, vc_ranked_batched_arg(c, call, i), position));
  int axis = vc_axis_arg(call, VC_ARG_DIM, vc_lane_rank(self));
  args[VC_ARG_DIM] = vc_int(vc_new_physical_axis(position, axis));
  out[0] = (vc_batched){vc_reapply(c, call, args).items[0], position};
  if (vc_result_shape(call, 0).count == 0)
    out[0] = (vc_batched){vc_squeeze(c, out[0].value, 1 - position), 0};
}
