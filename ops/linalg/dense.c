#include "ops/linalg/dense.h"

#include "base/array.h"
#include "base/common.h"
#include "ops/linalg/linalg.h"
#include "tensor/parallel.h"

/* The fewest elements in a batch that pay for a second thread. */
enum { THREAD_ELEMENTS = 2048 };

void vc_dense_set_identity(vc_dense matrix) {
  for (int64_t column = 0; column < matrix.columns; column++)
    for (int64_t row = 0; row < matrix.rows; row++)
      *vc_dense_at(matrix, row, column) = row == column;
}

void vc_dense_swap_columns(vc_dense matrix, int64_t one, int64_t another) {
  for (int64_t row = 0; row < matrix.rows; row++) {
    double displaced = *vc_dense_at(matrix, row, one);
    *vc_dense_at(matrix, row, one) = *vc_dense_at(matrix, row, another);
    *vc_dense_at(matrix, row, another) = displaced;
  }
}

long double vc_dense_dot(vc_dense matrix, int64_t one, int64_t another, int64_t first_row) {
  long double sum = 0;
  for (int64_t row = first_row; row < matrix.rows; row++)
    sum += (long double)*vc_dense_at(matrix, row, one) * *vc_dense_at(matrix, row, another);
  return sum;
}

/* Column-major room for what `tensor` holds after its leading axes. */
static vc_dense room_for(vc_ctx *c, const vc_tensor *tensor, int leading_rank) {
  int own_rank = vc_rank(tensor) - leading_rank;
  int64_t rows = own_rank == 2 ? vc_extent(tensor, -2) : 1;
  int64_t columns = own_rank >= 1 ? vc_extent(tensor, -1) : 1;
  return (vc_dense){vc_scratch(c, rows * columns, sizeof(double)), rows, columns, 1, rows};
}

static void load(vc_dense matrix, const vc_array *source, int64_t number) {
  if (matrix.rows == 0 || matrix.columns == 0)
    return;
  const char *first = vc_array_at(source, number * matrix.rows * matrix.columns);
  const int64_t *strides = source->strides + source->rank - 2;
  int64_t size = vc_dtype_table[source->dtype].size;
  for (int64_t row = 0; row < matrix.rows; row++)
    for (int64_t column = 0; column < matrix.columns; column++)
      *vc_dense_at(matrix, row, column) =
          vc_load_real(first + (row * strides[0] + column * strides[1]) * size, source->dtype);
}

static void store(const vc_array *result, int64_t number, vc_dense matrix) {
  int64_t position = number * matrix.rows * matrix.columns;
  for (int64_t row = 0; row < matrix.rows; row++)
    for (int64_t column = 0; column < matrix.columns; column++)
      vc_store_real(vc_array_offset(result, position++), result->dtype,
                    *vc_dense_at(matrix, row, column));
}

/* What one thread works with. */
typedef struct {
  vc_dense_problem problem;
  int64_t failure; /* the number of a matrix, or -1 */
} workspace;

typedef struct {
  const vc_dense_method *method;
  const vc_array *source;
  const vc_array *results[VC_DENSE_RESULTS]; /* NULL for those that are empty */
  workspace *workspaces;
} dense_job;

static void solve_range(int64_t begin, int64_t end, int thread, void *user) {
  const dense_job *job = user;
  workspace *own = &job->workspaces[thread];
  for (int64_t number = begin; number < end && own->failure < 0; number++) {
    load(own->problem.a, job->source, number);
    if (!job->method->solve(&own->problem))
      own->failure = number;
    for (int i = 0; i < VC_DENSE_RESULTS && own->failure < 0; i++)
      if (job->results[i])
        store(job->results[i], number, own->problem.results[i]);
  }
}

static workspace make_workspace(vc_ctx *c, const vc_call *call, vc_tensor *const *out) {
  const vc_tensor *a = vc_tensor_arg(call, 0);
  int leading_rank = vc_rank(a) - 2;
  vc_dense_problem problem = {.call = call, .a = room_for(c, a, leading_rank)};
  problem.spare = vc_scratch(c, problem.a.columns, sizeof(double));
  for (int i = 0; i < vc_result_count(call); i++)
    if (vc_count(out[i]) > 0)
      problem.results[i] = room_for(c, out[i], leading_rank);
  return (workspace){problem, -1};
}

void vc_dense_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  const vc_tensor *a = vc_tensor_arg(call, 0);
  dense_job job = {.method = vc_op_data(call), .source = vc_array_arg(call, 0)};
  int64_t count = 0;
  for (int i = 0; i < vc_result_count(call); i++)
    if (vc_count(out[i]) > 0) {
      job.results[i] = vc_array_of(c, out[i]);
      count = 1;
    }
  for (int axis = 0; axis < vc_rank(a) - 2; axis++)
    count *= vc_extent(a, axis);
  if (count == 0)
    return;
  int threads = (int)vc_smaller(vc_threads_for(c, vc_count(a), THREAD_ELEMENTS), count);
  job.workspaces = vc_scratch(c, threads, sizeof *job.workspaces);
  for (int thread = 0; thread < threads && !vc_failed(c); thread++)
    job.workspaces[thread] = make_workspace(c, call, out);
  if (vc_failed(c))
    return;
  vc_parallel_for(threads, count, 1, solve_range, &job);
  for (int thread = 0; thread < threads && !vc_failed(c); thread++)
    if (job.workspaces[thread].failure >= 0)
      vc_refuse_matrix(c, "a value is not finite", job.workspaces[thread].failure, count);
}
