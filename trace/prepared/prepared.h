/* What a vc_prepared is. */
#ifndef VC_TRACE_PREPARED_PREPARED_H
#define VC_TRACE_PREPARED_PREPARED_H

#include <vmapcheck/prepared.h>

#include "trace/prepared/tiles.h"

struct vc_prepared {
  vc_program *lane;        /* the function */
  vc_vmap_options options; /* its lists are in `dims`, and count from 0 */
  int64_t size;
  int64_t tile_size;
  /* Of the program for a tile. Without a program, each run is an ordinary vmap of `lane`. */
  vc_schedule schedule;
  vc_children children;
  int dims[];
};

#endif
