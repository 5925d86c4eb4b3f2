/* The Jacobian of a pointwise op is diagonal, and so its own transpose: the same partials serve
 * both directions. */
#include "ops/pointwise/family.h"

static vc_tensor *tensor_or_null(const vc_call *call, int index) {
  bool is_tensor = index < vc_arg_count(call) && vc_arg(call, index).kind == VC_VALUE_TENSOR;
  return is_tensor ? vc_tensor_arg(call, index) : NULL;
}

static vc_point point_of(const vc_call *call, vc_tensor *result) {
  return (vc_point){call, tensor_or_null(call, 0), tensor_or_null(call, 1), result};
}

vc_tensor *vc_promoted_arg(vc_ctx *c, const vc_point *at, int index) {
  vc_value arg = vc_arg(at->call, index);
  vc_dtype dtype = vc_dtype_of(at->result);
  return arg.kind == VC_VALUE_TENSOR ? vc_as_dtype(c, arg.tensor, dtype)
                                     : vc_constant(c, dtype, arg);
}

vc_tensor *vc_partial_of_one(vc_ctx *c, const vc_point *at, vc_tensor *d) { return d; }

void vc_jvp_pointwise(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  const vc_pointwise *op = vc_op_data(call);
  vc_point at = point_of(call, vc_primal_result(call, 0));
  for (int i = 0; i < VC_FORMULA_INPUTS; i++) {
    vc_tensor *tangent = op->partials[i] ? vc_tangent_arg(call, i) : NULL;
    if (!tangent)
      continue;
    tangent = vc_as_dtype(c, tangent, vc_dtype_of(at.result));
    out[0] = vc_add_derivatives(c, out[0], op->partials[i](c, &at, tangent));
  }
}

/* If no tangent is missing, they all take one pass through the op itself. */
void vc_jvp_pointwise_linear(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  const vc_pointwise *op = vc_op_data(call);
  bool has_all = true;
  for (int i = 0; i < VC_FORMULA_INPUTS; i++)
    has_all = has_all && (!op->partials[i] || vc_tangent_arg(call, i));
  (has_all ? vc_jvp_linear : vc_jvp_pointwise)(c, call, out);
}

void vc_transpose_pointwise(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  const vc_pointwise *op = vc_op_data(call);
  vc_point at = point_of(call, NULL);
  for (int i = 0; i < VC_FORMULA_INPUTS; i++)
    if (op->partials[i] && vc_is_linear_arg(call, i))
      vc_pass_back(call, i, op->partials[i](c, &at, cotangents[0]));
}

void vc_transpose_first(vc_ctx *c, const vc_call *call, vc_tensor *const *cotangents) {
  if (!vc_is_linear_arg(call, 1))
    vc_transpose_pointwise(c, call, cotangents);
}
