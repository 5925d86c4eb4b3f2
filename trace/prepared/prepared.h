/* This folder makes a vmap that is to be repeated fast. The function is traced and batched ahead,
 * for a tile: as many lanes as keep their intermediates in cache. A schedule fuses its pointwise
 * calls, and threads then follow that schedule on tile after tile.
 *
 * The size of a tile does not depend on the number of threads, and so neither do the results. Where
 * a schedule cannot serve, as under another transform, an ordinary vmap of the function does. */
#ifndef VC_TRACE_PREPARED_PREPARED_H
#define VC_TRACE_PREPARED_PREPARED_H

#include <vmapcheck/prepared.h>

#include "trace/prepared/schedule.h"

struct vc_prepared {
  vc_program *lane;        /* the function */
  vc_vmap_options options; /* its lists are in `dims`, and count from 0 */
  int64_t size;
  int64_t tile_size;
  int *tile_dims; /* where a tile's results have their lanes; also in `dims` */
  /* Of the program for a tile. Without a program, each run is an ordinary vmap of `lane`. */
  vc_schedule schedule;
  /* A child context for each thread, kept from run to run for its cached buffers. */
  struct {
    vc_ctx **contexts;
    int count;
  } children;
  int dims[];
};

/* tiles.c: runs the lanes' stage on tile after tile, and sets the results. `values` is what the
 * shared stage has left. */
void vc_run_tiles(vc_ctx *c, vc_prepared *prepared, vc_tensor *const *in, vc_tensor *const *values,
                  vc_tensor **out);

#endif
