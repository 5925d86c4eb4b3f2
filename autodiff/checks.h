/* Checking what users pass to the derivatives. Messages begin with the name of the transform. */
#ifndef VC_AUTODIFF_CHECKS_H
#define VC_AUTODIFF_CHECKS_H

#include <vmapcheck/autodiff.h>

/* The inputs that `wrt` names, in scratch memory; none after an error. */
vc_ints vc_chosen_inputs(vc_ctx *c, const char *transform, vc_function function,
                         vc_tensor *const *in, vc_ints wrt);

/* Fails unless the input is a float. */
bool vc_require_differentiable(vc_ctx *c, const char *transform, const vc_tensor *input, int index);
/* Fails unless some output is. */
bool vc_require_float_output(vc_ctx *c, const char *transform, vc_tensors outputs);

/* Fails unless the derivative, such as "the tangent of input", has this dtype and shape. */
bool vc_require_derivative_type(vc_ctx *c, const char *what, int index, const vc_tensor *derivative,
                                vc_dtype dtype, vc_ints shape);

#endif
