#include "ops/kernels/factor.h"

#include "base/common.h"
#include "ops/kernels/line_vectors.h"
#include "ops/kernels/math.h"
#include "ops/kernels/shorthand.h"
#include "ops/kernels/shuffle.h"
#include "ops/kernels/wide_number.h"

/* For loops that gain nothing from a copy at each call, and take long to compile. */
#define OUT_OF_LINE static __attribute__((noinline))

enum {
  /* The vectors of a row that are worked on together, in registers. */
  HELD_VECTORS = 4,
  /* A row this long is worth a branch that is hard to predict. */
  SKIPPED_COLUMNS = 16,
};

static const vc_matrix_part unit_lower = {VC_LOWER_TRIANGLE, true};
static const vc_matrix_part any_upper = {VC_UPPER_TRIANGLE, false};

/* Evenly spaced rows, each with a number to multiply it by. */
typedef struct {
  int64_t count;
  const void *rows;
  int64_t row_step;
  const void *multiples;
  int64_t multiple_step;
} row_multiples;

/* The factors of a single matrix, with room to solve for some columns. */
typedef struct {
  int64_t stride;
  void *upper;
  void *lower; /* transposed */
  void *unknowns;
  int64_t *pivots;
} lu_factors;

static lu_factors factors_in(char *work, int64_t order, int64_t element_size) {
  int64_t stride = vc_padded_order(order);
  char *lower = work + order * stride * element_size;
  char *unknowns = lower + order * stride * element_size;
  void *pivots = unknowns + order * HELD_VECTORS * VC_VECTOR_BYTES;
  return (lu_factors){stride, work, lower, unknowns, pivots};
}

/* The larger the matrices, the fuller the lanes must be to beat vectors along the rows. */
static bool is_worth_lanes(const vc_matrix_run *run, int64_t width) {
  return run->count > 1 && vc_smaller(run->count, width) * VC_LANES_ORDER >= run->rows * width;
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

#include "determinant.inc"

const vc_factor_kernels VC_THIS_ISA(vc_factors) = {{
    [VC_FACTOR_SOLVE] = {[VC_F32] = solve_f32, [VC_F64] = solve_f64},
    [VC_FACTOR_CHOLESKY] = {[VC_F32] = cholesky_f32, [VC_F64] = cholesky_f64},
    [VC_FACTOR_DETERMINANT] = {[VC_F32] = determinants, [VC_F64] = determinants},
    [VC_FACTOR_LOG_DETERMINANT] = {[VC_F32] = log_determinants, [VC_F64] = log_determinants},
}};
