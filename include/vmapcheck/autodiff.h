/* Derivatives of functions. These compose with each other, with vmap and with tracing.
 *
 * `wrt` lists the inputs to differentiate by, which must be floats; the empty list means all. An op
 * that has no derivative, or writes in place, is a VC_ERROR_NO_DERIVATIVE. Outputs that are not
 * floats are passed along, and their derivatives are NULL. Each `out` may be NULL. */
#ifndef VMAPCHECK_AUTODIFF_H
#define VMAPCHECK_AUTODIFF_H

#include "vmap.h"

/* Forward mode. A tangent has the type of its input; NULL holds that input constant. */
VC_API void vc_jvp(vc_ctx *c, vc_function function, vc_tensor *const *in,
                   vc_tensor *const *tangents, vc_tensor **out, vc_tensor **out_tangents);

/* Reverse mode. It runs the function now, and keeps what the way back needs. A pullback must be
 * freed before its context is; after an error it is NULL, which the other two take. */
typedef struct vc_pullback vc_pullback;
VC_API vc_pullback *vc_vjp(vc_ctx *c, vc_function function, vc_tensor *const *in, vc_ints wrt,
                           vc_tensor **out);
/* A cotangent has the type of its output; NULL is zero. It sets a gradient for each of `wrt`, and
 * may be called many times, also under vmap. */
VC_API void vc_pull_back(vc_ctx *c, const vc_pullback *pullback, vc_tensor *const *cotangents,
                         vc_tensor **gradients);
VC_API void vc_pullback_free(vc_pullback *pullback);

/* The gradients of the first output, which must be a float of rank 0, for each of `wrt`. */
VC_API void vc_grad(vc_ctx *c, vc_function function, vc_tensor *const *in, vc_ints wrt,
                    vc_tensor **out, vc_tensor **gradients);

/* For the first output a Jacobian for each of `wrt`, then for the second, and so on. Each has the
 * output's axes and then the input's. Forward mode suits small inputs, and reverse small outputs.
 */
VC_API void vc_jacfwd(vc_ctx *c, vc_function function, vc_tensor *const *in, vc_ints wrt,
                      vc_tensor **jacobians);
VC_API void vc_jacrev(vc_ctx *c, vc_function function, vc_tensor *const *in, vc_ints wrt,
                      vc_tensor **jacobians);

#endif
