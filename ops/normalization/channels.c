/* Normalisation of tensors whose axes are [samples, channels, ...]. */
#include <inttypes.h>

#include "ops/arguments.h"
#include "ops/idioms.h"
#include "ops/lines.h"
#include "ops/normalization/normalization.h"

/* Requires such an input, and a value for each channel in the arguments from `first` to `last`. */
static bool require_channels(vc_ctx *c, const vc_call *call, int first, int last) {
  if (!vc_require_dtype(call, 0, VC_FLOATS) || !vc_require_rank(call, 0, 2, VC_MAX_RANK))
    return false;
  int64_t channels = vc_extent(vc_tensor_arg(call, 0), 1);
  for (int index = first; index <= last; index++)
    if (vc_require_dtype_of_first(call, index))
      vc_require_vector(c, call, index, channels);
  return !vc_failed(c);
}

static vc_tensor *per_channel(vc_ctx *c, const vc_call *call, int index) {
  return vc_along_channels(c, vc_tensor_arg(call, index), vc_rank(vc_tensor_arg(call, 0)));
}

static vc_tensor *weighted(vc_ctx *c, const vc_call *call, vc_tensor *tensor, int weight) {
  return vc_has_arg(call, weight) ? vc_mul(c, tensor, per_channel(c, call, weight)) : tensor;
}

static vc_tensor *shifted(vc_ctx *c, const vc_call *call, vc_tensor *tensor, int bias) {
  return vc_has_arg(call, bias) ? vc_add(c, tensor, per_channel(c, call, bias)) : tensor;
}

enum { GROUP_COUNT = 1, GROUP_WEIGHT, GROUP_BIAS, GROUP_EPS };

static int64_t sample_size(const vc_tensor *input) { return vc_count_along(vc_shape(input), ~1U); }

static void infer_group_norm(vc_ctx *c, vc_call *call) {
  if (!require_channels(c, call, GROUP_WEIGHT, GROUP_BIAS))
    return;
  const vc_tensor *input = vc_tensor_arg(call, 0);
  int64_t groups = vc_int_arg(call, GROUP_COUNT);
  if (groups < 1 || vc_extent(input, 1) % groups != 0)
    vc_fail(c, VC_ERROR_ARGUMENT, "num_groups must be positive and divide the %" PRId64 " channels",
            vc_extent(input, 1));
  else if (sample_size(input) == 0)
    vc_fail(c, VC_ERROR_ARGUMENT, "the samples in input are empty");
  vc_infer_like_first(c, call);
}

static void decompose_group_norm(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *input = vc_tensor_arg(call, 0);
  int64_t groups = vc_int_arg(call, GROUP_COUNT);
  int64_t size = sample_size(input) / groups;
  vc_tensor *lines = vc_reshape(c, input, VC_INTS(vc_extent(input, 0), groups, size));
  lines = vc_layer_norm(c, lines, VC_INTS(size), NULL, NULL, vc_real_arg(call, GROUP_EPS));
  vc_tensor *scaled = weighted(c, call, vc_reshape(c, lines, vc_shape(input)), GROUP_WEIGHT);
  out[0] = shifted(c, call, scaled, GROUP_BIAS);
}

const vc_op vc_group_norm_op = {
    .schema = "vc::group_norm(Tensor input, int num_groups, Tensor? weight=None, "
              "Tensor? bias=None, float eps=1e-05) -> Tensor",
    .infer = infer_group_norm,
    .decompose = decompose_group_norm,
    .samples =
        VC_SAMPLES("[3, 4, 5], 2, [4], [4]", "[2, 6], 1, bias=[6], eps=0.1", "f32: [1, 6, 2, 4], 3",
                   "f32: [0, 2, 3], 2, [2]", "f32: [2, 3], 2 -> channels_not_divisible",
                   "f32: [4], 2 -> rank_too_low", "f32: [2, 4], 2, [2] -> weight_shape_mismatch"),
};

vc_tensor *vc_group_norm(vc_ctx *c, vc_tensor *input, int64_t num_groups, vc_tensor *weight,
                         vc_tensor *bias, double eps) {
  return vc_apply(c, &vc_group_norm_op,
                  VC_ARGS(vc_operand(input), vc_int(num_groups), vc_operand(weight),
                          vc_operand(bias), vc_real(eps)));
}

