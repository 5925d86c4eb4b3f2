/* Ops that rescale along axes. */
#ifndef VMAPCHECK_OPS_NORMALIZATION_H
#define VMAPCHECK_OPS_NORMALIZATION_H

#include "../tensor.h"

/* A result of vc_softmax that is too small for a normal number may be 0. */
VC_API vc_tensor *vc_softmax(vc_ctx *c, vc_tensor *self, int64_t dim);
VC_API vc_tensor *vc_log_softmax(vc_ctx *c, vc_tensor *self, int64_t dim);
/* `weight` and `bias` may be NULL. */
VC_API vc_tensor *vc_layer_norm(vc_ctx *c, vc_tensor *input, vc_ints normalized_shape,
                                vc_tensor *weight, vc_tensor *bias, double eps);

#endif
