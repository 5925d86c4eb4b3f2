/* Prepared functions: a vmap that is planned once for given shapes, and then run many times.
 *
 * It runs a tile of lanes at a time on each thread, so that intermediates stay in cache, and
 * computes a chain of pointwise ops in one pass. docs/prepared.md has the details. */
#ifndef VMAPCHECK_PREPARED_H
#define VMAPCHECK_PREPARED_H

#include "vmap.h"

typedef struct vc_prepared vc_prepared;

/* Plans vc_vmap of `function` for inputs of the examples' dtypes and shapes. The function is called
 * once, as by vc_trace. The result belongs to the context, and must be freed before that is; it is
 * NULL after an error. */
VC_API vc_prepared *vc_prepare(vc_ctx *c, vc_function function, vc_vmap_options options,
                               vc_tensor *const *examples);
VC_API void vc_prepared_free(vc_prepared *prepared);

/* Gives, within rounding, the values that vc_vmap would, for inputs of any strides. Where that
 * gives a view of an input, this may give a copy. */
VC_API void vc_run_prepared(vc_ctx *c, vc_prepared *prepared, vc_tensor *const *in,
                            vc_tensor **out);

#endif
