/* Loops that change the layout of elements, or their dtype. */
#ifndef VC_OPS_KERNELS_COPY_H
#define VC_OPS_KERNELS_COPY_H

#include "base/dtype.h"
#include "ops/isa.h"
#include "ops/kernels/plane.h"

/* From planes[1] to planes[0], whatever their steps. */
typedef void vc_move_fn(const vc_plane *planes, int64_t columns, int64_t rows);
/* Converts adjacent elements, as vc_store_int and vc_store_real would. */
typedef void vc_convert_fn(void *to, const void *from, vc_dtype from_dtype, int64_t count);

/* Source and destination must not overlap. */
typedef struct {
  vc_move_fn *move[VC_RUNTIME_DTYPE_COUNT];
  vc_convert_fn *convert_to[VC_RUNTIME_DTYPE_COUNT];
} vc_copy_kernels;

VC_DECLARE_KERNELS(vc_copy_kernels, vc_copy);

#endif
