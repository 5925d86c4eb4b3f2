/* This folder has the built-in ops, in a sub-folder for each family. The files beside this one have
 * what the families share, and kernels/ has the loops that are tuned for each instruction set.
 *
 * An op is a descriptor, which holds its schema, infer, kernel, batching rule, derivative and
 * samples. Built-in ops are registered just as a plugin's are, and are verified in the same way. */
#ifndef VC_OPS_LIBRARY_H
#define VC_OPS_LIBRARY_H

#include <vmapcheck/vmapcheck.h>

/* Each list ends in NULL. */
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
