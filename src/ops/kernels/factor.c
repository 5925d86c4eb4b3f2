#include "ops/kernels/factor.h"

#include "base/common.h"
#include "ops/kernels/line_vectors.h"
#include "ops/kernels/math.h"
#include "ops/kernels/shorthand.h"
#include "ops/kernels/shuffle.h"

/* Whether a run has too few matrices, for their order, to be worth a vector's lanes. */
static bool is_few(const vc_matrix_run *run, int64_t width) {
  enum { BREAK_EVEN_ORDER = 96 }; /* at which even full lanes gain nothing */
  return run->count == 1 || run->count * BREAK_EVEN_ORDER < run->rows * width;
}

#define VC_TYPE f32
#include "factor_lanes.inc"
#include "factor_rows.inc"

#include "factor.inc"
#undef VC_TYPE
#define VC_TYPE f64
#include "factor_lanes.inc"
#include "factor_rows.inc"

#include "factor.inc"

const vc_factor_kernels VC_THIS_ISA(vc_factors) = {{
    [VC_FACTOR_SOLVE] = {[VC_F32] = solve_f32, [VC_F64] = solve_f64},
    [VC_FACTOR_CHOLESKY] = {[VC_F32] = cholesky_f32, [VC_F64] = cholesky_f64},
}};
