#include "ops/tile_view.h"

bool vc_tile_is_packed(const vc_tile_view *view, const vc_tile *tile) {
  int64_t step = vc_dtype_table[view->dtype].size;
  for (int axis = 0; axis < tile->rank; step *= tile->extents[axis++])
    if (tile->extents[axis] > 1 && view->steps[axis] != step)
      return false;
  return true;
}

int vc_longest_outer_axis(const vc_tile *tile) {
  int longest = 1;
  for (int axis = 2; axis < tile->rank; axis++)
    if (tile->extents[axis] > tile->extents[longest])
      longest = axis;
  return longest;
}

void vc_visit_planes(const vc_tile *tile, int row_axis, const vc_tile_view *views, int count,
                     vc_planes_fn *visit, void *user) {
  vc_plane planes[VC_WALK_OPERANDS];
  for (int k = 0; k < count; k++)
    planes[k] = (vc_plane){views[k].data, views[k].steps[0], views[k].steps[row_axis]};
  int64_t index[VC_MAX_RANK] = {0};
  for (int axis = 0; axis < tile->rank;) {
    visit(planes, tile->extents[0], tile->extents[row_axis], user);
    for (axis = 1; axis < tile->rank; axis++) {
      bool carries = axis == row_axis || index[axis] + 1 == tile->extents[axis];
      int64_t distance = carries ? -index[axis] : 1;
      index[axis] += distance;
      for (int k = 0; k < count; k++)
        planes[k].data += distance * views[k].steps[axis];
      if (!carries)
        break;
    }
  }
}

typedef struct {
  const vc_walk *walk;
  vc_planes_fn *visit;
  void *user;
} plane_visitor;

static void visit_tile(const vc_tile *tile, void *user) {
  const plane_visitor *self = user;
  vc_tile_view views[VC_WALK_OPERANDS];
  for (int k = 0; k < self->walk->operand_count; k++)
    vc_view_operand(&views[k], self->walk, k, VC_I8, tile); /* planes are of bytes */
  vc_visit_planes(tile, vc_longest_outer_axis(tile), views, self->walk->operand_count, self->visit,
                  self->user);
}

void vc_walk_planes(const vc_walk *walk, const vc_tiling *tiling, int64_t begin, int64_t end,
                    vc_planes_fn *visit, void *user) {
  vc_walk_tiles(walk, tiling, begin, end, visit_tile, &(plane_visitor){walk, visit, user});
}
