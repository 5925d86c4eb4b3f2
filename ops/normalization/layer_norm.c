/* Layer normalisation, over the trailing axes. */
#include <math.h>

#include "base/array.h"
#include "ops/arguments.h"
#include "ops/idioms.h"
#include "ops/kernels/normalize.h"
#include "ops/lines.h"
#include "ops/normalization/normalization.h"

enum { INPUT, NORMALIZED_SHAPE, WEIGHT, BIAS, EPS };

enum { PARALLEL_THRESHOLD = 32768 };

static bool ends_with(vc_ints shape, vc_ints ending) {
  return ending.count <= shape.count &&
         vc_ints_equal((vc_ints){shape.items + shape.count - ending.count, ending.count}, ending);
}

static void infer_layer_norm(vc_ctx *c, vc_call *call) {
  vc_tensor *input = vc_tensor_arg(call, INPUT);
  vc_ints normalized_shape = vc_ints_arg(call, NORMALIZED_SHAPE);
  vc_require_dtype(call, INPUT, VC_FLOATS);
  if (normalized_shape.count == 0)
    vc_fail(c, VC_ERROR_ARGUMENT, "normalized_shape is empty");
  else if (!ends_with(vc_shape(input), normalized_shape))
    vc_fail(c, VC_ERROR_ARGUMENT, "the shape of input does not end with normalized_shape");
  for (int index = WEIGHT; index <= BIAS; index++) {
    vc_tensor *parameter = vc_tensor_arg(call, index);
    if (parameter && vc_require_dtype_of_first(call, index) &&
        !vc_ints_equal(vc_shape(parameter), normalized_shape))
      vc_fail(c, VC_ERROR_ARGUMENT, "the shape of %s is not normalized_shape",
              vc_arg_name(call, index));
  }
  vc_infer_like_first(c, call);
}

static int first_normalized_axis(const vc_call *call, vc_tensor *input) {
  return vc_rank(input) - vc_ints_arg(call, NORMALIZED_SHAPE).count;
}

/* The tensor, with `axis` and those after it as one axis. */
static const vc_array *flatten_from(vc_ctx *c, vc_tensor *tensor, int axis) {
  if (axis == vc_rank(tensor) - 1)
    return vc_array_of(c, tensor);
  vc_ints shape = vc_shape(tensor);
  int64_t length = vc_count_along(shape, ~0U << axis);
  vc_ints flat = vc_ints_insert(c, (vc_ints){shape.items, axis}, axis, length);
  return vc_array_of(c, vc_reshape(c, tensor, flat));
}

static const void *row_major_data(vc_ctx *c, vc_tensor *parameter) {
  if (!parameter)
    return NULL;
  const vc_array *array = vc_array_of(c, parameter);
  return vc_array_is_row_major(array) ? array->data : vc_array_of(c, vc_clone(c, parameter))->data;
}

static void layer_norm_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *input = vc_tensor_arg(call, INPUT);
  int axis = first_normalized_axis(call, input);
  vc_layer_norm_settings settings = {row_major_data(c, vc_tensor_arg(call, WEIGHT)),
                                     row_major_data(c, vc_tensor_arg(call, BIAS)),
                                     vc_real_arg(call, EPS)};
  vc_run_lines(c, &(vc_line_job){.kernels = &VC_KERNELS(c, vc_normalizers)->layer_norm,
                                 .settings = &settings,
                                 .in = flatten_from(c, input, axis),
                                 .axis = axis,
                                 .out = flatten_from(c, out[0], axis),
                                 .short_length = VC_SHORT_LINE,
                                 .buffer_count = 1,
                                 .parallel_threshold = PARALLEL_THRESHOLD});
}

static double read_or(const vc_call *call, int index, int64_t position, double absent) {
  return vc_has_arg(call, index) ? vc_read(vc_array_arg(call, index), position) : absent;
}

static void layer_norm_reference(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  int axis = first_normalized_axis(call, vc_tensor_arg(call, INPUT));
  vc_plain_lines in = vc_lines_over(vc_array_arg(call, INPUT), ~0U << axis);
  for (int64_t line = 0; line < in.count; line++) {
    int64_t first = line * in.length;
    long double sum = 0;
    for (int64_t i = 0; i < in.length; i++)
      sum += vc_read(&in.array, first + i);
    long double mean = sum / (long double)in.length;
    long double squares = 0;
    for (int64_t i = 0; i < in.length; i++) {
      long double deviation = vc_read(&in.array, first + i) - mean;
      squares += deviation * deviation;
    }
    long double spread = sqrtl(squares / (long double)in.length + vc_real_arg(call, EPS));
    for (int64_t i = 0; i < in.length; i++) {
      double standard = (double)((vc_read(&in.array, first + i) - mean) / spread);
      vc_write(vc_array_of(c, out[0]), first + i,
               standard * read_or(call, WEIGHT, i, 1) + read_or(call, BIAS, i, 0));
    }
  }
}

/* The input with mean 0 and variance 1 along `dims`, and the factor that gave it that variance. */
typedef struct {
  vc_ints dims;
  vc_tensor *values;
  vc_tensor *scale;
} standardized;

