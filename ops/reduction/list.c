#include "ops/library.h"
#include "ops/reduction/reduction.h"

const vc_op *const vc_reduction_ops[] = {
    &vc_sum_op,          &vc_mean_op,          &vc_prod_op,
    &vc_amax_op,         &vc_amin_op,          &vc_any_op,
    &vc_all_op,          &vc_count_nonzero_op, &vc_var_op,
    &vc_std_op,          &vc_logsumexp_op,     &vc_vector_norm_op,
    &vc_max_op,          &vc_min_op,           &vc_argmax_op,
    &vc_argmin_op,       &vc_cumsum_op,        &vc_cumprod_op,
    &vc_cummax_op,       &vc_sort_op,          &vc_sort_values_op,
    &vc_sort_stable_op,  &vc_argsort_op,       &vc_topk_op,
    &vc_searchsorted_op, &vc_unique_op,        NULL,
};
