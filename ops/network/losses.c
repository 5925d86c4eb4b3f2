/* Loss functions. */

#include "base/array.h"
#include "ops/arguments.h"
#include "ops/idioms.h"
#include "ops/network/network.h"

enum { SELF, TARGET, WEIGHT, REDUCTION, IGNORE_INDEX, LABEL_SMOOTHING };
enum { MSE_REDUCTION = TARGET + 1 };

/* A mean divides by the sum of `weights`, or if that is NULL by the number of losses. */
static vc_tensor *reduced(vc_ctx *c, vc_tensor *losses, vc_tensor *weights, int64_t reduction) {
  if (reduction == VC_LOSS_NONE)
    return losses;
  if (reduction != VC_LOSS_MEAN && reduction != VC_LOSS_SUM)
    return vc_fail(c, VC_ERROR_ARGUMENT, "reduction must be 0 (none), 1 (mean) or 2 (sum)");
  if (reduction == VC_LOSS_MEAN && !weights)
    return vc_mean(c, losses, VC_NO_INTS, false);
  vc_tensor *total = vc_sum(c, losses, VC_NO_INTS, false);
  return reduction == VC_LOSS_SUM ? total : vc_div(c, total, vc_sum(c, weights, VC_NO_INTS, false));
}

static vc_tensor *subtractable(vc_ctx *c, vc_tensor *tensor, vc_dtype dtype) {
  return vc_dtype_of(tensor) == VC_BOOL ? vc_to(c, tensor, dtype) : tensor;
}

static void mse_loss_decompose(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *self = vc_tensor_arg(call, SELF);
  vc_tensor *target = vc_tensor_arg(call, TARGET);
  vc_dtype dtype = vc_promote(vc_dtype_of(self), vc_dtype_of(target));
  if (!vc_dtype_is_float(dtype))
    vc_fail(c, VC_ERROR_ARGUMENT, "self or target must be a float");
  vc_tensor *errors = vc_sub(c, subtractable(c, self, dtype), subtractable(c, target, dtype));
  out[0] = reduced(c, vc_square(c, errors), NULL, vc_int_arg(call, MSE_REDUCTION));
}

const vc_op vc_mse_loss_op = {
    .schema = "vc::mse_loss(Tensor self, Tensor target, int reduction=1) -> Tensor",
    .decompose = mse_loss_decompose,
    .samples = VC_SAMPLES("[3, 4], [3, 4]", "[2, 1], [3], reduction=0", "[], []",
                          "[0, 2], [0, 2], reduction=2", "f32: [2], [3] -> not_broadcastable",
                          "f32: [2], bool[2]", "f32: i64[2], i64[2] -> not_floating"),
};

vc_tensor *vc_mse_loss(vc_ctx *c, vc_tensor *self, vc_tensor *target, vc_loss_reduction reduction) {
  return vc_apply(c, &vc_mse_loss_op,
                  VC_ARGS(vc_operand(self), vc_operand(target), vc_int(reduction)));
}

static int class_axis(const vc_call *call) { return vc_rank(vc_tensor_arg(call, SELF)) > 1; }

static int64_t class_count(const vc_call *call) {
  return vc_extent(vc_tensor_arg(call, SELF), class_axis(call));
}

static bool require_scores(vc_ctx *c, const vc_call *call) {
  return vc_require_dtype(call, SELF, VC_FLOATS) && vc_require_rank(call, SELF, 1, VC_MAX_RANK) &&
         vc_require_dtype_of_first(call, WEIGHT) &&
         vc_require_vector(c, call, WEIGHT, class_count(call));
}

/* The target as class indices, in the shape of `self` without its class axis. */
static vc_tensor *class_indices(vc_ctx *c, const vc_call *call) {
  vc_tensor *target = vc_tensor_arg(call, TARGET);
  vc_ints shape = vc_ints_remove(c, vc_shape(vc_tensor_arg(call, SELF)), class_axis(call));
  vc_require_dtype(call, TARGET, VC_DTYPE_BIT(VC_I64));
  if (shape.count == 0 && vc_ints_equal(vc_shape(target), VC_INTS(1)))
    return vc_squeeze(c, target, 0);
  if (!vc_ints_equal(vc_shape(target), shape))
    return vc_fail(c, VC_ERROR_ARGUMENT,
                   "target must have the shape of self without its axis of classes");
  return target;
}

static vc_tensor *class_weights(vc_ctx *c, const vc_call *call) {
  return vc_along_channels(c, vc_tensor_arg(call, WEIGHT), vc_rank(vc_tensor_arg(call, SELF)));
}

static vc_tensor *weighted_sum_over_classes(vc_ctx *c, const vc_call *call, vc_tensor *terms) {
  if (vc_has_arg(call, WEIGHT))
    terms = vc_mul(c, terms, class_weights(c, call));
  return vc_sum(c, terms, VC_INTS(class_axis(call)), false);
}

static vc_tensor *pick(vc_ctx *c, vc_tensor *scores, int axis, vc_tensor *classes) {
  return vc_squeeze(c, vc_gather(c, scores, axis, vc_unsqueeze(c, classes, axis)), axis);
}

