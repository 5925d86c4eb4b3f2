#include "ops/library.h"
#include "ops/linalg/linalg.h"

const vc_op *const vc_linalg_ops[] = {
    &vc_dot_op,      &vc_matmul_op, &vc_linear_op, &vc_solve_op, &vc_solve_triangular_op,
    &vc_cholesky_op, NULL,
};
