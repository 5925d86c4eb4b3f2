/* What the tests of derivatives share. */
#ifndef VC_TESTS_AUTODIFF_FUNCTIONS_H
#define VC_TESTS_AUTODIFF_FUNCTIONS_H

#include "support/ops.h"

#define FUNCTION(name)                                                                             \
  static void name(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user)
#define UNARY(run, user) ((vc_function){run, 1, 1, (void *)(user)})
#define TENSORS(...) ((vc_tensor *[]){__VA_ARGS__})
#define VECTOR(c, ...) vector_of(c, VALUES(__VA_ARGS__))
#define assert_vector(c, actual, ...) assert_close(c, actual, VECTOR(c, __VA_ARGS__), 8)

static inline vc_tensor *vector_of(vc_ctx *c, values items) {
  return tensor_of(c, VC_F64, VC_INTS(items.count), items);
}

static inline vc_tensor *number(vc_ctx *c, double value) {
  return vc_constant(c, VC_F64, vc_real(value));
}

static inline vc_tensor *ones_like(vc_ctx *c, vc_tensor *x) {
  return vc_full(c, vc_shape(x), vc_int(1), vc_dtype_of(x));
}

static inline vc_tensor *total(vc_ctx *c, vc_tensor *x) {
  return vc_sum(c, vc_reshape(c, x, VC_INTS(vc_count(x))), VC_INTS(0), false);
}

/* The derivative of an elementwise function, by either mode. */
typedef vc_tensor *slope_fn(vc_ctx *c, vc_function function, vc_tensor *x);

static inline vc_tensor *by_jvp(vc_ctx *c, vc_function function, vc_tensor *x) {
  vc_jvp(c, function, &x, TENSORS(ones_like(c, x)), NULL, &x);
  return x;
}

static inline vc_tensor *by_vjp(vc_ctx *c, vc_function function, vc_tensor *x) {
  vc_pullback *pullback = vc_vjp(c, function, &x, VC_NO_INTS, &x);
  vc_pull_back(c, pullback, TENSORS(ones_like(c, x)), &x);
  vc_pullback_free(pullback);
  return x;
}

/* test::product multiplies two tensors of one shape, and has no batching rule. */

static inline void product_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  for (int64_t i = 0; i < vc_count(out[0]); i++)
    vc_write(vc_array_of(c, out[0]), i,
             vc_read(vc_array_arg(call, 0), i) * vc_read(vc_array_arg(call, 1), i));
}

static inline void product_transpose(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  int linear = vc_is_linear_arg(call, 0) ? 0 : 1;
  if (!vc_is_linear_arg(call, 1 - linear))
    vc_pass_back(call, linear,
                 vc_apply(c, vc_call_op(call),
                          VC_ARGS(vc_operand(cotangents[0]), vc_arg(call, 1 - linear))));
}

static inline void register_product(vc_ctx *c) {
  static const vc_op product_op = {.schema = "test::product(Tensor a, Tensor b) -> Tensor",
                                   .infer = vc_infer_like_first,
                                   .kernel = product_kernel,
                                   .jvp = vc_jvp_multilinear,
                                   .transpose = product_transpose};
  register_ops(c, &product_op);
}

static inline vc_tensor *product(vc_ctx *c, vc_tensor *a, vc_tensor *b) {
  return vc_apply(c, vc_find_op(c, "test::product"), VC_ARGS(vc_operand(a), vc_operand(b)));
}

#endif