/* `smoothing` is the share of each target that is spread evenly over all classes. */
static vc_tensor *loss_for_indices(vc_ctx *c, const vc_call *call, vc_tensor *log_probabilities,
                                   double smoothing) {
  int axis = class_axis(call);
  vc_tensor *target = class_indices(c, call);
  vc_tensor *ignored = vc_eq(c, target, vc_full(c, VC_NO_INTS, vc_arg(call, IGNORE_INDEX), VC_I64));
  vc_tensor *classes = vc_masked_fill(c, target, ignored, vc_int(0));
  vc_tensor *gains = pick(c, log_probabilities, axis, classes);
  vc_tensor *weights;
  if (vc_has_arg(call, WEIGHT)) {
    weights = vc_expand(c, class_weights(c, call), vc_shape(log_probabilities));
    weights = pick(c, weights, axis, classes);
    gains = vc_mul(c, gains, weights);
  } else {
    weights = vc_full(c, VC_NO_INTS, vc_int(1), vc_dtype_of(gains));
  }
  if (smoothing > 0) {
    vc_tensor *spread = weighted_sum_over_classes(c, call, log_probabilities);
    gains = vc_add_scaled(c, vc_mul_scalar(c, gains, vc_real(1 - smoothing)), spread,
                          vc_real(smoothing / (double)class_count(call)));
  }
  vc_tensor *losses = vc_masked_fill(c, vc_neg(c, gains), ignored, vc_int(0));
  return reduced(c, losses, vc_masked_fill(c, weights, ignored, vc_int(0)),
                 vc_int_arg(call, REDUCTION));
}

static vc_tensor *loss_for_probabilities(vc_ctx *c, const vc_call *call,
                                         vc_tensor *log_probabilities, double smoothing) {
  vc_tensor *target = vc_tensor_arg(call, TARGET);
  if (vc_require_dtype(call, TARGET, VC_FLOATS) && vc_int_arg(call, IGNORE_INDEX) >= 0)
    vc_fail(c, VC_ERROR_ARGUMENT, "ignore_index does not apply to a target of probabilities");
  if (smoothing > 0)
    target = vc_add_scalar(c, vc_mul_scalar(c, target, vc_real(1 - smoothing)),
                           vc_real(smoothing / (double)class_count(call)));
  vc_tensor *gains = weighted_sum_over_classes(c, call, vc_mul(c, log_probabilities, target));
  return reduced(c, vc_neg(c, gains), NULL, vc_int_arg(call, REDUCTION));
}

static void nll_loss_decompose(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  if (require_scores(c, call))
    out[0] = loss_for_indices(c, call, vc_tensor_arg(call, SELF), 0);
}

static void cross_entropy_decompose(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  double smoothing = vc_real_arg(call, LABEL_SMOOTHING);
  if (smoothing > 1)
    vc_fail(c, VC_ERROR_ARGUMENT, "label_smoothing must be at most 1");
  if (!require_scores(c, call))
    return;
  vc_tensor *self = vc_tensor_arg(call, SELF);
  vc_tensor *log_probabilities = vc_log_softmax(c, self, class_axis(call));
  out[0] = vc_ints_equal(vc_shape(self), vc_shape(vc_tensor_arg(call, TARGET)))
               ? loss_for_probabilities(c, call, log_probabilities, smoothing)
               : loss_for_indices(c, call, log_probabilities, smoothing);
}

#define CLASS_SAMPLES                                                                              \
  "[4, 5], i64[4] index(5)", "f64: [3], i64[] index(3), reduction=2",                              \
      "f32: [0, 3], i64[0] index(3), reduction=0",                                                 \
      "f32: [2, 3], i64[2] range(3, 4) -> class_out_of_range",                                     \
      "f32: [2, 3], i64[3] index(3) -> target_shape_mismatch"

const vc_op vc_nll_loss_op = {
    .schema = "vc::nll_loss(Tensor self, Tensor target, Tensor? weight=None, int reduction=1, "
              "int ignore_index=-100) -> Tensor",
    .decompose = nll_loss_decompose,
    .samples = VC_SAMPLES(CLASS_SAMPLES, "[6, 3], i64[6] index(3), [3] positive, ignore_index=1",
                          "f32: [2, 3], i64[2] index(3), [2] -> weight_shape_mismatch",
                          "f32: [2, 0], i64[2] range(-100, -100) -> no_class_to_pick"),
};

vc_tensor *vc_nll_loss(vc_ctx *c, vc_tensor *self, vc_tensor *target, vc_tensor *weight,
                       vc_loss_reduction reduction, int64_t ignore_index) {
  return vc_apply(c, &vc_nll_loss_op,
                  VC_ARGS(vc_operand(self), vc_operand(target), vc_operand(weight),
                          vc_int(reduction), vc_int(ignore_index)));
}

const vc_op vc_cross_entropy_op = {
    .schema = "vc::cross_entropy(Tensor self, Tensor target, Tensor? weight=None, int reduction=1, "
              "int ignore_index=-100, float label_smoothing=0.0) -> Tensor",
    .decompose = cross_entropy_decompose,
    .samples = VC_SAMPLES(
        CLASS_SAMPLES,
        "f32: [2, 3, 4], i64[2, 4] index(3), [3] positive, ignore_index=1, label_smoothing=0.25",
        "f64: [2, 3], [2, 3] range(0, 1), label_smoothing=0.25",
        "f32: [3], i64[] index(3), label_smoothing=1.5 -> smoothing_too_large"),
};

vc_tensor *vc_cross_entropy(vc_ctx *c, vc_tensor *self, vc_tensor *target, vc_tensor *weight,
                            vc_loss_reduction reduction, int64_t ignore_index,
                            double label_smoothing) {
  return vc_apply(c, &vc_cross_entropy_op,
                  VC_ARGS(vc_operand(self), vc_operand(target), vc_operand(weight),
                          vc_int(reduction), vc_int(ignore_index), vc_real(label_smoothing)));
}
