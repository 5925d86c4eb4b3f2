#include "ops/tile_view.h"

bool vc_tile_is_packed(const vc_tile_view *view, const vc_tile *tile) {
  int64_t step = vc_dtype_table[view->dtype].size;
  for (int axis = 0; axis < tile->rank; step *= tile->extents[axis++])
    if (tile->extents[axis] > 1 && view->steps[axis] != step)
      return false;
  return true;
}

/* A tile is moved as planes over its first axis and the longest of the others. */
static void move_tile(const vc_copy_kernels *kernels, const vc_tile *tile, const vc_tile_view *to,
                      const vc_tile_view *from) {
  int longest = 1;
  for (int axis = 2; axis < tile->rank; axis++)
    if (tile->extents[axis] > tile->extents[longest])
      longest = axis;
  vc_plane planes[] = {{to->data, to->steps[0], to->steps[longest]},
                       {from->data, from->steps[0], from->steps[longest]}};
  int64_t index[VC_MAX_RANK] = {0};
  for (int axis = 0; axis < tile->rank;) {
    kernels->move[to->dtype](planes, tile->extents[0], tile->extents[longest]);
    for (axis = 1; axis < tile->rank; axis++) {
      bool carries = axis == longest || index[axis] + 1 == tile->extents[axis];
      int64_t distance = carries ? -index[axis] : 1;
      index[axis] += distance;
      planes[0].data += distance * to->steps[axis];
      planes[1].data += distance * from->steps[axis];
      if (!carries)
        break;
    }
  }
}

void vc_copy_tile(const vc_copy_kernels *kernels, const vc_tile *tile, const vc_tile_view *to,
                  const vc_tile_view *from, char *const *spare) {
  if (to->dtype == from->dtype) {
    move_tile(kernels, tile, to, from);
    return;
  }
  vc_tile_view packed;
  const char *source = from->data;
  if (!vc_tile_is_packed(from, tile)) {
    vc_view_packed(&packed, spare[0], from->dtype, tile);
    move_tile(kernels, tile, &packed, from);
    source = packed.data;
  }
  vc_view_packed(&packed, spare[1], to->dtype, tile);
  bool is_direct = vc_tile_is_packed(to, tile);
  kernels->convert_to[to->dtype](is_direct ? to->data : packed.data, source, from->dtype,
                                 tile->volume);
  if (!is_direct)
    move_tile(kernels, tile, to, &packed);
}
