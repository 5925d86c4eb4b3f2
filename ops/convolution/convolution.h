/* The parts of convolution and pooling. */
#ifndef VC_OPS_CONVOLUTION_CONVOLUTION_H
#define VC_OPS_CONVOLUTION_CONVOLUTION_H

#include <vmapcheck/vmapcheck.h>

#include "ops/kernels/convolution.h"

enum {
  VC_CONV_INPUT,
  VC_CONV_WEIGHT,
  VC_CONV_BIAS,
  VC_CONV_STRIDE,
  VC_CONV_PADDING,
  VC_CONV_DILATION,
  VC_CONV_GROUPS,
  /* conv_transpose2d has its dilation last. */
  VC_CONV_OUTPUT_PADDING = VC_CONV_DILATION,
  VC_CONV_TRANSPOSED_DILATION = VC_CONV_GROUPS + 1,
};

extern const vc_op vc_conv2d_op, vc_conv_transpose2d_op, vc_conv1d_op, vc_max_pool2d_op,
    vc_avg_pool2d_op;

/* Requires a list of one or two items, from `least` up to a limit that keeps every index into the
 * padded image from overflowing. */
bool vc_require_pair(vc_ctx *c, const vc_call *call, int index, int64_t least);
/* The item of such a list for the axis -2 or -1. */
int64_t vc_attribute_along(const vc_call *call, int index, int axis);
/* Sets `outputs`, if there is room for any. The last may reach `overhang` beyond the padding. */
void vc_count_outputs(vc_window *window, int64_t overhang);

static inline bool vc_is_conv_transpose(const vc_call *call) {
  return vc_arg_count(call) > VC_CONV_TRANSPOSED_DILATION;
}

static inline int vc_dilation_index(const vc_call *call) {
  return vc_is_conv_transpose(call) ? VC_CONV_TRANSPOSED_DILATION : VC_CONV_DILATION;
}

/* `axis` is -2 for the vertical and -1 for the horizontal. The window has no outputs if the
 * arguments leave no room for any. */
vc_window vc_window_along(const vc_call *call, int axis);

/* The same op with the same geometry, on other tensors. */
vc_tensor *vc_convolve_alike(vc_ctx *c, const vc_call *call, vc_tensor *input, vc_tensor *weight,
                             vc_tensor *bias, int64_t groups);

vc_rule_fn vc_convolution_rule;
vc_jvp_fn vc_convolution_jvp;
vc_transpose_fn vc_convolution_transpose;

/* These fill the result, which is not empty. */
void vc_convolve(vc_ctx *c, const vc_convolution *convolution);
void vc_convolve_plainly(const vc_convolution *job);
void vc_convolve_transposed(vc_ctx *c, const vc_convolution *convolution);
void vc_convolve_transposed_plainly(const vc_convolution *job);

#endif
