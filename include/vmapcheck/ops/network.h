/* Losses and attention. */
#ifndef VMAPCHECK_OPS_NETWORK_H
#define VMAPCHECK_OPS_NETWORK_H

#include "../tensor.h"

typedef enum { VC_LOSS_NONE, VC_LOSS_MEAN, VC_LOSS_SUM } vc_loss_reduction;

VC_API vc_tensor *vc_mse_loss(vc_ctx *c, vc_tensor *self, vc_tensor *target,
                              vc_loss_reduction reduction);
/* `self` holds log-probabilities as [classes] or [samples, classes, ...], and `target` i64 classes
 * in that shape without the classes. One that is out of range is a VC_ERROR_DATA, unless it is
 * `ignore_index`. `weight` is [classes] or NULL, and a mean divides by the targets' weights. */
VC_API vc_tensor *vc_nll_loss(vc_ctx *c, vc_tensor *self, vc_tensor *target, vc_tensor *weight,
                              vc_loss_reduction reduction, int64_t ignore_index);
/* The same for logits. A `target` with the shape of `self` holds probabilities. */
VC_API vc_tensor *vc_cross_entropy(vc_ctx *c, vc_tensor *self, vc_tensor *target, vc_tensor *weight,
                                   vc_loss_reduction reduction, int64_t ignore_index,
                                   double label_smoothing);

/* softmax(scale * query @ key^T + attn_mask) @ value. `attn_mask` may be NULL, or bools that are
 * true where a query may see a key; a query that sees none gives zeros. `scale` is a real, or
 * vc_none() for 1 / sqrt(features). */
VC_API vc_tensor *vc_scaled_dot_product_attention(vc_ctx *c, vc_tensor *query, vc_tensor *key,
                                                  vc_tensor *value, vc_tensor *attn_mask,
                                                  bool is_causal, vc_value scale);

#endif
