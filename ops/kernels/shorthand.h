/* Short names for the types and functions of simd.h, at whatever VC_TYPE is where they are used. */
#ifndef VC_OPS_KERNELS_SHORTHAND_H
#define VC_OPS_KERNELS_SHORTHAND_H

#include "ops/kernels/simd.h"

#define ELEMENT VC_TYPED(vc_element)
#define VECTOR VC_TYPED(vc_vector)
#define MASK VC_TYPED(vc_mask)
#define WIDTH ((int64_t)VC_TYPED(vc_width))

#define LOAD VC_TYPED(vc_load)
#define STORE VC_TYPED(vc_store)
#define LOAD_FIRST VC_TYPED(vc_load_first)
#define STORE_FIRST VC_TYPED(vc_store_first)
#define LOAD_WHERE VC_TYPED(vc_load_where)
#define STORE_WHERE VC_TYPED(vc_store_where)
#define SPLAT VC_TYPED(vc_splat)
#define BLEND VC_TYPED(vc_blend)
#define FMA VC_TYPED(vc_fma)

/* The address of an element of some vc_matrices. */
#define AT(matrices, matrix, row, column)                                                          \
  ((ELEMENT *)(matrices).data + vc_matrix_offset(matrices, matrix, row, column))

#endif
