/* Cutting a walk into tiles: boxes over its innermost axes, small enough to stay in cache. */
#ifndef VC_OPS_TILING_H
#define VC_OPS_TILING_H

#include "base/walk.h"

/* No tile holds only a part of a row of this length or less. */
enum { VC_LONGEST_UNCUT_ROW = 512 };

typedef struct {
  /* Of a tile: 2, unless it is flat. Only its first and last axes may be cut short. */
  int rank;
  /* The rows are too short to loop over, so a tile is to be packed into one long row. */
  bool flat;
  bool crossed; /* an input is transposed: its elements are adjacent along the second axis */
  int64_t extents[VC_MAX_RANK]; /* of a whole tile, along every axis of the walk */
  int64_t counts[VC_MAX_RANK];  /* of tiles along each axis */
  int64_t count;
  int64_t volume; /* of a whole tile */
} vc_tiling;

typedef struct {
  int rank;
  int64_t extents[VC_MAX_RANK];
  int64_t volume;
  char *data[VC_WALK_OPERANDS];
} vc_tile;

/* `sizes` are those of the operands' elements. The walk must not be empty. It is left with at least
 * two axes, and the outer ones may have changed places. */
void vc_plan_tiles(vc_tiling *tiling, vc_walk *walk, const int64_t *sizes);

/* Joins neighbouring tiles, while enough are left to share among the threads: for
 * work that keeps none in a buffer. */
void vc_lengthen_tiles(vc_tiling *tiling, int threads);

/* For a walk that is known to be small. It is left with at least two axes. */
void vc_as_one_tile(vc_tile *tile, vc_walk *walk);

typedef void vc_tile_fn(const vc_tile *tile, void *user);

/* Visits the tiles from `begin` up to `end`. */
void vc_walk_tiles(const vc_walk *walk, const vc_tiling *tiling, int64_t begin, int64_t end,
                   vc_tile_fn *visit, void *user);

#endif
