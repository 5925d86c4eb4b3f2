#include "base/array.h"
#include "ops/library.h"

static void copy_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  vc_array_copy(vc_array_of(c, out[0]), vc_array_arg(call, 0));
}

static void infer_to(vc_ctx *c, vc_call *call) {
  vc_declare_result(call, vc_dtype_arg(call, 1), vc_shape(vc_tensor_arg(call, 0)));
}

static void infer_assign(vc_ctx *c, vc_call *call) {
  vc_ints shape = vc_shape(vc_tensor_arg(call, 0));
  if (!vc_ints_equal(shape, vc_broadcast_shapes(c, shape, vc_shape(vc_tensor_arg(call, 1)))))
    vc_fail(c, VC_ERROR_ARGUMENT, "src does not broadcast to the shape of self");
  vc_infer_like_first(c, call);
}

static void assign_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  const vc_array *source = vc_array_of(c, vc_clone(c, vc_tensor_arg(call, 1)));
  if (!vc_failed(c))
    vc_array_copy(vc_array_of(c, out[0]), source);
}

static const vc_op clone_op = {.schema = "vc::clone(Tensor self) -> Tensor",
                               .infer = vc_infer_like_first,
                               .kernel = copy_kernel,
                               .rule = vc_rule_pointwise,
                               .samples = VC_SAMPLES("[3, 4]")};

static const vc_op to_op = {.schema = "vc::to(Tensor self, ScalarType dtype) -> Tensor",
                            .infer = infer_to,
                            .kernel = copy_kernel,
                            .rule = vc_rule_pointwise,
                            .samples = VC_SAMPLES("[3, 4], f64")};

static const vc_op assign_op = {.schema = "vc::copy_(Tensor(a!) self, Tensor src) -> Tensor(a!)",
                                .infer = infer_assign,
                                .kernel = assign_kernel,
                                .rule = vc_rule_pointwise,
                                .samples = VC_SAMPLES("[3, 4], [4]")};

vc_tensor *vc_clone(vc_ctx *c, vc_tensor *self) {
  return vc_apply(c, &clone_op, VC_ARGS(vc_operand(self)));
}

vc_tensor *vc_to(vc_ctx *c, vc_tensor *self, vc_dtype dtype) {
  return vc_apply(c, &to_op, VC_ARGS(vc_operand(self), vc_int(dtype)));
}

vc_tensor *vc_copy_(vc_ctx *c, vc_tensor *self, vc_tensor *source) {
  return vc_apply(c, &assign_op, VC_ARGS(vc_operand(self), vc_operand(source)));
}

const vc_op *const vc_pointwise_ops[] = {&clone_op, &to_op, &assign_op, NULL};
