#include "ops/library.h"
#include "ops/normalization/normalization.h"

const vc_op *const vc_normalization_ops[] = {
    &vc_softmax_op,    &vc_log_softmax_op, &vc_layer_norm_op,
    &vc_group_norm_op, &vc_batch_norm_op,  NULL,
};
