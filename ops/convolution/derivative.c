/* The derivatives of convolution. For the input, conv2d and conv_transpose2d are each other's
 * transposes. For the weight, both have a conv2d in which images and channels have changed places.
 */
#include "ops/convolution/convolution.h"

void vc_convolution_jvp(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  int64_t groups = vc_int_arg(call, VC_CONV_GROUPS);
  vc_tensor *bias = vc_tangent_arg(call, VC_CONV_BIAS);
  for (int varied = VC_CONV_INPUT; varied <= VC_CONV_WEIGHT; varied++) {
    vc_tensor *factors[] = {vc_tensor_arg(call, VC_CONV_INPUT),
                            vc_tensor_arg(call, VC_CONV_WEIGHT)};
    factors[varied] = vc_tangent_arg(call, varied);
    if (!factors[varied])
      continue;
    vc_tensor *term =
        vc_convolve_alike(c, call, factors[0], factors[1], out[0] ? NULL : bias, groups);
    out[0] = vc_add_derivatives(c, out[0], term);
  }
  if (!out[0])
    out[0] = vc_reshape(c, bias, VC_INTS(vc_count(bias), 1, 1));
}

/* The top left corner of each plane, as large as a plane of `like`. */
static vc_tensor *cropped(vc_ctx *c, vc_tensor *planes, const vc_tensor *like) {
  for (int axis = -2; axis < 0; axis++)
    if (vc_extent(planes, axis) != vc_extent(like, axis))
      planes = vc_slice(c, planes, axis, 0, vc_extent(like, axis), 1);
  return planes;
}

/* How many padded inputs of a conv2d lie beyond the last one that it reads. */
static int64_t unread_inputs(const vc_call *call, int axis) {
  vc_window window = vc_window_along(call, axis);
  int64_t read = (window.outputs - 1) * window.stride + (window.taps - 1) * window.dilation + 1;
  return window.inputs + 2 * window.padding - read;
}

static vc_tensor *input_cotangent(vc_ctx *c, const vc_call *call, vc_tensor *cotangent) {
  vc_tensor *weight = vc_tensor_arg(call, VC_CONV_WEIGHT);
  vc_ints stride = vc_ints_arg(call, VC_CONV_STRIDE);
  vc_ints padding = vc_ints_arg(call, VC_CONV_PADDING);
  vc_ints dilation = vc_ints_arg(call, vc_dilation_index(call));
  int64_t groups = vc_int_arg(call, VC_CONV_GROUPS);
  if (vc_is_conv_transpose(call))
    return cropped(c, vc_conv2d(c, cotangent, weight, NULL, stride, padding, dilation, groups),
                   vc_tensor_arg(call, VC_CONV_INPUT));
  vc_ints unread = VC_INTS(unread_inputs(call, -2), unread_inputs(call, -1));
  return vc_conv_transpose2d(c, cotangent, weight, NULL, stride, padding, unread, groups, dilation);
}

/* From [images, groups * channels, ...] to [channels, groups * images, ...]. A single image counts
 * as one of one. */
static vc_tensor *exchange_images_and_channels(vc_ctx *c, vc_tensor *planes, int64_t groups) {
  int64_t images = vc_extent(planes, -4);
  int64_t channels = vc_extent(planes, -3) / groups;
  int64_t height = vc_extent(planes, -2);
  int64_t width = vc_extent(planes, -1);
  vc_tensor *split = vc_reshape(c, planes, VC_INTS(images, groups, channels, height, width));
  return vc_reshape(c, vc_transpose(c, split, 0, 2),
                    VC_INTS(channels, groups * images, height, width));
}

/* In the terms of conv2d, which slides the weight over `images` and gives `responses`. Each
 * response is now a tap, so stride and dilation change places too. */
static vc_tensor *weight_cotangent(vc_ctx *c, const vc_call *call, vc_tensor *images,
                                   vc_tensor *responses) {
  int64_t groups = vc_int_arg(call, VC_CONV_GROUPS);
  vc_tensor *input = exchange_images_and_channels(c, images, groups);
  vc_tensor *filters = exchange_images_and_channels(c, responses, 1);
  vc_tensor *sums =
      vc_conv2d(c, input, filters, NULL, vc_ints_arg(call, vc_dilation_index(call)),
                vc_ints_arg(call, VC_CONV_PADDING), vc_ints_arg(call, VC_CONV_STRIDE), groups);
  return cropped(c, vc_transpose(c, sums, 0, 1), vc_tensor_arg(call, VC_CONV_WEIGHT));
}

void vc_convolution_transpose(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  vc_tensor *input = vc_tensor_arg(call, VC_CONV_INPUT);
  vc_tensor *cotangent = cotangents[0];
  bool by_input = vc_is_linear_arg(call, VC_CONV_INPUT);
  if (by_input == vc_is_linear_arg(call, VC_CONV_WEIGHT))
    return;
  if (by_input)
    vc_pass_back(call, VC_CONV_INPUT, input_cotangent(c, call, cotangent));
  else if (vc_is_conv_transpose(call))
    vc_pass_back(call, VC_CONV_WEIGHT, weight_cotangent(c, call, cotangent, input));
  else
    vc_pass_back(call, VC_CONV_WEIGHT, weight_cotangent(c, call, input, cotangent));
  if (vc_is_linear_arg(call, VC_CONV_BIAS))
    vc_pass_back(call, VC_CONV_BIAS, vc_sum(c, cotangent, VC_INTS(-2, -1), false));
}
