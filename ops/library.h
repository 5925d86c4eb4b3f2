/* The built-in ops: a list for each family, ending in NULL. */
#ifndef VC_OPS_LIBRARY_H
#define VC_OPS_LIBRARY_H

#include <vmapcheck/vmapcheck.h>

extern const vc_op *const vc_pointwise_ops[];
extern const vc_op *const vc_reduction_ops[];
extern const vc_op *const vc_normalization_ops[];
extern const vc_op *const vc_shape_ops[];
extern const vc_op *const vc_indexing_ops[];
extern const vc_op *const vc_linalg_ops[];
extern const vc_op *const vc_convolution_ops[];
extern const vc_op *const vc_network_ops[];
extern const vc_op *const vc_random_ops[];

extern const struct vc_fusion vc_pointwise_fusion;

#endif
