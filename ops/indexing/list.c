#include "ops/indexing/indexing.h"
#include "ops/library.h"

const vc_op *const vc_indexing_ops[] = {
    &vc_gather_op,
    &vc_index_select_op,
    &vc_scatter_add_op,
    &vc_index_add_op,
    &vc_nonzero_op,
    &vc_embedding_op,
    &vc_one_hot_op,
    &vc_masked_select_op,
    &vc_scatter_op,
    &vc_scatter_value_op,
    &vc_scatter_reduce_op,
    &vc_index_fill_op,
    &vc_index_op,
    &vc_index_put_op,
    &vc_index_put_in_place_op,
    NULL,
};
