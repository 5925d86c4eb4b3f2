/* Ops that read or write through tensors of indices.
 *
 * Indices are i64 or i32. One that is out of range is a VC_ERROR_DATA. A negative one is out of
 * range too, except in vc_index, vc_index_put and vc_index_fill, where it counts from the end.
 * Where several overwrite one element, the last in row-major order wins. */
#ifndef VMAPCHECK_OPS_INDEXING_H
#define VMAPCHECK_OPS_INDEXING_H

#include "../tensor.h"

VC_API vc_tensor *vc_gather(vc_ctx *c, vc_tensor *self, int64_t dim, vc_tensor *index);
VC_API vc_tensor *vc_index_select(vc_ctx *c, vc_tensor *self, int64_t dim, vc_tensor *index);
VC_API vc_tensor *vc_scatter_add(vc_ctx *c, vc_tensor *self, int64_t dim, vc_tensor *index,
                                 vc_tensor *source);
VC_API vc_tensor *vc_scatter(vc_ctx *c, vc_tensor *self, int64_t dim, vc_tensor *index,
                             vc_tensor *source);
VC_API vc_tensor *vc_scatter_value(vc_ctx *c, vc_tensor *self, int64_t dim, vc_tensor *index,
                                   vc_scalar value);
/* `reduce` is "sum", "prod", "mean", "amax" or "amin". A mean of integers is rounded down. */
VC_API vc_tensor *vc_scatter_reduce(vc_ctx *c, vc_tensor *self, int64_t dim, vc_tensor *index,
                                    vc_tensor *source, const char *reduce, bool include_self);
/* Adds alpha times slice i of `source` to slice index[i] of a copy of `self`. */
VC_API vc_tensor *vc_index_add(vc_ctx *c, vc_tensor *self, int64_t dim, vc_tensor *index,
                               vc_tensor *source, vc_scalar alpha);
VC_API vc_tensor *vc_index_fill(vc_ctx *c, vc_tensor *self, int64_t dim, vc_tensor *index,
                                vc_scalar value);

/* NumPy's self[i, :, j], with NULL for a whole axis. The indices broadcast together. Their shape
 * takes the place of their axes if those are adjacent, and else comes first. */
VC_API vc_tensor *vc_index(vc_ctx *c, vc_tensor *self, vc_tensors indices);
/* Assigns or adds `values` to those elements: of a copy, and of `self` itself. */
VC_API vc_tensor *vc_index_put(vc_ctx *c, vc_tensor *self, vc_tensors indices, vc_tensor *values,
                               bool accumulate);
VC_API vc_tensor *vc_index_put_(vc_ctx *c, vc_tensor *self, vc_tensors indices, vc_tensor *values,
                                bool accumulate);

/* The rows of `weight` that `indices` name. Row `padding_idx` gets no gradient; a negative one
 * names no row. */
VC_API vc_tensor *vc_embedding(vc_ctx *c, vc_tensor *weight, vc_tensor *indices,
                               int64_t padding_idx);
/* For each i64 of `self`, a new last axis of i64 zeros with a one at that index. A `num_classes` of
 * -1 means one more than the highest, and cannot be batched. */
VC_API vc_tensor *vc_one_hot(vc_ctx *c, vc_tensor *self, int64_t num_classes);

/* Their shapes depend on the values, so they cannot be batched. */
VC_API vc_tensor *vc_masked_select(vc_ctx *c, vc_tensor *self, vc_tensor *mask);
VC_API vc_tensor *vc_nonzero(vc_ctx *c, vc_tensor *self);

#endif
