/* Putting a constant in the place of some elements. */
#include <float.h>
#include <math.h>

#include "ops/arguments.h"
#include "ops/pointwise/family.h"

static vc_tensor *bound_of(vc_ctx *c, const vc_call *call, int index) {
  return vc_constant(c, vc_result_dtype(call, 0), vc_arg(call, index));
}

static void infer_clamp(vc_ctx *c, vc_call *call) {
  const vc_tensor *self = vc_tensor_arg(call, 0);
  vc_dtype dtype = vc_dtype_of(self);
  for (int i = 1; i <= 2; i++)
    if (vc_has_arg(call, i))
      dtype = vc_promote_scalar(dtype, vc_arg(call, i));
  if (!vc_has_arg(call, 1) && !vc_has_arg(call, 2))
    vc_fail(c, VC_ERROR_ARGUMENT, "`min` and `max` must not both be None");
  if (dtype == VC_BOOL)
    vc_fail(c, VC_ERROR_ARGUMENT, "`self` and its bounds must not all be bool");
  vc_require_in_range(c, call, 1, dtype);
  vc_require_in_range(c, call, 2, dtype);
  vc_declare_result(call, dtype, vc_shape(self));
}

static void decompose_clamp(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_tensor_arg(call, 0);
  if (vc_has_arg(call, 1))
    out[0] = vc_maximum(c, out[0], bound_of(c, call, 1));
  if (vc_has_arg(call, 2))
    out[0] = vc_minimum(c, out[0], bound_of(c, call, 2));
}

/* Nothing passes at a bound, where the decomposition would let half through. */
static void clamp_jvp(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *self = vc_tensor_arg(call, 0);
  vc_tensor *zero = vc_constant_like(c, self, 0);
  out[0] = vc_tangent_arg(call, 0);
  if (vc_has_arg(call, 1))
    out[0] = vc_where(c, vc_lt(c, bound_of(c, call, 1), self), out[0], zero);
  if (vc_has_arg(call, 2))
    out[0] = vc_where(c, vc_lt(c, self, bound_of(c, call, 2)), out[0], zero);
}

const vc_op vc_clamp_op = {
    .schema = "vc::clamp(Tensor self, Scalar? min=None, Scalar? max=None) -> Tensor",
    .infer = infer_clamp,
    .decompose = decompose_clamp,
    .jvp = clamp_jvp,
    .samples = VC_SAMPLES("[3, 4], -1, 1", "[], min=0", "[37], max=0.5", "[2, 0], 0, 1",
                          "[5], 1, -1", "[3] -> no_bound", "i8[3], max=300 -> bound_range",
                          "bool[3], False, True -> all_bool"),
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
};

vc_tensor *vc_clamp(vc_ctx *c, vc_tensor *self, vc_scalar min, vc_scalar max) {
  return vc_apply(c, &vc_clamp_op, VC_ARGS(vc_operand(self), min, max));
}

static vc_tensor *fill_where(vc_ctx *c, vc_tensor *mask, vc_scalar value, vc_tensor *self) {
  return vc_where(c, mask, vc_constant(c, vc_dtype_of(self), value), self);
}

static void check_mask_and_value(vc_ctx *c, const vc_call *call) {
  if (vc_require_dtype(call, 1, VC_ONLY_BOOL))
    vc_require_in_range(c, call, 2, vc_dtype_of(vc_tensor_arg(call, 0)));
}

static void infer_masked_fill(vc_ctx *c, vc_call *call) {
  const vc_tensor *self = vc_tensor_arg(call, 0);
  check_mask_and_value(c, call);
  vc_declare_result(call, vc_dtype_of(self),
                    vc_broadcast_shapes(c, vc_shape(self), vc_shape(vc_tensor_arg(call, 1))));
}

static void decompose_masked_fill(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = fill_where(c, vc_tensor_arg(call, 1), vc_arg(call, 2), vc_tensor_arg(call, 0));
}

#define MASKED_FILL_SAMPLES                                                                        \
  "[3, 4], bool[4], 2", "[], bool[], -1.5", "[5], bool[], True", "[0], bool[1], 0",                \
      "[3], i32[3], 1 -> mask_not_bool", "i8[3], bool[3], 300 -> value_range"

const vc_op vc_masked_fill_op = {
    .schema = "vc::masked_fill(Tensor self, Tensor mask, Scalar value) -> Tensor",
    .infer = infer_masked_fill,
    .decompose = decompose_masked_fill,
    .samples =
        VC_SAMPLES(MASKED_FILL_SAMPLES, "[], bool[3], 0", "[3], bool[4], 1 -> shape_mismatch"),
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
};

vc_tensor *vc_masked_fill(vc_ctx *c, vc_tensor *self, vc_tensor *mask, vc_scalar value) {
  return vc_apply(c, &vc_masked_fill_op, VC_ARGS(vc_operand(self), vc_operand(mask), value));
}

static void infer_masked_fill_in_place(vc_ctx *c, vc_call *call) {
  check_mask_and_value(c, call);
  vc_infer_overwrite(c, call, vc_shape(vc_tensor_arg(call, 1)));
}

