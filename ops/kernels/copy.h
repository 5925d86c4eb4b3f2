/* Loops that change the layout of elements, or their dtype. */
#ifndef VC_OPS_KERNELS_COPY_H
#define VC_OPS_KERNELS_COPY_H

#include "base/dtype.h"
#include "ops/isa.h"
#include "ops/kernels/plane.h"

/* Converts adjacent elements, as vc_store_int and vc_store_real would. */
typedef void vc_convert_fn(void *to, const void *from, vc_dtype from_dtype, int64_t count);

enum { VC_WORD = sizeof(int32_t) };

/* A few elements that one permutation of words can move: their places lie within a vector, and
 * their sources within two. */
typedef struct {
  uint32_t written; /* a bit for each word */
  uint32_t read;
  int32_t sources[VC_WIDEST_VECTOR / VC_WORD];
} vc_block;

/* Source and destination must not overlap. */
typedef struct {
  /* From planes[1] to planes[0], whatever their steps. */
  vc_planes_fn *move[VC_RUNTIME_DTYPE_COUNT];
  vc_convert_fn *convert_to[VC_RUNTIME_DTYPE_COUNT];
  /* The same, where each element is the first word of the vc_block that is passed. */
  vc_planes_fn *move_blocks;
  int64_t block_bytes; /* of a vector, or 0 if permutations are too slow to be of use */
} vc_copy_kernels;

VC_DECLARE_KERNELS(vc_copy_kernels, vc_copy);

#endif
