/* conv2d and conv_transpose2d: their arguments, the checks of those, and their descriptors. */
#include <inttypes.h>

#include "base/array.h"
#include "base/common.h"
#include "ops/arguments.h"
#include "ops/convolution/convolution.h"

int64_t vc_attribute_along(const vc_call *call, int index, int axis) {
  vc_ints list = vc_ints_arg(call, index);
  return list.items[list.count == 1 ? 0 : list.count + axis];
}

bool vc_require_pair(vc_ctx *c, const vc_call *call, int index, int64_t least) {
  vc_ints list = vc_ints_arg(call, index);
  if (list.count != 1 && list.count != 2)
    vc_fail(c, VC_ERROR_ARGUMENT, "%s must have 1 or 2 items", vc_arg_name(call, index));
  for (int i = 0; i < list.count; i++)
    if (list.items[i] < least || list.items[i] > VC_MAX_ELEMENTS)
      vc_fail(c, VC_ERROR_ARGUMENT, "%s must be from %" PRId64 " to 2^56", vc_arg_name(call, index),
              least);
  return !vc_failed(c);
}

void vc_count_outputs(vc_window *window, int64_t overhang) {
  int64_t padded = window->inputs + 2 * window->padding + overhang;
  int64_t reach;
  if (!__builtin_mul_overflow(window->taps - 1, window->dilation, &reach) && reach < padded)
    window->outputs = (padded - 1 - reach) / window->stride + 1;
}

/* A product that overflows, or that no padding could bring down to an extent, becomes one that is
 * still too large but leaves room for sums. */
static int64_t capped_product(int64_t a, int64_t b) {
  const int64_t cap = 4 * VC_MAX_ELEMENTS;
  int64_t product;
  return __builtin_mul_overflow(a, b, &product) ? cap : vc_smaller(product, cap);
}

static void count_transposed_outputs(vc_window *window, int64_t output_padding) {
  int64_t padded = capped_product(window->inputs - 1, window->stride) +
                   capped_product(window->taps - 1, window->dilation) + 1 + output_padding;
  window->outputs = vc_larger(padded - 2 * window->padding, 0);
}

vc_window vc_window_along(const vc_call *call, int axis) {
  vc_window window = {
      .inputs = vc_extent(vc_tensor_arg(call, VC_CONV_INPUT), axis),
      .taps = vc_extent(vc_tensor_arg(call, VC_CONV_WEIGHT), axis),
      .stride = vc_attribute_along(call, VC_CONV_STRIDE, axis),
      .padding = vc_attribute_along(call, VC_CONV_PADDING, axis),
      .dilation = vc_attribute_along(call, vc_dilation_index(call), axis),
  };
  if (vc_is_conv_transpose(call))
    count_transposed_outputs(&window, vc_attribute_along(call, VC_CONV_OUTPUT_PADDING, axis));
  else
    vc_count_outputs(&window, 0);
  return window;
}

static int64_t infer_outputs(vc_ctx *c, const vc_call *call, int axis) {
  const char *extent = axis == -2 ? "height" : "width";
  bool is_transposed = vc_is_conv_transpose(call);
  vc_window window = vc_window_along(call, axis);
  if (window.inputs == 0 || window.taps == 0)
    vc_fail(c, VC_ERROR_ARGUMENT, "the %s of %s is 0", extent, window.taps ? "input" : "weight");
  else if (is_transposed && vc_attribute_along(call, VC_CONV_OUTPUT_PADDING, axis) >=
                                vc_larger(window.stride, window.dilation))
    vc_fail(c, VC_ERROR_ARGUMENT, "output_padding must be less than stride or dilation");
  else if (is_transposed && window.outputs == 0)
    vc_fail(c, VC_ERROR_ARGUMENT, "padding leaves nothing of the %s of the result", extent);
  else if (window.outputs == 0)
    vc_fail(c, VC_ERROR_ARGUMENT, "the dilated %s of weight exceeds the padded %s of input", extent,
            extent);
  return window.outputs;
}

/* The first axis of the weight spans all groups, and the second one group. conv2d reads the
 * channels of the second and writes those of the first, and its transpose does the opposite. */
