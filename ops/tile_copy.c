#include "ops/tile_copy.h"

#include <stdlib.h>

#include "base/common.h"

enum { TO, FROM, SIDES };

enum {
  LEAST_BLOCKED_TILE = 128, /* the elements that repay working out a block */
  LEAST_BLOCK = 3,          /* and those that repay its permutation */
};

/* A box at a tile's corner: all of the axes before `cut`, and `taken` indices of that one. */
typedef struct {
  int cut;
  int64_t taken;
  int64_t volume;
} block_shape;

static block_shape largest_block(const vc_tile *tile, const vc_tile_view *views, int64_t bytes) {
  int64_t size = vc_dtype_table[views[TO].dtype].size;
  int64_t room[SIDES] = {bytes - size, 2 * bytes - size};
  for (block_shape shape = {.volume = 1};; shape.cut++) {
    shape.taken = tile->extents[shape.cut];
    for (int side = 0; side < SIDES; side++) {
      int64_t step = llabs(views[side].steps[shape.cut]);
      if ((shape.taken - 1) * step > room[side])
        shape.taken = (int32_t)room[side] / step + 1;
    }
    shape.volume *= shape.taken;
    if (shape.taken < tile->extents[shape.cut] || shape.cut + 1 == tile->rank)
      return shape;
    for (int side = 0; side < SIDES; side++)
      room[side] -= (shape.taken - 1) * llabs(views[side].steps[shape.cut]);
  }
}

/* Lists where each word of a block lies, from the lowest, to which it moves the view. */
static int list_words(const vc_tile *tile, block_shape shape, vc_tile_view *view, int32_t *words) {
  int count = (int)vc_dtype_table[view->dtype].size / VC_WORD;
  int32_t lowest = 0;
  for (int i = 0; i < count; i++)
    words[i] = i;
  for (int axis = 0; axis <= shape.cut; axis++) {
    int extent = (int)(axis == shape.cut ? shape.taken : tile->extents[axis]);
    int32_t step = extent > 1 ? (int32_t)view->steps[axis] / VC_WORD : 0;
    for (int i = count; i < count * extent; i++)
      words[i] = words[i - count] + step;
    count *= extent;
    lowest += step < 0 ? step * (extent - 1) : 0;
  }
  for (int i = 0; i < count; i++)
    words[i] -= lowest;
  view->data += (int64_t)lowest * VC_WORD;
  return count;
}

/* Moves `count` blocks along the cut axis, from its index `first`. */
static void move_blocks(const vc_copy_kernels *kernels, const vc_tile *tile,
                        const vc_tile_view *views, block_shape shape, int64_t first,
                        int64_t count) {
  vc_tile_view starts[SIDES] = {views[TO], views[FROM]};
  int32_t words[SIDES][VC_WIDEST_VECTOR / VC_WORD] = {0};
  int word_count = 0;
  for (int side = 0; side < SIDES; side++) {
    word_count = list_words(tile, shape, &starts[side], words[side]);
    starts[side].data += first * starts[side].steps[shape.cut];
    starts[side].steps[shape.cut] *= shape.taken;
  }
  vc_block block = {0};
  for (int i = 0; i < word_count; i++) {
    block.written |= 1U << words[TO][i];
    block.read |= 1U << words[FROM][i];
    block.sources[words[TO][i]] = words[FROM][i];
  }
  vc_tile blocks = *tile;
  for (int axis = 0; axis <= shape.cut; axis++)
    blocks.extents[axis] = axis == shape.cut ? count : 1;
  vc_visit_planes(&blocks, vc_longest_outer_axis(&blocks), starts, SIDES, kernels->move_blocks,
                  &block);
}

/* Returns whether blocks are the better way. Adjacent rows already take a vector each. */
static bool move_by_blocks(const vc_copy_kernels *kernels, const vc_tile *tile,
                           const vc_tile_view *views) {
  int64_t size = vc_dtype_table[views[TO].dtype].size;
  bool has_plain_rows =
      views[TO].steps[0] == size && (views[FROM].steps[0] == size || views[FROM].steps[0] == 0);
  if (tile->volume < LEAST_BLOCKED_TILE || size < VC_WORD || kernels->block_bytes == 0 ||
      (has_plain_rows && 2 * tile->extents[0] * size > kernels->block_bytes))
    return false;
  block_shape shape = largest_block(tile, views, kernels->block_bytes);
  if (shape.volume < LEAST_BLOCK)
    return false;
  int64_t whole = tile->extents[shape.cut] / shape.taken;
  int64_t done = whole * shape.taken;
  move_blocks(kernels, tile, views, shape, 0, whole);
  shape.taken = tile->extents[shape.cut] - done;
  if (shape.taken > 0)
    move_blocks(kernels, tile, views, shape, done, 1);
  return true;
}

/* One side's elements are adjacent along the first axis and the other's along this one, and the two
 * make a plane that is worth transposing; or 0. */
static int crossing_axis(const vc_tile *tile, const vc_tile_view *views) {
  int64_t size = vc_dtype_table[views[TO].dtype].size;
  const vc_tile_view *other = &views[views[TO].steps[0] == size ? FROM : TO];
  if (other->steps[0] == size || other->steps[0] == 0 ||
      (other == &views[TO] && views[FROM].steps[0] != size))
    return 0;
  for (int axis = 1; axis < tile->rank; axis++)
    if (other->steps[axis] == size && tile->extents[axis] > 1 &&
        vc_larger(tile->extents[0], tile->extents[axis]) * size >= VC_WIDEST_VECTOR)
      return axis;
  return 0;
}

static void move_tile(const vc_copy_kernels *kernels, const vc_tile *tile, const vc_tile_view *to,
                      const vc_tile_view *from) {
  const vc_tile_view views[SIDES] = {*to, *from};
  int crossing = crossing_axis(tile, views);
  if (crossing || !move_by_blocks(kernels, tile, views))
    vc_visit_planes(tile, crossing ? crossing : vc_longest_outer_axis(tile), views, SIDES,
                    kernels->move[to->dtype], NULL);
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
