/* Sums and products. */
#include "ops/arguments.h"
#include "ops/pointwise/family.h"

static vc_tensor *times_alpha(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return vc_real_arg(at->call, 2) == 1 ? d : vc_mul_scalar(c, d, vc_arg(at->call, 2));
}

static double add_real(const double *x) { return x[0] + x[1] * x[2]; }
static int64_t add_integer(const int64_t *x) {
  return (int64_t)((uint64_t)x[0] + (uint64_t)x[1] * (uint64_t)x[2]);
}

#define ADDITION VC_FORMULA_add_scaled, add_real, add_integer, .unscaled = VC_FORMULA_add

const vc_op vc_add_op = {
    .schema = "vc::add(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor",
    VC_POINTWISE(ADDITION, .partials = {vc_partial_of_one, times_alpha}),
    .jvp = vc_jvp_pointwise_linear,
    .transpose = vc_transpose_pointwise,
    .samples = VC_SAMPLES(VC_PAIR_SAMPLES, "[2, 3], [3], alpha=-3", "f32, f64: [4], [4], alpha=0.5",
                          "i32[2], i32[2], alpha=0.5 -> float_alpha"),
    .dtypes = VC_ALL_DTYPES,
};

vc_tensor *vc_add(vc_ctx *c, vc_tensor *self, vc_tensor *other) {
  return vc_apply(c, &vc_add_op, VC_ARGS(vc_operand(self), vc_operand(other)));
}

vc_tensor *vc_add_scaled(vc_ctx *c, vc_tensor *self, vc_tensor *other, vc_scalar alpha) {
  return vc_apply(c, &vc_add_op, VC_ARGS(vc_operand(self), vc_operand(other), alpha));
}

const vc_op vc_add_scalar_op = {
    .schema = "vc::add.Scalar(Tensor self, Scalar other, Scalar alpha=1) -> Tensor",
    VC_POINTWISE(ADDITION, .partials = {vc_partial_of_one}),
    .jvp = vc_jvp_pointwise,
    .samples = VC_SAMPLES("[3, 4], 2", "[], -0.5", "[2, 0], 1", "[37], True",
                          "[2, 1, 5], 300, alpha=-2", "i32[2], 1, alpha=0.5 -> float_alpha"),
    .dtypes = VC_ALL_DTYPES,
};

vc_tensor *vc_add_scalar(vc_ctx *c, vc_tensor *self, vc_scalar other) {
  return vc_apply(c, &vc_add_scalar_op, VC_ARGS(vc_operand(self), other));
}

const vc_op vc_add_in_place_op = {
    .schema = "vc::add_(Tensor(a!) self, Tensor other, *, Scalar alpha=1) -> Tensor(a!)",
    VC_POINTWISE_WITH(vc_infer_pointwise_in_place, ADDITION),
    .samples = VC_SAMPLES("[3, 4], [3, 4]", "[], []", "[2, 3, 4], [3, 1]", "[0, 3], [3]",
                          "[37], [], alpha=-3", "f32[2, 3], [3]", "i8[5], i64[5]",
                          "[3], [2, 3] -> result_too_large", "[3], [4] -> shape_mismatch",
                          "i32[3], f32[3] -> result_dtype"),
    .dtypes = VC_ALL_DTYPES,
};

vc_tensor *vc_add_(vc_ctx *c, vc_tensor *self, vc_tensor *other) {
  return vc_apply(c, &vc_add_in_place_op, VC_ARGS(vc_operand(self), vc_operand(other)));
}

static double sub_real(const double *x) { return x[0] - x[1] * x[2]; }
static int64_t sub_integer(const int64_t *x) {
  return (int64_t)((uint64_t)x[0] - (uint64_t)x[1] * (uint64_t)x[2]);
}
static vc_tensor *sub_by_other(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return vc_neg(c, times_alpha(c, at, d));
}

const vc_op vc_sub_op = {
    .schema = "vc::sub(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor",
    VC_POINTWISE(VC_FORMULA_sub_scaled, sub_real, sub_integer, VC_TYPING_NUMBERS,
                 .unscaled = VC_FORMULA_sub, .partials = {vc_partial_of_one, sub_by_other}),
    .jvp = vc_jvp_pointwise_linear,
    .transpose = vc_transpose_pointwise,
    .samples = VC_SAMPLES(VC_PAIR_SAMPLES, "[2, 3], [3], alpha=-3", "f32, f64: [4], [4], alpha=0.5",
                          "[3], bool[3] -> bool_operand"),
    .dtypes = VC_NUMBERS,
};

vc_tensor *vc_sub(vc_ctx *c, vc_tensor *self, vc_tensor *other) {
  return vc_apply(c, &vc_sub_op, VC_ARGS(vc_operand(self), vc_operand(other)));
}

vc_tensor *vc_sub_scaled(vc_ctx *c, vc_tensor *self, vc_tensor *other, vc_scalar alpha) {
  return vc_apply(c, &vc_sub_op, VC_ARGS(vc_operand(self), vc_operand(other), alpha));
}

