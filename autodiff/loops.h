/* The derivative of an op in loops over lanes is the vmap of its derivative. */
#ifndef VC_AUTODIFF_LOOPS_H
#define VC_AUTODIFF_LOOPS_H

#include <vmapcheck/vmap.h>

#include "dispatch/looped.h"

/* Where a tensor has the loops' axes: as the operand of that number has them, or in front. */
enum { VC_IN_FRONT = -1 };

typedef struct {
  vc_function lane;
  const int *in_like;
  const int *out_like; /* an output is summed over the loops in which its operand is unbatched */
} vc_lane_function;

/* An input may be NULL. */
void vc_vmap_loops(vc_ctx *c, vc_loops loops, vc_lane_function function, vc_tensor *const *in,
                   vc_tensor **out);

#endif
