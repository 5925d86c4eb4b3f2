/* Pooling: a reduction over windows along the width, and then along the height. In that order the
 * first of equal maxima is the first in row-major order, which is the one PyTorch differentiates.
 */
#include <math.h>

#include "base/array.h"
#include "base/dtype.h"
#include "ops/arguments.h"
#include "ops/convolution/convolution.h"
#include "ops/idioms.h"
#include "ops/map.h"
#include "ops/view.h"

enum { SELF, KERNEL_SIZE, STRIDE, PADDING };
enum { MAX_DILATION = PADDING + 1, MAX_CEIL_MODE };
enum { AVG_CEIL_MODE = PADDING + 1, AVG_COUNT_INCLUDE_PAD, AVG_DIVISOR_OVERRIDE };

static bool takes_maximum(const vc_call *call) { return vc_call_op(call) == &vc_max_pool2d_op; }

static int stride_index(const vc_call *call) {
  return vc_ints_arg(call, STRIDE).count ? STRIDE : KERNEL_SIZE;
}

/* The window has no outputs if the arguments leave no room for any. */
static vc_window window_along(const vc_call *call, int axis) {
  vc_window window = {
      .inputs = vc_extent(vc_tensor_arg(call, SELF), axis),
      .taps = vc_attribute_along(call, KERNEL_SIZE, axis),
      .stride = vc_attribute_along(call, stride_index(call), axis),
      .padding = vc_attribute_along(call, PADDING, axis),
      .dilation = takes_maximum(call) ? vc_attribute_along(call, MAX_DILATION, axis) : 1,
  };
  bool rounds_up = vc_bool_arg(call, takes_maximum(call) ? MAX_CEIL_MODE : AVG_CEIL_MODE);
  vc_count_outputs(&window, rounds_up ? window.stride - 1 : 0);
  /* No window may begin beyond the image. */
  if ((window.outputs - 1) * window.stride >= window.inputs + window.padding)
    window.outputs--;
  return window;
}

static int64_t infer_outputs(vc_ctx *c, const vc_call *call, int axis) {
  vc_window window = window_along(call, axis);
  if (window.padding > window.taps / 2)
    vc_fail(c, VC_ERROR_ARGUMENT, "padding must be at most half of kernel_size");
  else if (window.outputs == 0)
    vc_fail(c, VC_ERROR_ARGUMENT, "the window exceeds the padded %s of self",
            axis == -2 ? "height" : "width");
  return window.outputs;
}

static void pool_infer(vc_ctx *c, vc_call *call) {
  const vc_tensor *self = vc_tensor_arg(call, SELF);
  bool is_maximum = takes_maximum(call);
  if (!vc_require_dtype(call, SELF, is_maximum ? VC_NUMBERS : VC_FLOATS) ||
      !vc_require_rank(call, SELF, 3, 4) || !vc_require_pair(c, call, KERNEL_SIZE, 1) ||
      !vc_require_pair(c, call, stride_index(call), 1) || !vc_require_pair(c, call, PADDING, 0) ||
      (is_maximum && !vc_require_pair(c, call, MAX_DILATION, 1)))
    return;
  if (vc_extent(self, -3) == 0 || vc_extent(self, -2) == 0 || vc_extent(self, -1) == 0)
    vc_fail(c, VC_ERROR_ARGUMENT, "the images in self are empty");
  if (!is_maximum && vc_has_arg(call, AVG_DIVISOR_OVERRIDE) &&
      vc_int_arg(call, AVG_DIVISOR_OVERRIDE) == 0)
    vc_fail(c, VC_ERROR_ARGUMENT, "divisor_override must not be 0");
  int64_t height = infer_outputs(c, call, -2);
  int64_t width = infer_outputs(c, call, -1);
  vc_declare_in_two_parts(call, vc_leading_shape(self, 2), VC_INTS(height, width));
}

/* `axis` counts the outputs, and a new last axis the taps. Those outside the tensor read `fill`. */
static vc_tensor *windows_of(vc_ctx *c, vc_tensor *tensor, int axis, vc_window window,
                             vc_scalar fill) {
  int64_t span = (window.taps - 1) * window.dilation + 1;
  int64_t end = window.padding + window.inputs;
  int64_t length = vc_larger(end, (window.outputs - 1) * window.stride + span);
  if (length > window.inputs) {
    vc_ints shape = vc_ints_replace(c, vc_shape(tensor), vc_rank(tensor) + axis, length);
    vc_tensor *border = vc_filled_view(c, vc_dtype_of(tensor), shape, fill);
    tensor = vc_slice_scatter(c, border, tensor, axis, window.padding, end, 1);
  }
  vc_tensor *spans = vc_unfold(c, tensor, axis, span, window.stride);
  return window.dilation == 1 ? spans : vc_slice(c, spans, -1, 0, span, window.dilation);
}

