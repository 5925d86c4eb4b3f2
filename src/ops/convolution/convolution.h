/* The parts of conv2d. */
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
};

extern const vc_op vc_conv2d_op;

vc_rule_fn vc_convolution_rule;

/* Both fill the result, which is not empty. */
void vc_convolve(vc_ctx *c, const vc_convolution *convolution);
void vc_convolve_plainly(const vc_convolution *job);

#endif
