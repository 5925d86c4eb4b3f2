/* The descriptors of the indexing family, and what its ops share.
 *
 * Those that index one axis begin with (self, dim, index). As in PyTorch, they take a tensor of
 * rank 0 for one of shape [1]. */
#ifndef VC_OPS_INDEXING_INDEXING_H
#define VC_OPS_INDEXING_INDEXING_H

#include <vmapcheck/vmapcheck.h>

extern const vc_op vc_gather_op, vc_index_select_op, vc_scatter_add_op, vc_index_add_op,
    vc_nonzero_op;
extern const vc_op vc_embedding_op, vc_one_hot_op, vc_masked_select_op;
extern const vc_op vc_scatter_op, vc_scatter_value_op, vc_scatter_reduce_op, vc_index_fill_op;
extern const vc_op vc_index_op, vc_index_put_op, vc_index_put_in_place_op;

enum { VC_ARG_SELF, VC_ARG_DIM, VC_ARG_INDEX, VC_ARG_SOURCE };

#define VC_INDEX_DTYPES (VC_DTYPE_BIT(VC_I32) | VC_DTYPE_BIT(VC_I64))

/* For infer. Fails unless `index` is empty, or has the rank of the tensor argument `other` and no
 * longer an extent, but for that of `free_axis`, which may be -1. */
void vc_require_index_within(vc_ctx *c, const vc_call *call, int other, int free_axis);
/* For infer. Checks an `index` that names whole slices of `self`, and gives their joint shape. */
vc_ints vc_selected_shape(vc_ctx *c, const vc_call *call);

/* An i64 index in which those from -extent to -1 count from the end. Lower ones are left as they
 * are, for the op that uses them to name in its error. */
vc_tensor *vc_counted_from_zero(vc_ctx *c, vc_tensor *index, int64_t extent);

/* For kernels: a tensor's array, of rank 1 or more. The second gives `index`, as i64. */
vc_array vc_ranked_array(vc_ctx *c, vc_tensor *tensor);
vc_array vc_index_array(vc_ctx *c, const vc_call *call);

/* `table` in the shape of `index`, held at index 0 of `axis`: what each index is counted from. */
vc_array vc_index_origins(const vc_array *table, int axis, const vc_array *index);

/* Fails on the first index, in row-major order, that lies outside `self`; is true if the context
 * has no error. It is slow: tuned kernels test indices as they go, and call it to name a bad one.
 */
bool vc_require_indices_in_range(vc_ctx *c, const vc_call *call);

/* For reference kernels: the element of `table` whose coordinates are those of the row-major
 * `position` in `positions`. Along `axis`, unless that is -1, the coordinate is `index`. */
void *vc_indexed_element(const vc_array *table, const vc_array *positions, int64_t position,
                         int axis, int64_t index);

/* What a scatter leaves of an element and the terms that are sent to it. */
typedef enum {
  VC_COMBINE_LAST,
  VC_COMBINE_SUM,
  VC_COMBINE_PRODUCT,
  VC_COMBINE_GREATEST,
  VC_COMBINE_LEAST,
  VC_COMBINER_COUNT,
} vc_combiner;

/* For the tuned and the reference kernels of scatters: copies `start` to `result`, and then
 * combines `src` into that. */
typedef void vc_scatter_fn(vc_ctx *c, const vc_call *call, vc_tensor *start, vc_combiner combiner,
                           vc_tensor *result);
vc_scatter_fn vc_scatter_into, vc_scatter_plainly;
vc_infer_fn vc_infer_scatter;

/* A copy of `target` that holds `value` wherever the scatter `call` writes. */
vc_tensor *vc_fill_indexed(vc_ctx *c, const vc_call *call, vc_tensor *target, vc_scalar value);

/* For rules: an argument whose lanes are of rank 1 or more. */
vc_batched vc_ranked_batched_arg(vc_ctx *c, const vc_call *call, int index);

/* The rule of ops whose tensors are all of one rank, and indexed together on the other axes. The
 * batch axis becomes one more of those, so no index can reach another lane. */
vc_rule_fn vc_rule_indexed;

#endif
