#include "ops/kernels/fold.h"

#include "ops/kernels/line_vectors.h"

/* What a running sum is kept in. */
typedef double running_f32;
typedef double running_f64;
typedef uint64_t running_i64;

#define VC_TYPE f32
#include "ops/kernels/fold.inc"
#define VC_TYPE f64
#include "ops/kernels/fold.inc"
#define VC_TYPE i64
#include "ops/kernels/fold.inc"

const vc_fold_kernels VC_THIS_ISA(vc_folds) = {
    .fold = {[VC_FOLD_SUM] = VC_FOR_WIDE_DTYPES(sum), [VC_FOLD_MAX] = VC_FOR_WIDE_DTYPES(max)},
    .locate_max = VC_FOR_WIDE_DTYPES(locate_max),
    .running_sum = VC_FOR_WIDE_DTYPES(running_sum),
};
