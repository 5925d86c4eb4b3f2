#include "ops/linalg/multiply.h"

#include "base/common.h"
#include "ops/blas.h"
#include "ops/kernels/product.h"
#include "tensor/parallel.h"

enum {
  /* Moving an element costs about as much as this many multiplications. */
  ELEMENT_COST = 16,
  /* The least cost that pays for a second thread. */
  THREAD_COST = 1 << 19,
  /* With fewer products than this for each thread, the threads share every product. */
  PRODUCTS_PER_THREAD = 4,
  /* They cut it at a multiple of every tile's height, or of every tile's width. */
  ROW_GRAIN = 24,
  COLUMN_GRAIN = 64,
  SHORT_RUN = 16, /* in products */
  VECTOR_ELEMENTS = 16,
  SMALL_PRODUCT = 64, /* in elements of the result */
  /* OpenBLAS's packing pays once every extent is this large. */
  BLAS_EXTENT = 512,
};

/* Computes b^T @ a^T in place of a @ b. For a result that is a vector, they are the same memory. */
static void swap_operands(vc_matrix_batch *batch) {
  vc_matrix_run *run = &batch->run;
  *run = (vc_matrix_run){
      .dtype = run->dtype,
      .count = run->count,
      .rows = run->columns,
      .columns = run->rows,
      .depth = run->depth,
      .a = vc_matrices_transposed(run->b),
      .b = vc_matrices_transposed(run->a),
      .out = {run->out.data, run->out.step, 1, 1},
  };
  vc_walk *walk = &batch->walk;
  walk->data[VC_OPERAND_A] = run->a.data;
  walk->data[VC_OPERAND_B] = run->b.data;
  for (int axis = 0; axis < walk->rank; axis++)
    vc_exchange(&walk->steps[axis][VC_OPERAND_A], &walk->steps[axis][VC_OPERAND_B]);
}

/* Products that share b are one tall product, if the rows of a go on evenly from each to the next.
 * Those that fit a vector whole are faster as they are. */
static void merge_run_into_rows(vc_matrix_batch *batch) {
  vc_matrix_run *run = &batch->run;
  bool fits_a_vector = run->rows > 1 && run->columns > 1 &&
                       run->depth * vc_larger(run->rows, run->columns) <= VECTOR_ELEMENTS &&
                       run->rows * run->columns <= VECTOR_ELEMENTS;
  if (run->count == 1 || run->b.step != 0 || fits_a_vector)
    return;
  if (run->rows == 1)
    run->a.row_stride = run->a.step;
  if (run->a.step != run->rows * run->a.row_stride)
    return;
  run->rows *= run->count;
  run->out.row_stride = run->columns;
  batch->walk.count /= run->count;
  batch->walk.shape[0] = run->count = 1;
}

/* Small products are fast only in long runs, so those go along the longest axis of the batch. */
static void lengthen_runs(vc_matrix_batch *batch) {
  vc_matrix_run *run = &batch->run;
  vc_walk *walk = &batch->walk;
  if (run->count >= SHORT_RUN || run->rows == 1 || run->columns == 1 ||
      run->rows * run->columns > SMALL_PRODUCT)
    return;
  vc_walk_longest_rows(walk);
  int64_t size = vc_dtype_table[run->dtype].size;
  run->count = walk->shape[0];
  run->a.step = walk->steps[0][VC_OPERAND_A] / size;
  run->b.step = walk->steps[0][VC_OPERAND_B] / size;
  run->out.step = walk->steps[0][VC_OPERAND_OUT] / size;
}

/* Each matrix is one element on from the one before, and a vector holds one of each. */
static bool is_interleaved(const vc_matrix_run *run) {
  return run->count > 1 && run->a.step == 1 && run->b.step == 1;
}

/* Gives the kernels the largest products that it can, with adjacent elements in the rows of a
 * matrix that meets a vector. */
