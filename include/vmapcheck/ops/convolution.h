/* Convolution and pooling. */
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

/* vc_conv2d without the height. */
VC_API vc_tensor *vc_conv1d(vc_ctx *c, vc_tensor *input, vc_tensor *weight, vc_tensor *bias,
                            int64_t stride, int64_t padding, int64_t dilation, int64_t groups);

/* Images and lists are as for vc_conv2d, and an empty `stride` means `kernel_size`. `padding` is at
 * most half of that. With `ceil_mode`, a last window may reach beyond the padding. */
VC_API vc_tensor *vc_max_pool2d(vc_ctx *c, vc_tensor *self, vc_ints kernel_size, vc_ints stride,
                                vc_ints padding, vc_ints dilation, bool ceil_mode);
/* `divisor_override` is an integer or vc_none(). */
VC_API vc_tensor *vc_avg_pool2d(vc_ctx *c, vc_tensor *self, vc_ints kernel_size, vc_ints stride,
                                vc_ints padding, bool ceil_mode, bool count_include_pad,
                                vc_value divisor_override);

#endif
