/* Ops that read or write through tensors of indices.
 *
 * Indices are i64 or i32. One that is negative, or not below the extent, is a VC_ERROR_DATA. */
#ifndef VMAPCHECK_OPS_INDEXING_H
#define VMAPCHECK_OPS_INDEXING_H

#include "../tensor.h"

VC_API vc_tensor *vc_gather(vc_ctx *c, vc_tensor *self, int64_t dim, vc_tensor *index);
VC_API vc_tensor *vc_index_select(vc_ctx *c, vc_tensor *self, int64_t dim, vc_tensor *index);
VC_API vc_tensor *vc_scatter_add(vc_ctx *c, vc_tensor *self, int64_t dim, vc_tensor *index,
                                 vc_tensor *source);
/* Adds alpha times slice i of `source` to slice index[i] of a copy of `self`. */
VC_API vc_tensor *vc_index_add(vc_ctx *c, vc_tensor *self, int64_t dim, vc_tensor *index,
                               vc_tensor *source, vc_scalar alpha);
/* The rows of `weight` that `indices` name. Row `padding_idx` gets no gradient; a negative one
 * names no row. */
VC_API vc_tensor *vc_embedding(vc_ctx *c, vc_tensor *weight, vc_tensor *indices,
                               int64_t padding_idx);
/* For each i64 of `self`, a new last axis of i64 zeros with a one at that index. */
VC_API vc_tensor *vc_one_hot(vc_ctx *c, vc_tensor *self, int64_t num_classes);
/* Its shape depends on the values, so it cannot be batched. */
VC_API vc_tensor *vc_nonzero(vc_ctx *c, vc_tensor *self);

#endif
