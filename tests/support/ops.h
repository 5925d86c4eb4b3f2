/* Ops that a test defines for itself. */
#ifndef VC_TESTS_OPS_H
#define VC_TESTS_OPS_H

#include "support/testing.h"

#define register_ops(c, ...) vc_register(c, &(vc_plugin)VC_PLUGIN_TABLE(.ops = VC_OPS(__VA_ARGS__)))

/* A kernel or a decomposition: twice the first argument. */
static inline void twice(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  out[0] = vc_mul_scalar(c, vc_tensor_arg(call, 0), vc_int(2));
}

/* A descriptor with that kernel, and any further fields. */
#define DOUBLING(...)                                                                              \
  { .infer = vc_infer_like_first, .kernel = twice, .schema = __VA_ARGS__ }

static inline vc_tensor *apply_to(vc_ctx *c, const vc_op *op, vc_tensor *x) {
  return vc_apply(c, op, VC_ARGS(vc_operand(x)));
}

static inline void run_op(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *op) {
  out[0] = apply_to(c, op, in[0]);
}

/* vmap of an op of one tensor, over its first axis. */
static inline vc_tensor *vmap_op(vc_ctx *c, const vc_op *op, vc_tensor *x) {
  vc_tensor *result;
  vc_vmap(c, (vc_function){run_op, 1, 1, (void *)op}, (vc_vmap_options){0}, &x, &result);
  return result;
}

#endif
