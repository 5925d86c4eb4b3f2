/* Ops that reduce, scan or sort along axes. Sums and products of integers and bools are i64, and
 * wrap around. */
#ifndef VMAPCHECK_OPS_REDUCTION_H
#define VMAPCHECK_OPS_REDUCTION_H

#include "../tensor.h"

typedef struct {
  vc_tensor *values;
  vc_tensor *indices;
} vc_indexed;

/* An empty list of axes means all of them. */
VC_API vc_tensor *vc_sum(vc_ctx *c, vc_tensor *self, vc_ints dims, bool keepdim);
VC_API vc_tensor *vc_mean(vc_ctx *c, vc_tensor *self, vc_ints dims, bool keepdim);
VC_API vc_tensor *vc_prod(vc_ctx *c, vc_tensor *self, vc_ints dims, bool keepdim);
VC_API vc_tensor *vc_amax(vc_ctx *c, vc_tensor *self, vc_ints dims, bool keepdim);
VC_API vc_tensor *vc_amin(vc_ctx *c, vc_tensor *self, vc_ints dims, bool keepdim);
VC_API vc_tensor *vc_any(vc_ctx *c, vc_tensor *self, vc_ints dims, bool keepdim);
VC_API vc_tensor *vc_all(vc_ctx *c, vc_tensor *self, vc_ints dims, bool keepdim);
VC_API vc_tensor *vc_count_nonzero(vc_ctx *c, vc_tensor *self, vc_ints dims, bool keepdim);
VC_API vc_tensor *vc_logsumexp(vc_ctx *c, vc_tensor *self, vc_ints dims, bool keepdim);
/* The sum of squares is divided by the number of elements less `correction`. */
VC_API vc_tensor *vc_var(vc_ctx *c, vc_tensor *self, vc_ints dims, double correction, bool keepdim);
VC_API vc_tensor *vc_std(vc_ctx *c, vc_tensor *self, vc_ints dims, double correction, bool keepdim);
/* `ord` is any number. 0 counts the elements that are not zero, and the infinities give the
 * greatest and the least magnitude. */
VC_API vc_tensor *vc_vector_norm(vc_ctx *c, vc_tensor *self, double ord, vc_ints dims,
                                 bool keepdim);

/* NaN beats any number, and the first of equals wins. */
VC_API vc_indexed vc_max(vc_ctx *c, vc_tensor *self, int64_t dim, bool keepdim);
VC_API vc_tensor *vc_argmax(vc_ctx *c, vc_tensor *self, int64_t dim, bool keepdim);
VC_API vc_indexed vc_min(vc_ctx *c, vc_tensor *self, int64_t dim, bool keepdim);
VC_API vc_tensor *vc_argmin(vc_ctx *c, vc_tensor *self, int64_t dim, bool keepdim);

VC_API vc_tensor *vc_cumsum(vc_ctx *c, vc_tensor *self, int64_t dim);
VC_API vc_tensor *vc_cumprod(vc_ctx *c, vc_tensor *self, int64_t dim);
/* NaN beats any number, and the last of equals wins. */
VC_API vc_indexed vc_cummax(vc_ctx *c, vc_tensor *self, int64_t dim);

/* A stable sort, in which NaN counts as the greatest value. It serves for sort.stable too. */
VC_API vc_indexed vc_sort(vc_ctx *c, vc_tensor *self, int64_t dim, bool descending);
VC_API vc_tensor *vc_argsort(vc_ctx *c, vc_tensor *self, int64_t dim, bool descending);
/* The first `k` of that sort. They are in order even without `sorted`. */
VC_API vc_indexed vc_topk(vc_ctx *c, vc_tensor *self, int64_t k, int64_t dim, bool largest,
                          bool sorted);
/* The values alone, which is faster. The order of 0 and -0 is unspecified. */
VC_API vc_tensor *vc_sort_values(vc_ctx *c, vc_tensor *self, int64_t dim, bool descending);

/* For each element of `self`, how many in its line of `sorted_sequence` are less, or with `right`
 * no greater. A vector serves all lines. `sorter` is NULL, or the indices that sort the sequence.
 */
VC_API vc_tensor *vc_searchsorted(vc_ctx *c, vc_tensor *sorted_sequence, vc_tensor *self,
                                  bool right, vc_tensor *sorter);

typedef struct {
  vc_tensor *values;  /* rising; no NaN equals another */
  vc_tensor *inverse; /* for each element, its index in `values` */
  vc_tensor *counts;
} vc_distinct;

/* The shapes depend on the values, so it cannot be batched. */
VC_API vc_distinct vc_unique(vc_ctx *c, vc_tensor *self);

#endif
