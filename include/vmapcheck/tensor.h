/* Making tensors and looking at them. Under vmap, rank and shape are those of one lane. */
#ifndef VMAPCHECK_TENSOR_H
#define VMAPCHECK_TENSOR_H

#include "array.h"
#include "context.h"

/* A row-major tensor whose values are unspecified. */
VC_API vc_tensor *vc_empty(vc_ctx *c, vc_dtype dtype, vc_ints shape);
/* A copy of row-major `values`, which are of type `dtype`. */
VC_API vc_tensor *vc_from_values(vc_ctx *c, vc_dtype dtype, vc_ints shape, const void *values);
/* A tensor over the caller's memory, which must outlast the tensor and its views. */
VC_API vc_tensor *vc_borrow(vc_ctx *c, const vc_array *array);
/* A rank-0 tensor. */
VC_API vc_tensor *vc_constant(vc_ctx *c, vc_dtype dtype, vc_scalar value);

/* NumPy's .npy files: versions 1 to 3, either byte order, C or Fortran order. */
VC_API vc_tensor *vc_load_npy(vc_ctx *c, const char *path);
/* An existing file is replaced only by a complete one. */
VC_API void vc_save_npy(vc_ctx *c, const char *path, vc_tensor *tensor);

/* These take poison and NULL too, and treat them as rank 0. */
VC_API vc_dtype vc_dtype_of(const vc_tensor *tensor);
VC_API int vc_rank(const vc_tensor *tensor);
VC_API vc_ints vc_shape(const vc_tensor *tensor);
/* A negative axis counts from the end. An axis that the tensor lacks has extent 1. */
VC_API int64_t vc_extent(const vc_tensor *tensor, int64_t axis);
VC_API int64_t vc_count(const vc_tensor *tensor);

/* The tensor's memory, to read or write. A batched tensor has none of its own: for that, and for
 * poison, this records an error and returns an array of no elements. */
VC_API const vc_array *vc_array_of(vc_ctx *c, vc_tensor *tensor);
/* The value of a tensor of one element. */
VC_API double vc_item(vc_ctx *c, vc_tensor *tensor);

/* Whether a write to one could show in the other: they view the same buffer. */
VC_API bool vc_shares_storage(const vc_tensor *a, const vc_tensor *b);

/* The dtype that holds both. It follows PyTorch, except that rank plays no part. */
VC_API vc_dtype vc_promote(vc_dtype a, vc_dtype b);
/* A scalar raises the dtype only to reach its own category: bool, then i64, then f32. */
VC_API vc_dtype vc_promote_scalar(vc_dtype dtype, vc_scalar scalar);
/* The shape that both broadcast to, in scratch memory. If there is none, that is an error. */
VC_API vc_ints vc_broadcast_shapes(vc_ctx *c, vc_ints a, vc_ints b);

#endif
