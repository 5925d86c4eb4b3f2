#ifndef VC_OPS_NETWORK_NETWORK_H
#define VC_OPS_NETWORK_NETWORK_H

#include <vmapcheck/vmapcheck.h>

extern const vc_op vc_mse_loss_op, vc_nll_loss_op, vc_cross_entropy_op,
    vc_scaled_dot_product_attention_op;

#endif
