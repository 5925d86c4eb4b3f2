/* Running the lanes' stage of a schedule on tile after tile of a batch. */
#ifndef VC_TRACE_PREPARED_TILES_H
#define VC_TRACE_PREPARED_TILES_H

#include "trace/prepared/schedule.h"

/* A child context for each thread, kept from run to run for its cached buffers. */
typedef struct {
  vc_ctx **contexts;
  int count;
} vc_children;

void vc_children_free(vc_children *children);

typedef struct {
  vc_children *children;
  /* Of the program for one tile, whose results have their lanes first. */
  const vc_schedule *schedule;
  int64_t size;      /* of the batch */
  int64_t tile_size; /* no more than that */
  int most_threads;  /* that may each hold a tile */
  const int *in_dims;
  vc_tensor *const *in;
  vc_tensor *const *shared; /* by variable: what that stage has left */
  vc_tensor *const *out; /* row-major tensors to fill, or NULL for a result that is not batched */
} vc_tiled_run;

void vc_run_tiles(vc_ctx *c, const vc_tiled_run *run);

#endif
