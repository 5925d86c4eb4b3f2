#include "ops/kernels/product.h"

#include "base/common.h"
#include "ops/kernels/line_vectors.h"
#include "ops/kernels/product_tiles.h"
#include "ops/kernels/shorthand.h"
#include "ops/kernels/shuffle.h"

enum {
  /* A sum across matrices is taken in parts of this length, to limit the rounding error. */
  ACROSS_PART = 128,
  /* This many of them are kept going together. */
  ACROSS_COLUMNS = 4,
  /* The fewest products that pay for working out permutations. */
  PERMUTED_COUNT = 16,
  /* The most vectors that hold the rows of a permuted product. */
  MOST_BANDS = 4,
  /* A dot of this many vectors is long, and keeps several sums going by itself. */
  LONG_DOT_VECTORS = 8,
  /* A long dot product is summed in parts of this length, to limit the rounding error. */
  DOT_PART = 4096,
  /* The shortest row of integers that is worth a vector loop. */
  LONG_INTEGER_ROW = 16,
};

typedef enum { PRODUCTS, SQUARED_DIFFERENCES } dot_terms;

/* The elements from the first of some matrices to the last, or INT64_MAX if they run backwards. */
static int64_t span_of(vc_matrices matrices, int64_t count, int64_t rows, int64_t columns) {
  if (matrices.step < 0 || matrices.row_stride < 0 || matrices.column_stride < 0)
    return INT64_MAX;
  return vc_matrix_offset(matrices, count - 1, rows - 1, columns - 1) + 1;
}

/* How many products fit, with each operand and the results in one vector of `width` elements. */
static int64_t products_per_vector(const vc_matrix_run *run, int64_t width) {
  int64_t count = 0;
  int64_t most = run->out.step == run->rows * run->columns ? run->count : 1;
  while (count < most && (count + 1) * run->rows * run->columns <= width &&
         span_of(run->a, count + 1, run->rows, run->depth) <= width &&
         span_of(run->b, count + 1, run->depth, run->columns) <= width)
    count++;
  return count;
}

/* How many rows of one product fit, with those of a, a row of b and the results in a vector each.
 */
static int64_t rows_per_vector(const vc_matrix_run *run, int64_t width) {
  int64_t rows = 0;
  while (rows < run->rows && (rows + 1) * run->columns <= width &&
         span_of(run->a, 1, rows + 1, run->depth) <= width &&
         span_of(run->b, 1, 1, run->columns) <= width)
    rows++;
  return rows;
}

#define VC_TYPE f32
#include "dots.inc"
#include "product.inc"
#undef VC_TYPE
#define VC_TYPE f64
#include "dots.inc"
#include "product.inc"
#undef VC_TYPE

#define VC_TYPE i8
#define UNSIGNED uint8_t
#include "product_integers.inc"
#define VC_TYPE i32
#define UNSIGNED uint32_t
#include "product_integers.inc"
#define VC_TYPE i64
#define UNSIGNED uint64_t
#include "product_integers.inc"

const vc_product_kernels VC_THIS_ISA(vc_products) = {
    .choose = {[VC_I8] = choose_i8,
               [VC_I32] = choose_i32,
               [VC_I64] = choose_i64,
               [VC_F32] = choose_f32,
               [VC_F64] = choose_f64},
    .dots = {[VC_F32] = dots_f32, [VC_F64] = dots_f64},
    .squared_distances = {[VC_F32] = squared_distances_f32, [VC_F64] = squared_distances_f64},
};
