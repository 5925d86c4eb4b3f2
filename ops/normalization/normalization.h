#ifndef VC_OPS_NORMALIZATION_NORMALIZATION_H
#define VC_OPS_NORMALIZATION_NORMALIZATION_H

#include <vmapcheck/vmapcheck.h>

extern const vc_op vc_softmax_op, vc_log_softmax_op, vc_layer_norm_op, vc_group_norm_op,
    vc_batch_norm_op;

#endif
