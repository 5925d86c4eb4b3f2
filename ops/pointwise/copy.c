/* Copies: to new memory, to another dtype, or over an existing tensor. */
#include "base/array.h"
#include "ops/map.h"
#include "ops/pointwise/family.h"

static vc_mapping copying(vc_ctx *c, vc_tensor *to, const vc_array *from) {
  return (vc_mapping){.count = 2, .operands = {vc_array_of(c, to), from}};
}

static void copy_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_mapping mapping = copying(c, out[0], vc_array_arg(call, 0));
  vc_map(c, &mapping);
}

static void copy_reference(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_array_copy(vc_array_of(c, out[0]), vc_array_arg(call, 0));
}

static void transpose_copy(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  vc_pass_back(call, 0, cotangents[0]);
}

const vc_op vc_clone_op = {
    .schema = "vc::clone(Tensor self) -> Tensor",
    .infer = vc_infer_like_first,
    .kernel = copy_kernel,
    .reference = copy_reference,
    .rule = vc_rule_pointwise,
    .jvp = vc_jvp_linear,
    .transpose = transpose_copy,
    .samples = VC_SAMPLES("[3, 4]", "[]", "[37]", "[2, 0]", "[2, 1, 5]", "[17, 18]"),
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
};

vc_tensor *vc_clone(vc_ctx *c, vc_tensor *self) {
  return vc_apply(c, &vc_clone_op, VC_ARGS(vc_operand(self)));
}

static void infer_to(vc_ctx *c, vc_call *call) {
  vc_declare_result(call, vc_dtype_arg(call, 1), vc_shape(vc_tensor_arg(call, 0)));
}

const vc_op vc_to_op = {
    .schema = "vc::to(Tensor self, ScalarType dtype) -> Tensor",
    .infer = infer_to,
    .kernel = copy_kernel,
    .reference = copy_reference,
    .rule = vc_rule_pointwise,
    .jvp = vc_jvp_linear,
    .transpose = transpose_copy,
    .samples = VC_SAMPLES("[3, 4], f64", "[], f32", "[37], i32", "[2, 0], f32", "[2, 1, 5], bool",
                          "[6], i8", "[2, 3], i64"),
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
};

vc_tensor *vc_to(vc_ctx *c, vc_tensor *self, vc_dtype dtype) {
  return vc_apply(c, &vc_to_op, VC_ARGS(vc_operand(self), vc_int(dtype)));
}

static void infer_overwrite(vc_ctx *c, vc_call *call) {
  vc_infer_overwrite(c, call, vc_shape(vc_tensor_arg(call, 1)));
}

static void overwrite_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_mapping mapping = copying(c, out[0], vc_array_arg(call, 1));
  vc_map_in_place(c, &mapping);
}

static void overwrite_reference(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  const vc_array *source = vc_array_of(c, vc_clone(c, vc_tensor_arg(call, 1)));
  if (!vc_failed(c))
    vc_array_copy(vc_array_of(c, out[0]), source);
}

const vc_op vc_copy_in_place_op = {
    .schema = "vc::copy_(Tensor(a!) self, Tensor src) -> Tensor(a!)",
    .infer = infer_overwrite,
    .kernel = overwrite_kernel,
    .reference = overwrite_reference,
    .rule = vc_rule_pointwise,
    .samples = VC_SAMPLES("[3, 4], [3, 4]", "[], []", "[2, 3, 4], [3, 1]", "[37], []",
                          "[0, 3], [3]", "[2, 3], f64[3]", "[3], [2, 3] -> result_too_large",
                          "[3], [4] -> shape_mismatch"),
    .dtypes = VC_ALL_DTYPES,
    .flags = VC_OP_EXACT,
};

vc_tensor *vc_copy_(vc_ctx *c, vc_tensor *self, vc_tensor *source) {
  return vc_apply(c, &vc_copy_in_place_op, VC_ARGS(vc_operand(self), vc_operand(source)));
}
