/* conv1d, as conv2d of images that are one row high. */
#include "ops/convolution/convolution.h"

static int64_t only_item(vc_ctx *c, const vc_call *call, int index) {
  vc_ints list = vc_ints_arg(call, index);
  if (list.count == 1)
    return list.items[0];
  vc_fail(c, VC_ERROR_ARGUMENT, "%s must have 1 item", vc_arg_name(call, index));
  return 0;
}

static void conv1d_decompose(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  if (!vc_require_rank(call, VC_CONV_INPUT, 2, 3) || !vc_require_rank(call, VC_CONV_WEIGHT, 3, 3))
    return;
  int64_t stride = only_item(c, call, VC_CONV_STRIDE);
  int64_t padding = only_item(c, call, VC_CONV_PADDING);
  int64_t dilation = only_item(c, call, VC_CONV_DILATION);
  vc_tensor *input = vc_unsqueeze(c, vc_tensor_arg(call, VC_CONV_INPUT), -2);
  vc_tensor *weight = vc_unsqueeze(c, vc_tensor_arg(call, VC_CONV_WEIGHT), -2);
  vc_tensor *rows =
      vc_conv2d(c, input, weight, vc_tensor_arg(call, VC_CONV_BIAS), VC_INTS(1, stride),
                VC_INTS(0, padding), VC_INTS(1, dilation), vc_int_arg(call, VC_CONV_GROUPS));
  out[0] = vc_squeeze(c, rows, -2);
}

const vc_op vc_conv1d_op = {
    .schema = "vc::conv1d(Tensor input, Tensor weight, Tensor? bias=None, int[1] stride=[1], "
              "int[1] padding=[0], int[1] dilation=[1], int groups=1) -> Tensor",
    .decompose = conv1d_decompose,
    .samples = VC_SAMPLES("[2, 3, 5], [4, 3, 2], padding=[1]",
                          "[4, 7], [6, 2, 3], [6], stride=[2], dilation=[2], groups=2",
                          "f32: [0, 2, 3], [1, 2, 2]", "f32: [3, 4], [2, 2, 3] -> channel_mismatch",
                          "f32: [4], [2, 1, 3] -> rank_too_low"),
};

vc_tensor *vc_conv1d(vc_ctx *c, vc_tensor *input, vc_tensor *weight, vc_tensor *bias,
                     int64_t stride, int64_t padding, int64_t dilation, int64_t groups) {
  return vc_apply(c, &vc_conv1d_op,
                  VC_ARGS(vc_operand(input), vc_operand(weight), vc_operand(bias),
                          vc_int_list(VC_INTS(stride)), vc_int_list(VC_INTS(padding)),
                          vc_int_list(VC_INTS(dilation)), vc_int(groups)));
}
