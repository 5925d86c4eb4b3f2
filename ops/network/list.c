#include "ops/library.h"
#include "ops/network/network.h"

const vc_op *const vc_network_ops[] = {
    &vc_mse_loss_op,
    &vc_nll_loss_op,
    &vc_cross_entropy_op,
    &vc_scaled_dot_product_attention_op,
    NULL,
};