static int64_t infer_result_channels(vc_ctx *c, const vc_call *call) {
  const vc_tensor *weight = vc_tensor_arg(call, VC_CONV_WEIGHT);
  int64_t channels = vc_extent(vc_tensor_arg(call, VC_CONV_INPUT), -3);
  int64_t groups = vc_int_arg(call, VC_CONV_GROUPS);
  int64_t first = vc_extent(weight, 0);
  int64_t second = groups < 1 ? 0 : capped_product(groups, vc_extent(weight, 1));
  int64_t read = vc_is_conv_transpose(call) ? first : second;
  int64_t written = vc_is_conv_transpose(call) ? second : first;
  if (groups < 1)
    vc_fail(c, VC_ERROR_ARGUMENT, "groups must be positive");
  else if (first == 0 || first % groups != 0)
    vc_fail(c, VC_ERROR_ARGUMENT,
            "weight has %" PRId64 " filters, which is not a positive multiple of groups", first);
  else if (channels != read)
    vc_fail(c, VC_ERROR_ARGUMENT,
            "input has %" PRId64 " channels, but weight and groups call for %" PRId64, channels,
            read);
  vc_require_vector(c, call, VC_CONV_BIAS, written);
  return written;
}

static void convolution_infer(vc_ctx *c, vc_call *call) {
  if (!vc_require_dtype(call, VC_CONV_INPUT, VC_FLOATS) ||
      !vc_require_dtype_of_first(call, VC_CONV_WEIGHT) ||
      !vc_require_dtype_of_first(call, VC_CONV_BIAS) ||
      !vc_require_rank(call, VC_CONV_INPUT, 3, 4) || !vc_require_rank(call, VC_CONV_WEIGHT, 4, 4) ||
      !vc_require_pair(c, call, VC_CONV_STRIDE, 1) ||
      !vc_require_pair(c, call, VC_CONV_PADDING, 0) ||
      !vc_require_pair(c, call, vc_dilation_index(call), 1) ||
      (vc_is_conv_transpose(call) && !vc_require_pair(c, call, VC_CONV_OUTPUT_PADDING, 0)))
    return;
  int64_t channels = infer_result_channels(c, call);
  int64_t height = infer_outputs(c, call, -2);
  int64_t width = infer_outputs(c, call, -1);
  vc_declare_in_two_parts(call, vc_leading_shape(vc_tensor_arg(call, VC_CONV_INPUT), 3),
                          VC_INTS(channels, height, width));
}

static vc_convolution describe(vc_ctx *c, const vc_call *call, vc_tensor *out) {
  vc_convolution job = {
      .input = *vc_array_arg(call, VC_CONV_INPUT),
      .weight = *vc_array_arg(call, VC_CONV_WEIGHT),
      .out = *vc_array_of(c, out),
      .groups = vc_int_arg(call, VC_CONV_GROUPS),
      .vertical = vc_window_along(call, -2),
      .horizontal = vc_window_along(call, -1),
  };
  if (vc_has_arg(call, VC_CONV_BIAS))
    job.bias = *vc_array_arg(call, VC_CONV_BIAS);
  if (job.input.rank == 3) {
    vc_array_insert_axis(&job.input, 0, 1, 0);
    vc_array_insert_axis(&job.out, 0, 1, 0);
  }
  job.channels = job.input.shape[1] / job.groups;
  job.filters = job.out.shape[1] / job.groups;
  return job;
}

static void conv2d_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  if (vc_count(out[0]) == 0)
    return;
  vc_convolution job = describe(c, call, out[0]);
  if (vc_get_device(c) == VC_REF || job.channels == 0)
    vc_convolve_plainly(&job);
  else
    vc_convolve(c, &job);
}

static void conv_transpose2d_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  if (vc_count(out[0]) == 0)
    return;
  vc_convolution job = describe(c, call, out[0]);
  if (vc_get_device(c) == VC_REF)
    vc_convolve_transposed_plainly(&job);
  else
    vc_convolve_transposed(c, &job);
}

