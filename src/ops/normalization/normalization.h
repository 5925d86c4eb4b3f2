#ifndef VC_OPS_NORMALIZATION_NORMALIZATION_H
#define VC_OPS_NORMALIZATION_NORMALIZATION_H

#include <vmapcheck/vmapcheck.h>

extern const vc_op vc_softmax_op, vc_log_softmax_op, vc_layer_norm_op, vc_group_norm_op,
    vc_batch_norm_op;

/* A view of a vector that broadcasts along axis 1 of a tensor of `rank` axes. */
vc_tensor *vc_along_channels(vc_ctx *c, vc_tensor *vector, int rank);

#endif