static vc_scalar lowest_value(vc_dtype dtype) {
  return vc_dtype_is_float(dtype) ? vc_real(-INFINITY) : vc_int(vc_lowest_integer(dtype));
}

/* It finds where each maximum lies, which only a derivative needs. */
static void max_pool2d_decompose(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_tensor_arg(call, SELF);
  vc_scalar fill = lowest_value(vc_dtype_of(out[0]));
  for (int axis = -1; axis >= -2; axis--)
    out[0] =
        vc_max(c, windows_of(c, out[0], axis, window_along(call, axis), fill), -1, false).values;
}

/* The inputs that one tap reads, and the outputs for which it lies inside the image. */
typedef struct {
  vc_array inputs;
  vc_array outputs;
} tap_views;

static tap_views views_of_tap(const vc_array *to, const vc_array *from, int axis, vc_window window,
                              int64_t tap) {
  int64_t offset = tap * window.dilation - window.padding;
  int64_t first = vc_divide_up(vc_larger(-offset, 0), window.stride);
  int64_t end = vc_divide_up(vc_larger(window.inputs - offset, 0), window.stride);
  int64_t count = vc_larger(vc_smaller(end, window.outputs) - first, 0);
  tap_views views = {*from, *to};
  vc_narrow_axis(&views.outputs, axis, first, count);
  vc_narrow_axis(&views.inputs, axis, first * window.stride + offset, count);
  views.inputs.strides[axis] *= count > 1 ? window.stride : 1;
  return views;
}

static void combine(vc_ctx *c, vc_formula formula, const vc_array *to, const vc_array *a,
                    const vc_array *b) {
  vc_map(c,
         &(vc_mapping){.formula = formula, .dtype = to->dtype, .count = 3, .operands = {to, a, b}});
}

/* Each tap is one pass over its outputs. Two that reach them all, if there are such, share the
 * first. */
static void pool_along(vc_ctx *c, const vc_call *call, vc_tensor *result, vc_tensor *self,
                       int axis) {
  const vc_array *to = vc_array_of(c, result), *from = vc_array_of(c, self);
  if (vc_failed(c))
    return;
  vc_formula formula = takes_maximum(call) ? VC_FORMULA_maximum : VC_FORMULA_add;
  vc_window window = window_along(call, axis);
  axis += to->rank;
  int64_t lead = vc_divide_up(window.padding, window.dilation);
  tap_views second = views_of_tap(to, from, axis, window, lead + 1);
  bool has_pair = lead + 1 < window.taps && second.outputs.shape[axis] == window.outputs;
  if (has_pair) {
    tap_views first = views_of_tap(to, from, axis, window, lead);
    combine(c, formula, to, &first.inputs, &second.inputs);
  } else {
    vc_copy_(c, result,
             vc_constant(c, to->dtype, takes_maximum(call) ? lowest_value(to->dtype) : vc_int(0)));
  }
  for (int64_t tap = 0; tap < window.taps && !vc_failed(c); tap++) {
    tap_views views = views_of_tap(to, from, axis, window, tap);
    if (!has_pair || (tap != lead && tap != lead + 1))
      combine(c, formula, &views.outputs, &views.outputs, &views.inputs);
  }
}

/* The height comes first here, since that pass reads whole rows. */
static void pool_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *self = vc_tensor_arg(call, SELF);
  vc_window vertical = window_along(call, -2);
  vc_tensor *rows =
      vc_empty(c, vc_dtype_of(self),
               vc_ints_replace(c, vc_shape(self), vc_rank(self) - 2, vertical.outputs));
  pool_along(c, call, rows, self, -2);
  pool_along(c, call, out[0], rows, -1);
}

/* The lanes become more images of a batch. */
static void pool_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_value *args = vc_copy_args(c, call);
  if (!args)
    return;
  vc_tensor *lanes = vc_move_batch(c, vc_batched_arg(call, SELF), 0);
  int64_t images = vc_shape_count(vc_leading_shape(lanes, 3));
  args[SELF].tensor = vc_reshape(
      c, lanes, VC_INTS(images, vc_extent(lanes, -3), vc_extent(lanes, -2), vc_extent(lanes, -1)));
  vc_ints shape = vc_ints_insert(c, vc_result_shape(call, 0), 0, vc_batch_size(call));
  out[0] = (vc_batched){vc_reshape(c, vc_reapply(c, call, args).items[0], shape), 0};
}

static vc_tensor *window_sums(vc_ctx *c, vc_tensor *tensor, int axis, vc_window window) {
  return vc_sum(c, windows_of(c, tensor, axis, window, vc_int(0)), VC_INTS(-1), false);
}

/* For each output along an axis, the taps that count. Those beyond the padding never do. */
static vc_tensor *tap_counts(vc_ctx *c, const vc_call *call, int axis) {
  vc_window window = window_along(call, axis);
  if (vc_bool_arg(call, AVG_COUNT_INCLUDE_PAD)) {
    window.inputs += 2 * window.padding;
    window.padding = 0;
  }
  vc_tensor *ones = vc_full(c, VC_INTS(window.inputs), vc_int(1), vc_result_dtype(call, 0));
  return window_sums(c, ones, -1, window);
}