static void masked_fill_in_place_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  const vc_array *self = vc_array_of(c, out[0]);
  const vc_array *value = vc_array_of(c, vc_constant(c, self->dtype, vc_arg(call, 2)));
  if (!vc_failed(c))
    vc_map_in_place(c, &(vc_mapping){.formula = VC_FORMULA_where,
                                     .dtype = self->dtype,
                                     .count = 4,
                                     .operands = {self, vc_array_arg(call, 1), value, self}});
}

static void masked_fill_in_place_reference(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_copy_(c, out[0], fill_where(c, vc_tensor_arg(call, 1), vc_arg(call, 2), out[0]));
}

const vc_op vc_masked_fill_in_place_op = {
    .schema = "vc::masked_fill_(Tensor(a!) self, Tensor mask, Scalar value) -> Tensor(a!)",
    .infer = infer_masked_fill_in_place,
    .kernel = masked_fill_in_place_kernel,
    .reference = masked_fill_in_place_reference,
    .rule = vc_rule_pointwise,
    .samples = VC_SAMPLES(MASKED_FILL_SAMPLES, "[], bool[3], 0 -> result_too_large"),
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
};

vc_tensor *vc_masked_fill_(vc_ctx *c, vc_tensor *self, vc_tensor *mask, vc_scalar value) {
  return vc_apply(c, &vc_masked_fill_in_place_op,
                  VC_ARGS(vc_operand(self), vc_operand(mask), value));
}

enum { FOR_NAN = 1, FOR_POSITIVE, FOR_NEGATIVE };

static vc_scalar replacement(const vc_call *call, int index) {
  double most = vc_result_dtype(call, 0) == VC_F32 ? FLT_MAX : DBL_MAX;
  const double defaults[] = {[FOR_POSITIVE] = most, [FOR_NEGATIVE] = -most};
  return vc_real(vc_has_arg(call, index) ? vc_real_arg(call, index) : defaults[index]);
}

static void decompose_nan_to_num(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *self = vc_tensor_arg(call, 0);
  if (vc_dtype_is_discrete(vc_dtype_of(self))) {
    out[0] = vc_clone(c, self);
    return;
  }
  vc_tensor *above = vc_eq(c, self, vc_constant_like(c, self, INFINITY));
  vc_tensor *below = vc_eq(c, self, vc_constant_like(c, self, -INFINITY));
  out[0] = fill_where(c, vc_isnan(c, self), replacement(call, FOR_NAN), self);
  out[0] = fill_where(c, above, replacement(call, FOR_POSITIVE), out[0]);
  out[0] = fill_where(c, below, replacement(call, FOR_NEGATIVE), out[0]);
}

static void nan_to_num_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_dtype dtype = vc_result_dtype(call, 0);
  vc_mapping mapping = {
      .dtype = dtype, .count = 2, .operands = {vc_array_of(c, out[0]), vc_array_arg(call, 0)}};
  if (vc_dtype_is_discrete(dtype)) {
    vc_map(c, &mapping);
    return;
  }
  const vc_link_end result = {.kind = VC_LINK_OPERAND, .index = 0};
  const vc_link_end self = {.kind = VC_LINK_OPERAND, .index = 1};
  const vc_link_end finite = {.kind = VC_LINK_BUFFER, .index = 0};
  vc_link_end values[FOR_NEGATIVE + 1];
  for (int i = FOR_NAN; i <= FOR_NEGATIVE; i++) {
    values[i].kind = VC_LINK_CONSTANT;
    vc_store_scalar(&values[i].constant, dtype, replacement(call, i));
  }
  const vc_link links[] = {
      {{VC_FORMULA_replace_infinities, dtype, .input_count = 3},
       {finite, self, values[FOR_POSITIVE], values[FOR_NEGATIVE]}},
      {{VC_FORMULA_where_nan, dtype, .input_count = 3}, {result, self, values[FOR_NAN], finite}},
  };
  mapping.formula = VC_FORMULA_where_nan;
  mapping.links = links;
  mapping.link_count = 2;
  mapping.buffer_count = 1;
  vc_map(c, &mapping);
}

const vc_op vc_nan_to_num_op = {
    .schema = "vc::nan_to_num(Tensor self, float? nan=None, float? posinf=None, float? "
              "neginf=None) -> Tensor",
    .infer = vc_infer_like_first,
    .kernel = nan_to_num_kernel,
    .reference = vc_kernel_by_decomposition,
    .decompose = decompose_nan_to_num,
    .rule = vc_rule_pointwise,
    .samples = VC_SAMPLES(VC_SINGLE_SAMPLES(""), "[2, 5], nan=0.5, posinf=7.0, neginf=-3.0"),
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
};

vc_tensor *vc_nan_to_num(vc_ctx *c, vc_tensor *self, vc_scalar nan, vc_scalar posinf,
                         vc_scalar neginf) {
  return vc_apply(c, &vc_nan_to_num_op, VC_ARGS(vc_operand(self), nan, posinf, neginf));
}
