#include "ops/library.h"
#include "ops/linalg/linalg.h"

const vc_op *const vc_linalg_ops[] = {
    &vc_dot_op,
    &vc_matmul_op,
    &vc_linear_op,
    &vc_solve_op,
    &vc_solve_triangular_op,
    &vc_cholesky_op,
    &vc_mv_op,
    &vc_mm_op,
    &vc_bmm_op,
    &vc_addmm_op,
    &vc_outer_op,
    &vc_cross_op,
    &vc_trace_op,
    &vc_einsum_op,
    &vc_inv_op,
    &vc_det_op,
    &vc_slogdet_op,
    &vc_qr_op,
    &vc_eigh_op,
    &vc_svd_op,
    NULL,
};
