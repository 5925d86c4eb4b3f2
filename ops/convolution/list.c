#include "ops/convolution/convolution.h"
#include "ops/library.h"

const vc_op *const vc_convolution_ops[] = {
    &vc_conv2d_op,     &vc_conv_transpose2d_op, &vc_conv1d_op,
    &vc_max_pool2d_op, &vc_avg_pool2d_op,       NULL,
};
