/* Writing derivative rules. An op needs one, `jvp`; reverse mode runs that with traced tangents and
 * then transposes the ops that it used on them. A derivative that is zero is NULL throughout. */
#ifndef VMAPCHECK_DERIVATIVE_H
#define VMAPCHECK_DERIVATIVE_H

#include "op.h"

/* In a jvp rule, the tensor arguments are the primals, and at least one has a tangent. */
VC_API vc_tensor *vc_tangent_arg(const vc_call *call, int index);
VC_API vc_tensor *vc_tangent_item(const vc_call *call, int index, int item);
/* What the op has given for the primals. */
VC_API vc_tensor *vc_primal_result(const vc_call *call, int index);

/* The sum of two derivatives, either of which may be NULL. */
VC_API vc_tensor *vc_add_derivatives(vc_ctx *c, vc_tensor *a, vc_tensor *b);
/* The derivative itself, or for NULL a view of one zero with the type of `like`. It is for the ops
 * that cannot do without, as cat cannot. */
VC_API vc_tensor *vc_zeros_if_null(vc_ctx *c, vc_tensor *derivative, const vc_tensor *like);

/* Stock rules. The op is linear in all its floating tensors together, as sum and gather are. */
VC_API vc_jvp_fn vc_jvp_linear;
/* It is linear in each of them alone, as mul and matmul are. */
VC_API vc_jvp_fn vc_jvp_multilinear;
/* It is constant wherever it is smooth, as floor is. */
VC_API vc_jvp_fn vc_jvp_zero;

/* In a transpose rule, the linear arguments have only a dtype and a shape; the others have their
 * values. At least one result has a cotangent. */
VC_API bool vc_is_linear_arg(const vc_call *call, int index);
VC_API bool vc_is_linear_item(const vc_call *call, int index, int item);
/* Every linear argument must be given its cotangent: any that is not is an error, which is how a
 * rule refuses a call that is not linear. The cotangent is summed over the axes along which the
 * argument was broadcast, and converted to its dtype. */
VC_API void vc_pass_back(const vc_call *call, int index, vc_tensor *cotangent);
VC_API void vc_pass_back_item(const vc_call *call, int index, int item, vc_tensor *cotangent);

#endif
