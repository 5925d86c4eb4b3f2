/* Ops that reduce, scan or sort along axes. Sums of integers and bools are i64, and wrap around. */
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
VC_API vc_tensor *vc_amax(vc_ctx *c, vc_tensor *self, vc_ints dims, bool keepdim);

/* NaN counts as the greatest value, and the first of equals wins. */
VC_API vc_indexed vc_max(vc_ctx *c, vc_tensor *self, int64_t dim, bool keepdim);
VC_API vc_tensor *vc_argmax(vc_ctx *c, vc_tensor *self, int64_t dim, bool keepdim);

VC_API vc_tensor *vc_cumsum(vc_ctx *c, vc_tensor *self, int64_t dim);

/* A stable sort, in which NaN counts as the greatest value. */
VC_API vc_indexed vc_sort(vc_ctx *c, vc_tensor *self, int64_t dim, bool descending);
/* The values alone, which is faster. The order of 0 and -0 is unspecified. */
VC_API vc_tensor *vc_sort_values(vc_ctx *c, vc_tensor *self, int64_t dim, bool descending);

#endif
