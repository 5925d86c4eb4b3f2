#include "verify/execute/layout.h"

#include <string.h>

#include "base/common.h"
#include "base/guard.h"

/* Sets the strides, and gives the number of elements that they spread over. */
static int64_t choose_strides(vc_array *array, vc_layout layout, vc_set repeated_axes) {
  int64_t stride = layout == VC_LAYOUT_STEPPED ? 2 : 1;
  for (int i = 0; i < array->rank; i++) {
    bool swapped = layout == VC_LAYOUT_TRANSPOSED && i < 2 && array->rank >= 2;
    int axis = layout == VC_LAYOUT_PERMUTED ? i : array->rank - 1 - (swapped ? 1 - i : i);
    if (layout == VC_LAYOUT_BROADCAST && vc_in_set(repeated_axes, axis)) {
      array->strides[axis] = 0;
      continue;
    }
    array->strides[axis] = layout == VC_LAYOUT_REVERSED ? -stride : stride;
    /* An empty axis counts as one, as in PyTorch, so that the others' strides stay ordinary. */
    stride = stride * vc_larger(array->shape[axis], 1) + (layout == VC_LAYOUT_PADDED);
  }
  return stride;
}

/* Gives the physical shape, and notes in `origins` which axis of `by_lane` each axis is. */
static void shape_physical(vc_array *array, const vc_batch *batch, const int64_t *sizes, int input,
                           vc_placement placement, int64_t *origins) {
  int front = vc_rank_at(batch, 0, input) - array->rank;
  /* The strides are not yet needed, so they carry each axis's origin as the others are inserted. */
  for (int axis = 0; axis < array->rank; axis++)
    array->strides[axis] = front + axis;
  for (int level = batch->level_count - 1; level >= 0; level--)
    if (vc_is_batched_at(batch, level, input))
      vc_array_insert_axis(array, placement.positions[level], sizes[level], --front);
  memcpy(origins, array->strides, sizeof array->strides);
}

static vc_set repeated_axes(const vc_batch *batch, int input, const int64_t *origins, int rank) {
  int batch_axes = rank - batch->sample->inputs[input].rank;
  vc_set axes = 0;
  for (int axis = 0; axis < rank; axis++)
    if (origins[axis] < batch_axes
            ? vc_has_input(batch->equal_lanes, batch->sample, input)
            : origins[axis] == batch_axes && vc_has_input(batch->equal_rows, batch->sample, input))
      axes |= vc_only(axis);
  return axes;
}

static void fill(const vc_array *by_lane, const vc_lanes *lanes) {
  vc_array source;
  int64_t elements =
      vc_array_init(&source, lanes->first.data, by_lane->dtype, vc_array_shape(by_lane));
  if (elements <= lanes->count * lanes->elements) {
    vc_array_copy(by_lane, &source);
    return;
  }
  /* A long batch, which repeats its lanes. */
  vc_array part = *by_lane;
  for (int64_t lane = 0; lane < by_lane->shape[0]; lane += lanes->count) {
    part.data = vc_array_offset(by_lane, lane * by_lane->strides[0]);
    part.shape[0] = source.shape[0] = vc_smaller(lanes->count, by_lane->shape[0] - lane);
    vc_array_copy(&part, &source);
  }
}

vc_placed *vc_place(vc_workspace *space, const vc_batch *batch, const int64_t *sizes, int input,
                    const vc_lanes *lanes, vc_placement placement) {
  vc_placed *placed = vc_take(space, 1, sizeof *placed);
  vc_array *physical = &placed->physical;
  int64_t origins[VC_MAX_RANK];
  placed->placement = placement;
  *physical = lanes->first;
  shape_physical(physical, batch, sizes, input, placement, origins);
  int64_t spread = choose_strides(physical, placement.layout,
                                  repeated_axes(batch, input, origins, physical->rank));

  int64_t first = placement.layout == VC_LAYOUT_OFFSET     ? 3
                  : placement.layout == VC_LAYOUT_REVERSED ? vc_larger(spread - 1, 0)
                                                           : 0;
  int64_t room = spread + (placement.layout == VC_LAYOUT_OFFSET ? first : 0);
  placed->bytes = (size_t)room * vc_dtype_size(physical->dtype) + 2 * (size_t)VC_GUARD_BYTES;
  placed->buffer = vc_take(space, 1, placed->bytes);
  bool has_gaps = room != vc_array_count(physical) || placement.layout == VC_LAYOUT_BROADCAST;
  memset(placed->buffer, VC_GUARD_BYTE, has_gaps ? placed->bytes : VC_GUARD_BYTES);
  memset(placed->buffer + placed->bytes - VC_GUARD_BYTES, VC_GUARD_BYTE, VC_GUARD_BYTES);
  physical->data = placed->buffer + VC_GUARD_BYTES;
  physical->data = vc_array_offset(physical, first);

  placed->by_lane = *physical;
  for (int axis = 0; axis < physical->rank; axis++) {
    placed->by_lane.shape[origins[axis]] = physical->shape[axis];
    placed->by_lane.strides[origins[axis]] = physical->strides[axis];
  }
  fill(&placed->by_lane, lanes);
  placed->pristine = memcpy(vc_take(space, 1, placed->bytes), placed->buffer, placed->bytes);
  return placed;
}

void vc_move_onto(vc_placed *placed, const vc_placed *other, const vc_lanes *lanes) {
  bool is_dense = vc_larger(placed->placement.layout, other->placement.layout) < VC_LAYOUT_STEPPED;
  if (is_dense)
    placed->physical.data = placed->by_lane.data = other->physical.data;
  vc_array packed;
  vc_array_init(&packed, lanes->first.data, lanes->first.dtype, vc_array_shape(&placed->by_lane));
  vc_array_copy(&packed, &placed->by_lane);
}

static bool is_pristine(const vc_placed *placed) {
  return memcmp(placed->buffer, placed->pristine, placed->bytes) == 0;
}

vc_damage vc_restore(vc_placed *placed) {
  if (is_pristine(placed))
    return VC_UNTOUCHED;
  vc_array original = placed->physical;
  original.data = (char *)placed->pristine + ((char *)original.data - placed->buffer);
  vc_array_copy(&placed->physical, &original);
  if (is_pristine(placed))
    return VC_ELEMENTS_CHANGED;
  memcpy(placed->buffer, placed->pristine, placed->bytes);
  return VC_SURROUNDINGS_CHANGED;
}
