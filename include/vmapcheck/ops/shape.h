/* Views, joining and creation. */
#ifndef VMAPCHECK_OPS_SHAPE_H
#define VMAPCHECK_OPS_SHAPE_H

#include "../tensor.h"

/* Views of `self`. */
VC_API vc_tensor *vc_permute(vc_ctx *c, vc_tensor *self, vc_ints dims);
VC_API vc_tensor *vc_transpose(vc_ctx *c, vc_tensor *self, int64_t dim0, int64_t dim1);
VC_API vc_tensor *vc_movedim(vc_ctx *c, vc_tensor *self, int64_t source, int64_t destination);
VC_API vc_tensor *vc_squeeze(vc_ctx *c, vc_tensor *self, int64_t dim);
VC_API vc_tensor *vc_unsqueeze(vc_ctx *c, vc_tensor *self, int64_t dim);
/* An extent of -1 keeps the one that `self` has. */
VC_API vc_tensor *vc_expand(vc_ctx *c, vc_tensor *self, vc_ints size);
VC_API vc_tensor *vc_select(vc_ctx *c, vc_tensor *self, int64_t dim, int64_t index);
VC_API vc_tensor *vc_slice(vc_ctx *c, vc_tensor *self, int64_t dim, int64_t start, int64_t end,
                           int64_t step);
/* The diagonal becomes the last axis. A positive `offset` lies above the main one. */
VC_API vc_tensor *vc_diagonal(vc_ctx *c, vc_tensor *self, int64_t offset, int64_t dim1,
                              int64_t dim2);
/* Windows of `size` elements, one every `step`. They take the place of `dimension`, and their
 * elements make a new last axis. */
VC_API vc_tensor *vc_unfold(vc_ctx *c, vc_tensor *self, int64_t dimension, int64_t size,
                            int64_t step);
/* Pieces of `split_size` along `dim`; the last may be shorter. */
VC_API vc_tensors vc_split(vc_ctx *c, vc_tensor *self, int64_t split_size, int64_t dim);
/* Derivatives of every order take the result for a constant. */
VC_API vc_tensor *vc_detach(vc_ctx *c, vc_tensor *self);

/* A view where the strides allow one, else a copy. One extent may be -1: whatever is left. */
VC_API vc_tensor *vc_reshape(vc_ctx *c, vc_tensor *self, vc_ints shape);

/* Copies. Joining promotes the dtypes. */
VC_API vc_tensor *vc_flip(vc_ctx *c, vc_tensor *self, vc_ints dims);
VC_API vc_tensor *vc_cat(vc_ctx *c, vc_tensors tensors, int64_t dim);
VC_API vc_tensor *vc_stack(vc_ctx *c, vc_tensors tensors, int64_t dim);
/* Moves elements `shifts` places on, and around the end. With no `dims`, in row-major order. */
VC_API vc_tensor *vc_roll(vc_ctx *c, vc_tensor *self, vc_ints shifts, vc_ints dims);
/* Tiles each axis. `repeats` may be longer than the rank, which adds leading axes. */
VC_API vc_tensor *vc_repeat(vc_ctx *c, vc_tensor *self, vc_ints repeats);
/* `pad` holds the amounts before and after each axis, from the last; a negative one cuts. `mode` is
 * "constant", or with a `value` of 0 "reflect", "replicate" or "circular". Those three pad up to
 * three axes, and need one or two more in front. */
VC_API vc_tensor *vc_pad(vc_ctx *c, vc_tensor *self, vc_ints pad, const char *mode, double value);

/* Copies of `self` in which that view holds `source`, which has the view's shape and any dtype. */
VC_API vc_tensor *vc_select_scatter(vc_ctx *c, vc_tensor *self, vc_tensor *source, int64_t dim,
                                    int64_t index);
VC_API vc_tensor *vc_slice_scatter(vc_ctx *c, vc_tensor *self, vc_tensor *source, int64_t dim,
                                   int64_t start, int64_t end, int64_t step);
VC_API vc_tensor *vc_diagonal_scatter(vc_ctx *c, vc_tensor *self, vc_tensor *source, int64_t offset,
                                      int64_t dim1, int64_t dim2);

/* The matrices in the last two axes, with zeros above, or below, that diagonal. */
VC_API vc_tensor *vc_tril(vc_ctx *c, vc_tensor *self, int64_t diagonal);
VC_API vc_tensor *vc_triu(vc_ctx *c, vc_tensor *self, int64_t diagonal);
/* Square matrices of zeros, of which vc_diagonal with the same arguments gives `self`. */
VC_API vc_tensor *vc_diag_embed(vc_ctx *c, vc_tensor *self, int64_t offset, int64_t dim1,
                                int64_t dim2);
/* The tensors, of rank 2 or less, along the diagonal of a matrix of zeros. A vector is a row. */
VC_API vc_tensor *vc_block_diag(vc_ctx *c, vc_tensors tensors);

VC_API vc_tensor *vc_zeros_like(vc_ctx *c, vc_tensor *self);
/* `n` rows of `m` zeros, but for ones on the diagonal. */
VC_API vc_tensor *vc_eye(vc_ctx *c, int64_t n, int64_t m, vc_dtype dtype);
VC_API vc_tensor *vc_full(vc_ctx *c, vc_ints size, vc_scalar value, vc_dtype dtype);
/* 0, 1, ..., end - 1. */
VC_API vc_tensor *vc_arange(vc_ctx *c, int64_t end, vc_dtype dtype);

#endif
