/* Copying a tile between any two layouts and dtypes, with vectors even where its rows are short. */
#ifndef VC_OPS_TILE_COPY_H
#define VC_OPS_TILE_COPY_H

#include "ops/kernels/copy.h"
#include "ops/tile_view.h"

/* To change the dtype it may use `spare`: two buffers, each with room for the tile. */
void vc_copy_tile(const vc_copy_kernels *kernels, const vc_tile *tile, const vc_tile_view *to,
                  const vc_tile_view *from, char *const *spare);

#endif
