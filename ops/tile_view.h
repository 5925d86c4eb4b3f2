/* Where the elements of a tile lie, and moving them elsewhere. */
#ifndef VC_OPS_TILE_VIEW_H
#define VC_OPS_TILE_VIEW_H

#include "ops/kernels/copy.h"
#include "ops/tiling.h"

typedef struct {
  char *data;
  vc_dtype dtype;
  int64_t steps[VC_MAX_RANK]; /* in bytes */
} vc_tile_view;

static inline void vc_view_packed(vc_tile_view *view, char *data, vc_dtype dtype,
                                  const vc_tile *tile) {
  view->data = data;
  view->dtype = dtype;
  view->steps[0] = vc_dtype_table[dtype].size;
  for (int axis = 1; axis < tile->rank; axis++)
    view->steps[axis] = view->steps[axis - 1] * tile->extents[axis - 1];
}

bool vc_tile_is_packed(const vc_tile_view *view, const vc_tile *tile);

/* To change the dtype it may use `spare`: two buffers, each with room for the tile. */
void vc_copy_tile(const vc_copy_kernels *kernels, const vc_tile *tile, const vc_tile_view *to,
                  const vc_tile_view *from, char *const *spare);

#endif
