/* Convolution. */
#ifndef VMAPCHECK_OPS_CONVOLUTION_H
#define VMAPCHECK_OPS_CONVOLUTION_H

#include "../tensor.h"

/* `input` is [images, channels, height, width], or a single image without the first axis. `weight`
 * is [filters, channels / groups, height, width], and `bias` is [filters] or NULL. Each list gives
 * the vertical value and then the horizontal, or one for both. */
VC_API vc_tensor *vc_conv2d(vc_ctx *c, vc_tensor *input, vc_tensor *weight, vc_tensor *bias,
                            vc_ints stride, vc_ints padding, vc_ints dilation, int64_t groups);
/* The transpose of vc_conv2d with the same `weight`, which here reads as [channels, filters /
 * groups, height, width]. `output_padding` adds rows at the bottom and columns on the right; it
 * must be less than the stride or the dilation. */
VC_API vc_tensor *vc_conv_transpose2d(vc_ctx *c, vc_tensor *input, vc_tensor *weight,
                                      vc_tensor *bias, vc_ints stride, vc_ints padding,
                                      vc_ints output_padding, int64_t groups, vc_ints dilation);

#endif
