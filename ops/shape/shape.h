/* The descriptors of the shape family. */
#ifndef VC_OPS_SHAPE_SHAPE_H
#define VC_OPS_SHAPE_SHAPE_H

#include <vmapcheck/vmapcheck.h>

extern const vc_op vc_permute_op, vc_transpose_op, vc_movedim_op;
extern const vc_op vc_squeeze_op, vc_unsqueeze_op, vc_expand_op;
extern const vc_op vc_select_op, vc_slice_op, vc_diagonal_op, vc_split_op;
extern const vc_op vc_reshape_op, vc_flip_op, vc_cat_op, vc_stack_op;
extern const vc_op vc_select_scatter_op, vc_slice_scatter_op, vc_diagonal_scatter_op;
extern const vc_op vc_tril_op, vc_triu_op, vc_diag_embed_op, vc_detach_op;
extern const vc_op vc_full_op, vc_arange_op, vc_eye_op, vc_zeros_like_op;
extern const vc_op vc_unfold_op, vc_pad_op, vc_roll_op, vc_repeat_op, vc_block_diag_op;

/* For infer: the dtype that holds every tensor of the list, which must not be empty. */
vc_dtype vc_joined_dtype(vc_ctx *c, vc_tensors tensors);

/* Transposes of ops whose one tensor comes first: of one that is its own, and of one that keeps the
 * elements in their order. */
vc_transpose_fn vc_transpose_symmetric, vc_transpose_by_reshape;

/* The transpose of a view of some elements: the op `overwrite` puts the cotangent among zeros. */
void vc_transpose_view(vc_ctx *c, const vc_call *call, const vc_op *overwrite,
                       vc_tensor *cotangent);

#endif