static standardized standardize(vc_ctx *c, const vc_call *call) {
  vc_tensor *input = vc_tensor_arg(call, INPUT);
  vc_ints dims = VC_NO_INTS;
  for (int axis = first_normalized_axis(call, input); axis < vc_rank(input); axis++)
    dims = vc_ints_insert(c, dims, dims.count, axis);
  vc_tensor *centred = vc_sub(c, input, vc_mean(c, input, dims, true));
  vc_tensor *variance = vc_mean(c, vc_square(c, centred), dims, true);
  vc_tensor *scale = vc_rsqrt(c, vc_add_scalar(c, variance, vc_arg(call, EPS)));
  return (standardized){dims, vc_mul(c, centred, scale), scale};
}

static vc_tensor *weighted(vc_ctx *c, const vc_call *call, vc_tensor *tensor) {
  return vc_has_arg(call, WEIGHT) ? vc_mul(c, tensor, vc_tensor_arg(call, WEIGHT)) : tensor;
}

static void decompose_layer_norm(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = weighted(c, call, standardize(c, call).values);
  if (vc_has_arg(call, BIAS))
    out[0] = vc_add(c, out[0], vc_tensor_arg(call, BIAS));
}

/* A shift or a stretch of a line changes nothing, so those parts of its tangent are taken out. The
 * means are negated and added, which leaves reverse mode only them to negate. */
static vc_tensor *standard_tangent(vc_ctx *c, standardized line, vc_tensor *tangent) {
  vc_tensor *shift = vc_neg(c, vc_mean(c, tangent, line.dims, true));
  vc_tensor *stretch = vc_neg(c, vc_mean(c, vc_mul(c, tangent, line.values), line.dims, true));
  vc_tensor *rest = vc_add(c, vc_add(c, tangent, shift), vc_mul(c, stretch, line.values));
  return vc_mul(c, rest, line.scale);
}

static void jvp_layer_norm(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *standard = NULL;
  if (vc_tangent_arg(call, INPUT)) {
    standardized line = standardize(c, call);
    standard = line.values;
    out[0] = weighted(c, call, standard_tangent(c, line, vc_tangent_arg(call, INPUT)));
  }
  if (vc_tangent_arg(call, WEIGHT)) {
    if (!standard)
      standard = vc_layer_norm(c, vc_tensor_arg(call, INPUT), vc_ints_arg(call, NORMALIZED_SHAPE),
                               NULL, NULL, vc_real_arg(call, EPS));
    out[0] = vc_add_derivatives(c, out[0], vc_mul(c, standard, vc_tangent_arg(call, WEIGHT)));
  }
  out[0] = vc_add_derivatives(c, out[0], vc_tangent_arg(call, BIAS));
}

/* The kernel takes one weight and one bias for all lines, so from the first that differs between
 * lanes they are applied afterwards. */
static void layer_norm_rule(vc_ctx *c, const vc_call *call, vc_batched *out) {
  vc_batched input = vc_batched_arg(call, INPUT);
  vc_batched weight = vc_batched_arg(call, WEIGHT);
  vc_batched bias = vc_batched_arg(call, BIAS);
  int rank = vc_lane_rank(input);
  bool late_weight = vc_is_batched(weight);
  bool late_bias = bias.value && (late_weight || vc_is_batched(bias));
  bool stays =
      !late_weight && !late_bias && input.position < first_normalized_axis(call, input.value);
  vc_tensor *result =
      vc_layer_norm(c, stays ? input.value : vc_batch_in_front(c, input, rank),
                    vc_ints_arg(call, NORMALIZED_SHAPE), late_weight ? NULL : weight.value,
                    late_bias ? NULL : bias.value, vc_real_arg(call, EPS));
  if (late_weight)
    result = vc_mul(c, result, vc_batch_in_front(c, weight, rank));
  if (late_bias)
    result = vc_add(c, result, vc_batch_in_front(c, bias, rank));
  out[0] = (vc_batched){result, stays ? input.position : 0};
}

const vc_op vc_layer_norm_op = {
    .schema = "vc::layer_norm(Tensor input, SymInt[] normalized_shape, Tensor? weight=None, "
              "Tensor? bias=None, float eps=1e-05) -> Tensor",
    .infer = infer_layer_norm,
    .kernel = layer_norm_kernel,
    .decompose = decompose_layer_norm,
    .reference = layer_norm_reference,
    .rule = layer_norm_rule,
    .jvp = jvp_layer_norm,
    .samples =
        VC_SAMPLES("[3, 37], [37], [37], [37]", "[2, 3, 4], [3, 4], [3, 4], [3, 4], eps=0.1",
                   "[5], [5]", "[2, 3, 5], [5], weight=[5]", "[3, 4], [3, 4], bias=[3, 4]",
                   "[0, 3], [3], [3]", "[2, 0], [0], bias=[0]", "[4], [2, 4] -> shape_mismatch",
                   "[3, 4], [4], [1] -> weight_shape_mismatch", "[3], [] -> nothing_to_normalize",
                   "f32[3], [3], f64[3] -> mixed_dtypes", "i32[3], [3] -> not_floating"),
};

vc_tensor *vc_layer_norm(vc_ctx *c, vc_tensor *input, vc_ints normalized_shape, vc_tensor *weight,
                         vc_tensor *bias, double eps) {
  return vc_apply(c, &vc_layer_norm_op,
                  VC_ARGS(vc_operand(input), vc_int_list(normalized_shape), vc_operand(weight),
                          vc_operand(bias), vc_real(eps)));
}
