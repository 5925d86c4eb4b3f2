/* The shape of a batch and that of its lanes. A position may be VC_UNBATCHED throughout. */
#ifndef VC_VMAP_BATCH_AXIS_H
#define VC_VMAP_BATCH_AXIS_H

#include <vmapcheck/vmap.h>

/* One of the in-dims or out-dims in vc_vmap_options. */
static inline int vc_dim_at(const int *dims, int index) { return dims ? dims[index] : 0; }

/* `dim` counted from 0, in a batch of `rank` axes. One that is out of range stays so. */
static inline int vc_position_of(int dim, int rank) {
  return dim < 0 && dim != VC_UNBATCHED && dim >= -rank ? dim + rank : dim;
}

static inline vc_ints vc_with_batch_axis(vc_ctx *c, vc_ints lane, int position, int64_t size) {
  return position == VC_UNBATCHED ? lane : vc_ints_insert(c, lane, position, size);
}

static inline vc_ints vc_without_batch_axis(vc_ctx *c, vc_ints batch, int position) {
  return position == VC_UNBATCHED ? batch : vc_ints_remove(c, batch, position);
}

/* Whether `batch` has the shape that vc_with_batch_axis would give. It takes no memory. */
static inline bool vc_is_batch_of(const vc_array *batch, vc_ints lane, int position, int64_t size) {
  if (batch->rank != lane.count + (position != VC_UNBATCHED))
    return false;
  for (int axis = 0, lane_axis = 0; axis < batch->rank; axis++)
    if (batch->shape[axis] != (axis == position ? size : lane.items[lane_axis++]))
      return false;
  return true;
}

#endif
