/* What the files of the reduction family share. */
#ifndef VC_OPS_REDUCTION_REDUCTION_H
#define VC_OPS_REDUCTION_REDUCTION_H

#include <string.h>

#include <vmapcheck/vmapcheck.h>

#include "base/array.h"
#include "ops/lines.h"

extern const vc_op vc_sum_op, vc_mean_op, vc_amax_op, vc_max_op, vc_argmax_op, vc_cumsum_op,
    vc_sort_op, vc_sort_values_op;

static inline vc_dtype vc_sum_dtype(vc_dtype dtype) {
  return vc_dtype_is_float(dtype) ? dtype : VC_I64;
}

/* These four are for a call with the arguments (self, dim, keepdim), where `dim` is an axis or a
 * list of them. None and the empty list name every axis. */
vc_axis_set vc_reduced_axes(const vc_call *call);
void vc_declare_reduced(vc_call *call, vc_dtype dtype);
/* Fails if a reduced axis is empty. */
void vc_require_candidates(vc_ctx *c, const vc_call *call);
/* A tensor of a result's shape, seen as if with keepdim. */
vc_tensor *vc_restore_axes(vc_ctx *c, const vc_call *call, vc_tensor *reduced);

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