enum { RUNNING_MEAN = 1, RUNNING_VAR, BATCH_WEIGHT, BATCH_BIAS, TRAINING, BATCH_EPS };

static void require_variance(vc_ctx *c, const vc_call *call) {
  bool training = vc_bool_arg(call, TRAINING);
  double eps = vc_real_arg(call, BATCH_EPS);
  if (training && vc_count_along(vc_shape(vc_tensor_arg(call, 0)), ~2U) == 1)
    vc_fail(c, VC_ERROR_ARGUMENT, "training needs more than one value in each channel of input");
  else if (eps < 0 || (training && eps == 0))
    vc_fail(c, VC_ERROR_ARGUMENT, "eps must not be negative, nor 0 in training");
}

static void infer_batch_norm(vc_ctx *c, vc_call *call) {
  if (vc_has_arg(call, RUNNING_MEAN) != vc_has_arg(call, RUNNING_VAR))
    vc_fail(c, VC_ERROR_ARGUMENT, "running_mean and running_var must be given together");
  else if (!vc_has_arg(call, RUNNING_MEAN) && !vc_bool_arg(call, TRAINING))
    vc_fail(c, VC_ERROR_ARGUMENT, "running_mean and running_var are needed except in training");
  if (!require_channels(c, call, RUNNING_MEAN, BATCH_BIAS))
    return;
  require_variance(c, call);
  vc_infer_like_first(c, call);
}

static vc_tensor *channel_means(vc_ctx *c, vc_tensor *tensor) {
  vc_ints dims = VC_INTS(0);
  for (int axis = 2; axis < vc_rank(tensor); axis++)
    dims = vc_ints_insert(c, dims, dims.count, axis);
  return vc_mean(c, tensor, dims, true);
}

static void decompose_batch_norm(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *input = vc_tensor_arg(call, 0);
  bool training = vc_bool_arg(call, TRAINING);
  vc_tensor *centred =
      vc_sub(c, input, training ? channel_means(c, input) : per_channel(c, call, RUNNING_MEAN));
  vc_tensor *variance =
      training ? channel_means(c, vc_square(c, centred)) : per_channel(c, call, RUNNING_VAR);
  vc_tensor *scale = vc_rsqrt(c, vc_add_scalar(c, variance, vc_arg(call, BATCH_EPS)));
  /* Weighting the scale saves a pass, but that of no samples is NaN, and would reach the gradient.
   */
  vc_tensor *scaled = vc_count(input) > 0
                          ? vc_mul(c, centred, weighted(c, call, scale, BATCH_WEIGHT))
                          : weighted(c, call, vc_mul(c, centred, scale), BATCH_WEIGHT);
  out[0] = shifted(c, call, scaled, BATCH_BIAS);
}

const vc_op vc_batch_norm_op = {
    .schema = "vc::batch_norm(Tensor input, Tensor? running_mean, Tensor? running_var, "
              "Tensor? weight=None, Tensor? bias=None, bool training=False, float eps=1e-05) "
              "-> Tensor",
    .infer = infer_batch_norm,
    .decompose = decompose_batch_norm,
    .samples = VC_SAMPLES(
        "f32: [4, 2, 3], None, None, [2], [2], training=True",
        "f32: [2, 3], [3], [3] positive, bias=[3], eps=0.1", "f64: [2, 3, 4], [3], [3] positive",
        "f32: [0, 2], None, None, training=True", "f32: [2, 3], None, None -> statistics_missing",
        "f32: [2, 3], [2], [2] positive -> statistics_shape_mismatch",
        "f32: [1, 2], None, None, training=True -> one_value_per_channel",
        "f32: [2, 3], None, None, training=True, eps=0.0 -> eps_not_positive",
        "f32: [3], None, None, training=True -> rank_too_low"),
};

vc_tensor *vc_batch_norm(vc_ctx *c, vc_tensor *input, vc_tensor *running_mean,
                         vc_tensor *running_var, vc_tensor *weight, vc_tensor *bias, bool training,
                         double eps) {
  return vc_apply(c, &vc_batch_norm_op,
                  VC_ARGS(vc_operand(input), vc_operand(running_mean), vc_operand(running_var),
                          vc_operand(weight), vc_operand(bias), vc_bool(training), vc_real(eps)));
}
