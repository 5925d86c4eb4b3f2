#include "ops/kernels/factor.h"

#include "base/common.h"
#include "ops/kernels/math.h"
#include "ops/kernels/shorthand.h"
#include "ops/kernels/shuffle.h"

#define VC_TYPE f32
#include "factor_lanes.inc"

#include "factor.inc"
#undef VC_TYPE
#define VC_TYPE f64
#include "factor_lanes.inc"

#include "factor.inc"

const vc_factor_kernels VC_THIS_ISA(vc_factors) = {{
    [VC_FACTOR_SOLVE] = {[VC_F32] = solve_f32, [VC_F64] = solve_f64},
    [VC_FACTOR_CHOLESKY] = {[VC_F32] = cholesky_f32, [VC_F64] = cholesky_f64},
}};
