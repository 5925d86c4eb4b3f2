/* The broadcast matrices of one call, and how to visit them a run at a time. */
#ifndef VC_OPS_LINALG_BATCH_H
#define VC_OPS_LINALG_BATCH_H

#include "base/walk.h"
#include "ops/kernels/matrices.h"

enum { VC_OPERAND_OUT, VC_OPERAND_A, VC_OPERAND_B, VC_OPERAND_COUNT };

typedef struct {
  vc_walk walk;      /* over the leading axes of those operands */
  vc_matrix_run run; /* the first of the walk's rows */
} vc_matrix_batch;

/* The arrays have rank 2 or more, and `out` is row-major and not empty. */
vc_matrix_batch vc_matrix_batch_of(const vc_array *a, const vc_array *b, const vc_array *out);

typedef void vc_run_fn(const vc_matrix_run *run, int thread, void *user);

/* Each thread visits its runs in row-major order, beginning at a multiple of `grain` matrices. */
void vc_for_each_run(const vc_matrix_batch *batch, int threads, int64_t grain, vc_run_fn *visit,
                     void *user);

#endif
