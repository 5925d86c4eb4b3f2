#include "ops/tiling.h"

#include <string.h>

#include "base/common.h"
#include "ops/isa.h"

/* In elements. */
enum {
  TILE_VOLUME = 2048, /* a buffer for each operand fits in the first cache */
  LONG_TILE_VOLUME = 32768,
  LONG_FLAT_VOLUME = 8192, /* its planes are interleaved, so it still has to stay in that cache */
  SHORT_ROW = 64,
  SMALL_PLANE = 128,
  /* Where an operand is transposed, one side of a tile is all that is read from each of its rows,
   * and the other side all that is read from each row of the rest. */
  CROSSED_ROWS = 32, /* or half as many of 8-byte elements */
  CROSSED_COLUMNS = 256,
};

/* With this many, one more or less makes little difference to a thread's share. */
enum { TILES_FOR_THREAD = 16 };

/* The outer axis along which an input's elements are adjacent, if they are not along a row; or 0.
 */
static int find_crossing_axis(const vc_walk *walk, const int64_t *sizes) {
  for (int k = 1; k < walk->operand_count; k++) {
    if (walk->steps[0][k] == 0 || walk->steps[0][k] == sizes[k])
      continue;
    for (int axis = 1; axis < walk->rank; axis++)
      if (walk->steps[axis][k] == sizes[k])
        return axis;
  }
  return 0;
}

static void add_second_axis(vc_walk *walk) {
  walk->rank = 2;
  walk->shape[1] = 1;
  for (int k = 0; k < walk->operand_count; k++)
    walk->steps[1][k] = 0;
}

/* A short row costs a formula's loop little unless it ends in part of a vector. */
static bool is_flat(const vc_walk *walk, int64_t size) {
  int64_t plane = walk->shape[0] * walk->shape[1];
  if (walk->count <= SMALL_PLANE)
    return false;
  if (walk->shape[0] >= SHORT_ROW)
    return plane < SMALL_PLANE;
  return walk->shape[0] * size % VC_WIDEST_VECTOR != 0 || plane < TILE_VOLUME / 2;
}

/* Gives the tile as much of `axis` as keeps its volume within `limit`. */
static void extend_tile(vc_tiling *tiling, const vc_walk *walk, int axis, int64_t limit) {
  int64_t extent = walk->shape[axis];
  bool fits = tiling->volume * extent <= limit; /* spares a tiny call the divisions */
  tiling->extents[axis] = fits ? extent : limit / tiling->volume;
  tiling->counts[axis] = fits ? 1 : vc_divide_up(extent, tiling->extents[axis]);
  tiling->volume *= tiling->extents[axis];
  tiling->count *= tiling->counts[axis];
}

void vc_plan_tiles(vc_tiling *tiling, vc_walk *walk, const int64_t *sizes) {
  int crossing = find_crossing_axis(walk, sizes);
  if (crossing > 1)
    vc_walk_exchange_axes(walk, 1, crossing);
  if (walk->rank == 1)
    add_second_axis(walk);
  tiling->flat = is_flat(walk, sizes[0]);
  tiling->rank = 2;
  tiling->volume = tiling->count = 1;
  tiling->crossed = crossing != 0;
  if (tiling->crossed && !tiling->flat && walk->shape[0] > CROSSED_COLUMNS / 2) {
    bool stays_whole = walk->shape[0] > CROSSED_COLUMNS && walk->shape[0] <= VC_LONGEST_UNCUT_ROW;
    int64_t rows = sizes[0] == sizeof(double) || stays_whole ? CROSSED_ROWS / 2 : CROSSED_ROWS;
    extend_tile(tiling, walk, 1, rows);
    extend_tile(tiling, walk, 0, rows * (stays_whole ? VC_LONGEST_UNCUT_ROW : CROSSED_COLUMNS));
  } else {
    extend_tile(tiling, walk, 0, TILE_VOLUME);
    extend_tile(tiling, walk, 1, TILE_VOLUME);
  }
  while (tiling->flat && tiling->rank < walk->rank && tiling->volume <= TILE_VOLUME / 2)
    extend_tile(tiling, walk, tiling->rank++, TILE_VOLUME);
  for (int axis = tiling->rank; axis < walk->rank; axis++) {
    tiling->extents[axis] = 1;
    tiling->counts[axis] = walk->shape[axis];
    tiling->count *= walk->shape[axis];
  }
}

void vc_lengthen_tiles(vc_tiling *tiling, int threads) {
  int64_t fewest = threads > 1 ? (int64_t)threads * TILES_FOR_THREAD : 1;
  int64_t limit = tiling->flat || tiling->crossed ? LONG_FLAT_VOLUME : LONG_TILE_VOLUME;
  for (int axis = 0; axis < tiling->rank; axis++) {
    while (tiling->counts[axis] > 1 && tiling->count >= 2 * fewest && 2 * tiling->volume <= limit) {
      int64_t count = vc_divide_up(tiling->counts[axis], 2);
      tiling->count = tiling->count / tiling->counts[axis] * count;
      tiling->counts[axis] = count;
      tiling->extents[axis] *= 2;
      tiling->volume *= 2;
    }
  }
}

void vc_as_one_tile(vc_tile *tile, vc_walk *walk) {
  if (walk->rank == 1)
    add_second_axis(walk);
  tile->rank = walk->rank;
  tile->volume = walk->count;
  memcpy(tile->extents, walk->shape, sizeof tile->extents);
  memcpy(tile->data, walk->data, sizeof tile->data);
}

/* `corner` is the index of the tile's first element. */
static void locate_tile(vc_tile *tile, const vc_walk *walk, const vc_tiling *tiling,
                        const int64_t *corner) {
  tile->rank = tiling->rank;
  tile->volume = 1;
  for (int axis = 0; axis < tiling->rank; axis++) {
    tile->extents[axis] = vc_smaller(tiling->extents[axis], walk->shape[axis] - corner[axis]);
    tile->volume *= tile->extents[axis];
  }
  for (int k = 0; k < walk->operand_count; k++) {
    int64_t offset = 0;
    for (int axis = 0; axis < walk->rank; axis++)
      offset += corner[axis] * walk->steps[axis][k];
    tile->data[k] = walk->data[k] + offset;
  }
}

void vc_walk_tiles(const vc_walk *walk, const vc_tiling *tiling, int64_t begin, int64_t end,
                   vc_tile_fn *visit, void *user) {
  int64_t corner[VC_MAX_RANK] = {0};
  for (int64_t axis = 0, rest = begin; rest > 0; rest /= tiling->counts[axis++])
    corner[axis] = rest % tiling->counts[axis] * tiling->extents[axis];
  for (int64_t i = begin; i < end; i++) {
    vc_tile tile;
    locate_tile(&tile, walk, tiling, corner);
    visit(&tile, user);
    for (int axis = 0; axis < walk->rank; corner[axis++] = 0) {
      corner[axis] += tiling->extents[axis];
      if (corner[axis] < walk->shape[axis])
        break;
    }
  }
}
