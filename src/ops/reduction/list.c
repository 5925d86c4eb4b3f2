#include "ops/library.h"
#include "ops/reduction/reduction.h"

const vc_op *const vc_reduction_ops[] = {
    &vc_sum_op,    &vc_mean_op, &vc_amax_op,        &vc_max_op, &vc_argmax_op,
    &vc_cumsum_op, &vc_sort_op, &vc_sort_values_op, NULL,
};
