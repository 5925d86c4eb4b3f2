/* Where the elements of a tile lie, and visiting them a plane at a time. */
#ifndef VC_OPS_TILE_VIEW_H
#define VC_OPS_TILE_VIEW_H

#include "base/dtype.h"
#include "ops/kernels/plane.h"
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

/* Of the walk's operand `k`. */
static inline void vc_view_operand(vc_tile_view *view, const vc_walk *walk, int k, vc_dtype dtype,
                                   const vc_tile *tile) {
  view->data = tile->data[k];
  view->dtype = dtype;
  for (int axis = 0; axis < tile->rank; axis++)
    view->steps[axis] = walk->steps[axis][k];
}

bool vc_tile_is_packed(const vc_tile_view *view, const vc_tile *tile);

/* Of those after the first. */
int vc_longest_outer_axis(const vc_tile *tile);

/* The columns run along the tile's first axis, and the rows along `row_axis`. Elements that differ
 * along only one axis are visited in rising order. */
void vc_visit_planes(const vc_tile *tile, int row_axis, const vc_tile_view *views, int count,
                     vc_planes_fn *visit, void *user);

/* Visits the tiles from `begin` up to `end`, by planes with as many rows as they can have. */
void vc_walk_planes(const vc_walk *walk, const vc_tiling *tiling, int64_t begin, int64_t end,
                    vc_planes_fn *visit, void *user);

#endif
