#include "ops/kernels/fold.h"

#include "ops/kernels/line_vectors.h"

#define VC_TYPE f32
#include "ops/kernels/fold.inc"
#define VC_TYPE f64
#include "ops/kernels/fold.inc"
#define VC_TYPE i64
#include "ops/kernels/fold.inc"

const vc_fold_kernels VC_THIS_ISA(vc_folds) = {
    [VC_FOLD_SUM] = VC_FOR_WIDE_DTYPES(sum),
    [VC_FOLD_PRODUCT] = VC_FOR_WIDE_DTYPES(product),
    [VC_FOLD_MAX] = VC_FOR_WIDE_DTYPES(max),
};