static double mul_real(const double *x) { return x[0] * x[1]; }
static int64_t mul_integer(const int64_t *x) { return (int64_t)((uint64_t)x[0] * (uint64_t)x[1]); }
static vc_tensor *mul_by_self(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return vc_mul(c, d, at->other);
}
static vc_tensor *mul_by_other(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return vc_mul(c, d, at->self);
}

static void transpose_mul(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  if (vc_is_linear_arg(call, 0) != vc_is_linear_arg(call, 1))
    vc_transpose_pointwise(c, call, cotangents);
}

VC_BINARY_OP(mul,
             VC_POINTWISE(VC_FORMULA_mul, mul_real, mul_integer, .typing = VC_TYPING_ANY,
                          .partials = {mul_by_self, mul_by_other}),
             .jvp = vc_jvp_pointwise, .transpose = transpose_mul,
             .samples = VC_SAMPLES(VC_PAIR_SAMPLES), .dtypes = VC_ALL_DTYPES);

const vc_op vc_mul_in_place_op = {
    .schema = "vc::mul_(Tensor(a!) self, Tensor other) -> Tensor(a!)",
    VC_POINTWISE_WITH(vc_infer_pointwise_in_place, VC_FORMULA_mul, mul_real, mul_integer,
                      .typing = VC_TYPING_ANY),
    .samples = VC_SAMPLES(VC_FEW_PAIR_SAMPLES("", ""), "i8[5], i64[5]",
                          "[3], [2, 3] -> result_too_large", "i32[3], f32[3] -> result_dtype"),
    .dtypes = VC_ALL_DTYPES,
};

vc_tensor *vc_mul_(vc_ctx *c, vc_tensor *self, vc_tensor *other) {
  return vc_apply(c, &vc_mul_in_place_op, VC_ARGS(vc_operand(self), vc_operand(other)));
}

static vc_tensor *mul_scalar_partial(vc_ctx *c, const vc_point *at, vc_tensor *d) {
  return vc_mul_scalar(c, d, vc_arg(at->call, 1));
}

const vc_op vc_mul_scalar_op = {
    .schema = "vc::mul.Scalar(Tensor self, Scalar other) -> Tensor",
    VC_POINTWISE(VC_FORMULA_mul, mul_real, mul_integer, .typing = VC_TYPING_ANY,
                 .partials = {mul_scalar_partial}),
    .jvp = vc_jvp_pointwise,
    .transpose = vc_transpose_pointwise,
    .samples = VC_SAMPLES("[3, 4], 2", "[], -0.5", "[2, 0], 3", "[37], True", "[2, 1, 5], 0"),
    .dtypes = VC_ALL_DTYPES,
};

vc_tensor *vc_mul_scalar(vc_ctx *c, vc_tensor *self, vc_scalar other) {
  return vc_apply(c, &vc_mul_scalar_op, VC_ARGS(vc_operand(self), other));
}

static void infer_addcmul(vc_ctx *c, vc_call *call) {
  vc_dtype dtype = VC_BOOL;
  vc_ints shape = VC_NO_INTS;
  for (int i = 0; i < 3; i++) {
    dtype = vc_promote(dtype, vc_dtype_of(vc_tensor_arg(call, i)));
    shape = vc_broadcast_shapes(c, shape, vc_shape(vc_tensor_arg(call, i)));
  }
  if (dtype == VC_BOOL)
    vc_fail(c, VC_ERROR_ARGUMENT, "the tensors must not all be bool");
  vc_require_in_range(c, call, 3, dtype);
  vc_declare_result(call, dtype, shape);
}

static void decompose_addcmul(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_tensor *value = vc_constant(c, vc_result_dtype(call, 0), vc_arg(call, 3));
  vc_tensor *product = vc_mul(c, vc_mul(c, value, vc_tensor_arg(call, 1)), vc_tensor_arg(call, 2));
  out[0] = vc_add(c, vc_tensor_arg(call, 0), product);
}

const vc_op vc_addcmul_op = {
    .schema =
        "vc::addcmul(Tensor self, Tensor tensor1, Tensor tensor2, *, Scalar value=1) -> Tensor",
    .infer = infer_addcmul,
    .decompose = decompose_addcmul,
    .samples =
        VC_SAMPLES("[37], [37], [37]", "[], [], []", "[2, 1], [3], [], value=-2.5", "[0], [1], [0]",
                   "f32: [3], i8[3], f64[3]", "[3], [3], [4] -> shape_mismatch",
                   "bool[3], bool[3], bool[3] -> all_bool"),
    .dtypes = VC_FLOATS | VC_DTYPE_BIT(VC_I32),
};

vc_tensor *vc_addcmul(vc_ctx *c, vc_tensor *self, vc_tensor *tensor1, vc_tensor *tensor2,
                      vc_scalar value) {
  return vc_apply(c, &vc_addcmul_op,
                  VC_ARGS(vc_operand(self), vc_operand(tensor1), vc_operand(tensor2), value));
}