static vc_tensor *divisors(vc_ctx *c, const vc_call *call) {
  if (vc_has_arg(call, AVG_DIVISOR_OVERRIDE))
    return vc_full(c, VC_NO_INTS, vc_arg(call, AVG_DIVISOR_OVERRIDE), vc_result_dtype(call, 0));
  vc_tensor *vertical = tap_counts(c, call, -2);
  return vc_outer(c, vertical, tap_counts(c, call, -1));
}

static void avg_pool2d_decompose(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *sums = vc_tensor_arg(call, SELF);
  for (int axis = -1; axis >= -2; axis--)
    sums = window_sums(c, sums, axis, window_along(call, axis));
  out[0] = vc_div(c, sums, divisors(c, call));
}

/* A large window is summed faster, and with less rounding, as a reduction. */
static void avg_pool2d_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  enum { MOST_TAPS = 3 }; /* along each axis */
  if (window_along(call, -2).taps > MOST_TAPS || window_along(call, -1).taps > MOST_TAPS) {
    vc_kernel_by_decomposition(c, call, out);
    return;
  }
  pool_kernel(c, call, out);
  const vc_array *sums = vc_array_of(c, out[0]), *counts = vc_array_of(c, divisors(c, call));
  if (!vc_failed(c))
    combine(c, VC_FORMULA_div, sums, sums, counts);
}

#define POOLING_SAMPLES                                                                            \
  "[2, 3, 4, 6], [2, 2]", "f32: [0, 1, 2, 3], [2, 1]", "f32: [4, 5], [2, 2] -> rank_too_low",      \
      "f32: [1, 2, 4], [3, 3] -> window_too_large",                                                \
      "f32: [1, 3, 4], [2, 2], padding=[2, 0] -> padding_too_large"

const vc_op vc_max_pool2d_op = {
    .schema = "vc::max_pool2d(Tensor self, int[2] kernel_size, int[2] stride=[], "
              "int[2] padding=[0, 0], int[2] dilation=[1, 1], bool ceil_mode=False) -> Tensor",
    .infer = pool_infer,
    .kernel = pool_kernel,
    .reference = vc_kernel_by_decomposition,
    .decompose = max_pool2d_decompose,
    .rule = pool_rule,
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES(POOLING_SAMPLES,
                          "[2, 5, 6], [2, 3], stride=[2, 1], padding=[1, 1], dilation=[1, 2]",
                          "[1, 5, 6], [2, 3], stride=[2, 2], padding=[1, 0], ceil_mode=True",
                          "i8[2, 3, 4], [3, 2], padding=[1, 1]",
                          "f32: [1, 5, 6], [4, 4], stride=[2, 1], padding=[1, 2]"),
};

vc_tensor *vc_max_pool2d(vc_ctx *c, vc_tensor *self, vc_ints kernel_size, vc_ints stride,
                         vc_ints padding, vc_ints dilation, bool ceil_mode) {
  return vc_apply(c, &vc_max_pool2d_op,
                  VC_ARGS(vc_operand(self), vc_int_list(kernel_size), vc_int_list(stride),
                          vc_int_list(padding), vc_int_list(dilation), vc_bool(ceil_mode)));
}

const vc_op vc_avg_pool2d_op = {
    .schema = "vc::avg_pool2d(Tensor self, int[2] kernel_size, int[2] stride=[], "
              "int[2] padding=[0, 0], bool ceil_mode=False, bool count_include_pad=True, "
              "int? divisor_override=None) -> Tensor",
    .infer = pool_infer,
    .kernel = avg_pool2d_kernel,
    .reference = vc_kernel_by_decomposition,
    .decompose = avg_pool2d_decompose,
    .rule = pool_rule,
    .samples = VC_SAMPLES(
        POOLING_SAMPLES, "[2, 5, 4], [2, 3], stride=[2, 2], padding=[1, 1], ceil_mode=True",
        "[2, 3, 4], [3, 2], stride=[1, 3], padding=[1, 1], count_include_pad=False",
        "f32: [1, 3, 4], [2, 2], divisor_override=3"),
};

vc_tensor *vc_avg_pool2d(vc_ctx *c, vc_tensor *self, vc_ints kernel_size, vc_ints stride,
                         vc_ints padding, bool ceil_mode, bool count_include_pad,
                         vc_value divisor_override) {
  return vc_apply(c, &vc_avg_pool2d_op,
                  VC_ARGS(vc_operand(self), vc_int_list(kernel_size), vc_int_list(stride),
                          vc_int_list(padding), vc_bool(ceil_mode), vc_bool(count_include_pad),
                          divisor_override));
}