static void rearrange(vc_matrix_batch *batch) {
  const vc_matrix_run *run = &batch->run;
  if (run->columns == 1 && run->count > 1 && run->a.step == 0)
    swap_operands(batch);
  merge_run_into_rows(batch);
  if ((run->columns == 1 && run->a.column_stride != 1 && run->a.row_stride == 1 && run->rows > 1) ||
      (run->rows == 1 && run->b.column_stride != 1 && run->b.row_stride == 1) ||
      (run->columns == 1 && is_interleaved(run)))
    swap_operands(batch);
  lengthen_runs(batch);
}

typedef struct {
  vc_product_fn *kernel; /* NULL for OpenBLAS */
  int threads;           /* for each product */
} product_plan;

typedef struct {
  vc_product_fn *kernel;
  const vc_matrix_run *run;
} shared_run;

static void multiply_rows(int64_t begin, int64_t end, int thread, void *user) {
  const shared_run *shared = user;
  vc_matrix_run part = *shared->run;
  part.rows = end - begin;
  part.a.data = vc_matrix_at(part.a, part.dtype, 0, begin, 0);
  part.out.data = vc_matrix_at(part.out, part.dtype, 0, begin, 0);
  shared->kernel(&part);
}

static void multiply_columns(int64_t begin, int64_t end, int thread, void *user) {
  const shared_run *shared = user;
  vc_matrix_run part = *shared->run;
  part.columns = end - begin;
  part.b.data = vc_matrix_at(part.b, part.dtype, 0, 0, begin);
  part.out.data = vc_matrix_at(part.out, part.dtype, 0, 0, begin);
  shared->kernel(&part);
}

static void share_product(const product_plan *plan, vc_matrix_run product) {
  shared_run shared = {plan->kernel, &product};
  if (product.rows >= product.columns)
    vc_parallel_for(plan->threads, product.rows, ROW_GRAIN, multiply_rows, &shared);
  else
    vc_parallel_for(plan->threads, product.columns, COLUMN_GRAIN, multiply_columns, &shared);
}

static void multiply_run(const vc_matrix_run *run, int thread, void *user) {
  const product_plan *plan = user;
  if (!plan->kernel)
    vc_blas_multiply(run, plan->threads);
  else if (plan->threads == 1)
    plan->kernel(run);
  else if (is_interleaved(run))
    share_product(plan, *run);
  else
    for (int64_t i = 0; i < run->count; i++)
      share_product(plan, vc_matrix_run_item(run, i));
}

int vc_threads_for_products(const vc_ctx *c, const vc_matrix_run *run, int64_t count) {
  double rows = (double)run->rows;
  double columns = (double)run->columns;
  double depth = (double)run->depth;
  double elements = (rows + columns) * depth + rows * columns;
  double cost = (double)count * (rows * columns * depth + ELEMENT_COST * elements);
  return vc_threads_for(c, cost < 0x1p62 ? (int64_t)cost : INT64_MAX, THREAD_COST);
}

void vc_multiply_batch(const vc_ctx *c, vc_matrix_batch *batch) {
  rearrange(batch);
  const vc_matrix_run *run = &batch->run;
  int threads = vc_threads_for_products(c, run, batch->walk.count);
  product_plan plan = {NULL, 1};
  if (batch->walk.count < (int64_t)PRODUCTS_PER_THREAD * threads &&
      batch->walk.count % threads != 0)
    plan.threads = vc_threads_for_products(c, run, 1);
  if (is_interleaved(run) && batch->walk.count == run->count && run->count < SHORT_RUN * threads)
    plan.threads = threads;
  bool is_large = vc_smaller(run->depth, vc_smaller(run->rows, run->columns)) >= BLAS_EXTENT;
  if (!is_large || !vc_blas_can_multiply(run, plan.threads))
    plan.kernel = VC_KERNELS(c, vc_products)->choose[run->dtype](run);
  vc_for_each_run(batch, plan.threads > 1 ? 1 : threads, 1, multiply_run, &plan);
}
