#include "ops/shape/shape.h"

const vc_op *const vc_shape_ops[] = {
    &vc_permute_op,        &vc_transpose_op,     &vc_movedim_op,
    &vc_squeeze_op,        &vc_unsqueeze_op,     &vc_expand_op,
    &vc_select_op,         &vc_slice_op,         &vc_diagonal_op,
    &vc_split_op,          &vc_detach_op,        &vc_reshape_op,
    &vc_flip_op,           &vc_cat_op,           &vc_stack_op,
    &vc_select_scatter_op, &vc_slice_scatter_op, &vc_diagonal_scatter_op,
    &vc_tril_op,           &vc_triu_op,          &vc_diag_embed_op,
    &vc_full_op,           &vc_arange_op,        NULL,
};
