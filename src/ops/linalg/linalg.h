/* What the ops of linear algebra share. */
#ifndef VC_OPS_LINALG_LINALG_H
#define VC_OPS_LINALG_LINALG_H

#include <vmapcheck/vmapcheck.h>

extern const vc_op vc_dot_op, vc_matmul_op, vc_linear_op, vc_solve_op, vc_solve_triangular_op,
    vc_cholesky_op, vc_mv_op, vc_mm_op, vc_bmm_op, vc_addmm_op, vc_outer_op, vc_cross_op,
    vc_trace_op, vc_einsum_op, vc_inv_op, vc_det_op, vc_slogdet_op, vc_qr_op, vc_eigh_op, vc_svd_op;

/* These fail as vc_require_dtype does. */
bool vc_require_dtype_of_first(const vc_call *call, int index);
bool vc_require_square(vc_ctx *c, const vc_call *call, int index);
/* `what` names `target` in the message. */
bool vc_require_broadcast_to(vc_ctx *c, const vc_call *call, int index, const vc_tensor *target,
                             const char *what);

/* A data error in one of `count` matrices, which `number` gives in row-major order. */
void vc_refuse_matrix(vc_ctx *c, const char *cause, int64_t number, int64_t count);

/* Declares a result of the first argument's dtype, whose shape is `leading` and then `trailing`. */
void vc_declare_in_two_parts(vc_call *call, vc_ints leading, vc_ints trailing);

/* The shape of a tensor without its last `count` axes, or as many of those as it has. */
vc_ints vc_leading_shape(const vc_tensor *tensor, int count);

/* A view with the last two axes exchanged. A vector stays as it is. */
vc_tensor *vc_transposed(vc_ctx *c, vc_tensor *tensor);

/* For rules: a view with the batch axis, if any, in front of `lane_rank` axes. */
vc_tensor *vc_batch_in_front(vc_ctx *c, vc_batched tensor, int lane_rank);
/* A view whose lanes have a new axis of extent 1, which is -1 or -2. */
vc_batched vc_vector_as_matrix(vc_ctx *c, vc_batched tensor, int new_axis);

#endif
