/* This folder has the derivatives, which all rest on the level of forward mode. That level's
 * tensors are a primal and a tangent, and one whose tangent is zero is not wrapped at all. Reverse
 * mode is forward mode with the tangents traced: that gives a linear program, which is run
 * backwards through each op's transpose.
 *
 * So an op needs just one derivative rule, its jvp, and a transpose only if it is linear. Both are
 * written with ordinary ops, so a derivative can itself be batched, traced or differentiated. */
#ifndef VC_AUTODIFF_FORWARD_H
#define VC_AUTODIFF_FORWARD_H

#include <vmapcheck/autodiff.h>

/* As vc_jvp on arguments that have been checked, except that a zero tangent stays NULL. */
void vc_push_forward(vc_ctx *c, vc_function function, vc_tensor *const *in,
                     vc_tensor *const *tangents, vc_tensor **out, vc_tensor **out_tangents);

#endif