const vc_op vc_conv2d_op = {
    .schema = "vc::conv2d(Tensor input, Tensor weight, Tensor? bias=None, int[2] stride=[1, 1], "
              "int[2] padding=[0, 0], int[2] dilation=[1, 1], int groups=1) -> Tensor",
    .infer = convolution_infer,
    .kernel = conv2d_kernel,
    .rule = vc_convolution_rule,
    .jvp = vc_convolution_jvp,
    .transpose = vc_convolution_transpose,
    .samples = VC_SAMPLES(
        "[2, 5, 6], [4, 2, 3, 3], padding=[1, 1]", "[2, 3, 4, 5], [6, 3, 2, 1], [6]",
        "[4, 3, 5], [6, 2, 1, 2], [6], groups=2",
        "[2, 3, 5, 4], [6, 1, 2, 3], stride=[2, 1], padding=[1, 2], dilation=[1, 2], groups=3",
        "[1, 2, 3, 4], [5, 2, 2, 3], padding=[2, 1]", "[0, 2, 3, 3], [1, 2, 2, 2]",
        "[3, 4, 4], [2, 2, 3, 3] -> channel_mismatch",
        "[4, 3, 3], [3, 2, 1, 1], groups=2 -> filters_not_divisible",
        "[1, 2, 4], [2, 1, 3, 3] -> filter_too_large", "[4, 5], [2, 1, 3, 3] -> rank_too_low",
        "[1, 3, 3], [2, 1, 2, 2], [1] -> bias_mismatch",
        "[1, 3, 3], [2, 1, 2, 2], stride=[1, 0] -> stride_not_positive"),
};

const vc_op vc_conv_transpose2d_op = {
    .schema = "vc::conv_transpose2d(Tensor input, Tensor weight, Tensor? bias=None, "
              "int[2] stride=[1, 1], int[2] padding=[0, 0], int[2] output_padding=[0, 0], "
              "int groups=1, int[2] dilation=[1, 1]) -> Tensor",
    .infer = convolution_infer,
    .kernel = conv_transpose2d_kernel,
    .rule = vc_convolution_rule,
    .jvp = vc_convolution_jvp,
    .transpose = vc_convolution_transpose,
    .samples = VC_SAMPLES(
        "[2, 4, 5], [2, 1, 3, 3], stride=[2, 2], padding=[1, 1]", "[2, 3, 1, 5], [3, 4, 1, 1], [4]",
        "[4, 1, 5], [4, 3, 2, 1], [6], output_padding=[1, 0], groups=2, dilation=[2, 1]",
        "[1, 6, 2, 4], [6, 1, 1, 3], None, [3, 4], [1, 2], [2, 1], groups=3, dilation=[1, 2]",
        "[0, 2, 3, 1], [2, 1, 1, 4]", "[3, 4, 4], [2, 3, 2, 2] -> channel_mismatch",
        "[3, 2, 2], [3, 2, 1, 1], groups=2 -> filters_not_divisible",
        "[1, 2, 4], [1, 2, 1, 3], padding=[1, 0] -> padding_too_large",
        "[1, 2, 3], [1, 2, 2, 2], stride=[2, 2], output_padding=[0, 2] -> output_padding_too_large",
        "[4, 5], [1, 2, 3, 3] -> rank_too_low", "[1, 3, 3], [1, 2, 2, 2], [1] -> bias_mismatch"),
};

vc_tensor *vc_conv2d(vc_ctx *c, vc_tensor *input, vc_tensor *weight, vc_tensor *bias,
                     vc_ints stride, vc_ints padding, vc_ints dilation, int64_t groups) {
  return vc_apply(c, &vc_conv2d_op,
                  VC_ARGS(vc_operand(input), vc_operand(weight), vc_operand(bias),
                          vc_int_list(stride), vc_int_list(padding), vc_int_list(dilation),
                          vc_int(groups)));
}

vc_tensor *vc_conv_transpose2d(vc_ctx *c, vc_tensor *input, vc_tensor *weight, vc_tensor *bias,
                               vc_ints stride, vc_ints padding, vc_ints output_padding,
                               int64_t groups, vc_ints dilation) {
  return vc_apply(c, &vc_conv_transpose2d_op,
                  VC_ARGS(vc_operand(input), vc_operand(weight), vc_operand(bias),
                          vc_int_list(stride), vc_int_list(padding), vc_int_list(output_padding),
                          vc_int(groups), vc_int_list(dilation)));
}

vc_tensor *vc_convolve_alike(vc_ctx *c, const vc_call *call, vc_tensor *input, vc_tensor *weight,
                             vc_tensor *bias, int64_t groups) {
  vc_ints stride = vc_ints_arg(call, VC_CONV_STRIDE);
  vc_ints padding = vc_ints_arg(call, VC_CONV_PADDING);
  vc_ints dilation = vc_ints_arg(call, vc_dilation_index(call));
  if (!vc_is_conv_transpose(call))
    return vc_conv2d(c, input, weight, bias, stride, padding, dilation, groups);
  return vc_conv_transpose2d(c, input, weight, bias, stride, padding,
                             vc_ints_arg(call, VC_CONV_OUTPUT_PADDING), groups, dilation);
}
