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

/* For these, `input` is [samples, channels, ...], and the other tensors are [channels] or NULL. */
VC_API vc_tensor *vc_group_norm(vc_ctx *c, vc_tensor *input, int64_t num_groups, vc_tensor *weight,
                                vc_tensor *bias, double eps);
/* In training it uses the batch's own statistics, and neither needs nor updates the running ones.
 */
VC_API vc_tensor *vc_batch_norm(vc_ctx *c, vc_tensor *input, vc_tensor *running_mean,
                                vc_tensor *running_var, vc_tensor *weight, vc_tensor *bias,
                                bool training, double eps);

#endif
