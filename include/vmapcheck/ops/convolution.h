/* Convolution. */
#ifndef VMAPCHECK_OPS_CONVOLUTION_H
#define VMAPCHECK_OPS_CONVOLUTION_H

#include "../tensor.h"

/* `bias` may be NULL. */
VC_API vc_tensor *vc_conv2d(vc_ctx *c, vc_tensor *input, vc_tensor *weight, vc_tensor *bias,
                            vc_ints stride, vc_ints padding, vc_ints dilation, int64_t groups);

#endif
