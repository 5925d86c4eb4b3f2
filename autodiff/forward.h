/* The level of forward mode. Its tensors are a primal and a tangent; one whose tangent is zero is
 * not wrapped at all. */
#ifndef VC_AUTODIFF_FORWARD_H
#define VC_AUTODIFF_FORWARD_H

#include <vmapcheck/autodiff.h>

/* As vc_jvp on arguments that have been checked, except that a zero tangent stays NULL. */
void vc_push_forward(vc_ctx *c, vc_function function, vc_tensor *const *in,
                     vc_tensor *const *tangents, vc_tensor **out, vc_tensor **out_tangents);

#endif
