/* Ops that read no values. Those that take no tensor have nothing to batch, and need no rule. */
#include "ops/arguments.h"
#include "ops/shape/shape.h"

static vc_dtype dtype_arg_or(const vc_call *call, int index, vc_dtype if_none) {
  return vc_has_arg(call, index) ? vc_dtype_arg(call, index) : if_none;
}

static void infer_full(vc_ctx *c, vc_call *call) {
  vc_scalar value = vc_arg(call, 1);
  vc_dtype dtype = dtype_arg_or(call, 2, vc_promote_scalar(VC_BOOL, value));
  vc_require_fit(c, call, 1, dtype);
  vc_declare_result(call, dtype, vc_ints_arg(call, 0));
}

static void full_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_copy_(c, out[0], vc_constant(c, vc_dtype_of(out[0]), vc_arg(call, 1)));
}

const vc_op vc_full_op = {
    .schema = "vc::full(SymInt[] size, Scalar fill_value, *, ScalarType? dtype=None) -> Tensor",
    .infer = infer_full,
    .kernel = full_kernel,
    .dtypes = VC_DTYPE_BIT(VC_F32),
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES("[3, 4], 1.5", "[2], True", "[], -7", "[0, 3], 2, dtype=f64",
                          "[3], -2.5, dtype=i32", "[3], 128, dtype=i8 -> value_does_not_fit",
                          "[-1], 0 -> negative_extent"),
};

vc_tensor *vc_full(vc_ctx *c, vc_ints size, vc_scalar value, vc_dtype dtype) {
  return vc_apply(c, &vc_full_op, VC_ARGS(vc_int_list(size), value, vc_int(dtype)));
}

static void infer_arange(vc_ctx *c, vc_call *call) {
  int64_t end = vc_int_arg(call, 0);
  vc_dtype dtype = dtype_arg_or(call, 1, VC_I64);
  if (end < 0)
    vc_fail(c, VC_ERROR_ARGUMENT, "`end` is negative");
  else if (dtype == VC_BOOL)
    vc_fail(c, VC_ERROR_ARGUMENT, "`dtype` must be a number, not bool");
  else
    vc_declare_result(call, dtype, VC_INTS(end));
}

static void arange_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  bool converts = vc_dtype_of(out[0]) != VC_I64;
  vc_tensor *counted = converts ? vc_empty(c, VC_I64, vc_shape(out[0])) : out[0];
  const vc_array *array = vc_array_of(c, counted);
  int64_t *numbers = array->data;
  for (int64_t i = 0, count = vc_array_count(array); i < count; i++)
    numbers[i] = i;
  if (converts)
    vc_copy_(c, out[0], counted);
}

const vc_op vc_arange_op = {
    .schema = "vc::arange(SymInt end, *, ScalarType? dtype=None) -> Tensor",
    .infer = infer_arange,
    .kernel = arange_kernel,
    .dtypes = VC_DTYPE_BIT(VC_I64),
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES("5", "0", "4, dtype=f32", "3, dtype=i8", "-1 -> negative_extent",
                          "2, dtype=bool -> not_a_number"),
};

vc_tensor *vc_arange(vc_ctx *c, int64_t end, vc_dtype dtype) {
  return vc_apply(c, &vc_arange_op, VC_ARGS(vc_int(end), vc_int(dtype)));
}

static void infer_eye(vc_ctx *c, vc_call *call) {
  vc_declare_result(call, dtype_arg_or(call, 2, VC_F32),
                    VC_INTS(vc_int_arg(call, 0), vc_int_arg(call, 1)));
}

static void eye_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_copy_(c, out[0], vc_constant(c, vc_dtype_of(out[0]), vc_int(0)));
  vc_copy_(c, vc_diagonal(c, out[0], 0, 0, 1), vc_constant(c, vc_dtype_of(out[0]), vc_int(1)));
}

const vc_op vc_eye_op = {
    .schema = "vc::eye.m(SymInt n, SymInt m, *, ScalarType? dtype=None) -> Tensor",
    .infer = infer_eye,
    .kernel = eye_kernel,
    .dtypes = VC_DTYPE_BIT(VC_F32),
    .flags = VC_OP_EXACT,
    .samples =
        VC_SAMPLES("3, 4", "3, 2, dtype=bool", "0, 2, dtype=i64", "2, -1 -> negative_extent"),
};

vc_tensor *vc_eye(vc_ctx *c, int64_t n, int64_t m, vc_dtype dtype) {
  return vc_apply(c, &vc_eye_op, VC_ARGS(vc_int(n), vc_int(m), vc_int(dtype)));
}

static void infer_zeros_like(vc_ctx *c, vc_call *call) {
  const vc_tensor *self = vc_tensor_arg(call, 0);
  vc_declare_result(call, dtype_arg_or(call, 1, vc_dtype_of(self)), vc_shape(self));
}

static void zeros_like_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_copy_(c, out[0], vc_constant(c, vc_dtype_of(out[0]), vc_int(0)));
}

/* Unlike those of full, these zeros are batched if `self` is, so each lane can write to its own. */
const vc_op vc_zeros_like_op = {
    .schema = "vc::zeros_like(Tensor self, *, ScalarType? dtype=None) -> Tensor",
    .infer = infer_zeros_like,
    .kernel = zeros_like_kernel,
    .rule = vc_rule_pointwise,
    .jvp = vc_jvp_zero,
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
    .samples = VC_SAMPLES("[3, 4]", "[]", "[0, 3]", "[2], dtype=i32"),
};

vc_tensor *vc_zeros_like(vc_ctx *c, vc_tensor *self) {
  return vc_apply(c, &vc_zeros_like_op, VC_ARGS(vc_operand(self)));
}
