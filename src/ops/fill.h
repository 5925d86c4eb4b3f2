/* For ops that fill elements with a scalar. */
#ifndef VC_OPS_FILL_H
#define VC_OPS_FILL_H

#include <vmapcheck/op.h>

/* For infer. Fails if the scalar argument, unless it is None, is out of the range of `dtype`. */
void vc_require_fit(vc_ctx *c, const vc_call *call, int index, vc_dtype dtype);

/* A tensor of one value, which takes the memory of one. */
vc_tensor *vc_filled_view(vc_ctx *c, vc_dtype dtype, vc_ints shape, vc_scalar value);

#endif
