/* What the files of the reduction family share. */
#ifndef VC_OPS_REDUCTION_REDUCTION_H
#define VC_OPS_REDUCTION_REDUCTION_H

#include <string.h>

#include <vmapcheck/vmapcheck.h>

#include "base/array.h"
#include "ops/lines.h"

extern const vc_op vc_sum_op, vc_mean_op, vc_prod_op, vc_amax_op, vc_amin_op, vc_any_op, vc_all_op,
    vc_count_nonzero_op, vc_var_op, vc_std_op, vc_logsumexp_op, vc_vector_norm_op, vc_max_op,
    vc_min_op, vc_argmax_op, vc_argmin_op, vc_cumsum_op, vc_cumprod_op, vc_cummax_op, vc_sort_op,
    vc_sort_values_op, vc_sort_stable_op, vc_argsort_op, vc_topk_op, vc_searchsorted_op,
    vc_unique_op;

static inline vc_dtype vc_sum_dtype(vc_dtype dtype) {
  return vc_dtype_is_float(dtype) ? dtype : VC_I64;
}

/* These are for a call whose arguments begin with `self` and end with `keepdim`. The second or
 * third is `dim`: an axis or a list of them. None and the empty list name every axis. */
vc_axis_set vc_reduced_axes(const vc_call *call);
static inline bool vc_keeps_axes(const vc_call *call) {
  return vc_bool_arg(call, vc_arg_count(call) - 1);
}
/* How many elements go into each one of a result. */
int64_t vc_reduced_count(const vc_call *call);
vc_infer_fn vc_infer_float_reduction;
void vc_declare_reduced(vc_call *call, vc_dtype dtype);
/* Fails if a reduced axis is empty. */
void vc_require_candidates(vc_ctx *c, const vc_call *call);
/* A tensor of a result's shape, seen as if with keepdim. */
vc_tensor *vc_restore_axes(vc_ctx *c, const vc_call *call, vc_tensor *reduced);

static inline vc_tensor *vc_reduce(vc_ctx *c, const vc_op *op, vc_tensor *self, vc_ints dims,
                                   bool keepdim) {
  return vc_apply(c, op, VC_ARGS(vc_operand(self), vc_int_list(dims), vc_bool(keepdim)));
}

static inline vc_indexed vc_as_indexed(vc_tensors results) {
  return (vc_indexed){results.items[0], results.items[1]};
}

#define VC_FEW_SAMPLES_OVER_AXES                                                                   \
  "[5, 7], [1]", "[2, 3, 4], [0, -1], keepdim=True", "[], [-1]", "[2, 3], [1, -1] -> repeated_axis"

/* For a call on (self, dim) whose results are elements of `self`, and their indices along `dim`. */
vc_infer_fn vc_infer_by_indices;
vc_jvp_fn vc_jvp_by_indices;

/* Element i along `axis` is the product of those before it. The axis must exist, and not be empty.
 */
vc_tensor *vc_products_before(vc_ctx *c, vc_tensor *self, int axis);

/* A row-major result of reducing `in`, seen as if with keepdim. */
vc_array vc_with_kept_axes(const vc_array *result, const vc_array *in, vc_axis_set axes);

/* Folds `in`, which is not empty, over `axes` into a row-major `result`. */
void vc_fold_axes(vc_ctx *c, vc_fold fold, const vc_array *in, vc_axis_set axes,
                  const vc_array *result);

/* For reference kernels: whether the element at position `a` is the greater. NaN is greatest. */
bool vc_is_greater(const vc_array *array, int64_t a, int64_t b);

/* The two arrays have one dtype. */
static inline void vc_copy_element(const vc_array *to, int64_t to_position, const vc_array *from,
                                   int64_t from_position) {
  memcpy(vc_array_at(to, to_position), vc_array_at(from, from_position), vc_dtype_size(to->dtype));
}

#endif
