#include "ops/pointwise/family.h"

const vc_op *const vc_pointwise_ops[] = {
    /* unary.c */
    &vc_neg_op,
    &vc_abs_op,
    &vc_sign_op,
    &vc_square_op,
    &vc_relu_op,
    &vc_sqrt_op,
    &vc_rsqrt_op,
    &vc_exp_op,
    &vc_log_op,
    &vc_tanh_op,
    /* arithmetic.c */
    &vc_add_op,
    &vc_add_scalar_op,
    &vc_add_in_place_op,
    &vc_sub_op,
    &vc_mul_op,
    &vc_mul_scalar_op,
    &vc_div_op,
    /* comparison.c */
    &vc_eq_op,
    &vc_lt_op,
    &vc_maximum_op,
    &vc_where_op,
    /* backward.c */
    &vc_tanh_backward_op,
    &vc_threshold_backward_op,
    /* copy.c */
    &vc_clone_op,
    &vc_to_op,
    &vc_copy_in_place_op,
    NULL,
};
