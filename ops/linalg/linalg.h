/* What the ops of linear algebra share. */
#ifndef VC_OPS_LINALG_LINALG_H
#define VC_OPS_LINALG_LINALG_H

#include <vmapcheck/vmapcheck.h>

#include "ops/arguments.h"
#include "ops/idioms.h"

extern const vc_op vc_dot_op, vc_matmul_op, vc_linear_op, vc_solve_op, vc_solve_triangular_op,
    vc_cholesky_op, vc_mv_op, vc_mm_op, vc_bmm_op, vc_addmm_op, vc_outer_op, vc_cross_op,
    vc_trace_op, vc_einsum_op, vc_inv_op, vc_det_op, vc_slogdet_op, vc_qr_op, vc_eigh_op, vc_svd_op;

/* These fail as vc_require_dtype does. The second is for the first argument. */
bool vc_require_square(vc_ctx *c, const vc_call *call, int index);
bool vc_require_square_floats(vc_ctx *c, const vc_call *call);

/* A data error in one of `count` matrices, which `number` gives in row-major order. */
void vc_refuse_matrix(vc_ctx *c, const char *cause, int64_t number, int64_t count);

/* For rules: a view whose lanes have a new axis of extent 1, which is -1 or -2. */
vc_batched vc_vector_as_matrix(vc_ctx *c, vc_batched tensor, int new_axis);

#endif
