#include "ops/linalg/dense.h"

#include <limits.h>

#include "base/array.h"
#include "base/common.h"
#include "ops/linalg/linalg.h"
#include "tensor/parallel.h"

/* The fewest elements in a batch that pay for a second thread. */
enum { THREAD_ELEMENTS = 2048 };

/* Column-major room for so many of what `tensor` holds after its leading axes, side by side. */
static vc_dense room_for(vc_ctx *c, const vc_tensor *tensor, int leading_rank, int64_t width) {
  int own_rank = vc_rank(tensor) - leading_rank;
  int64_t rows = own_rank == 2 ? vc_extent(tensor, -2) : 1;
  int64_t columns = own_rank >= 1 ? vc_extent(tensor, -1) : 1;
  double *data = vc_scratch(c, rows * columns, (size_t)width * sizeof(double));
  return (vc_dense){data, rows, columns, width, rows * width};
}

static vc_dense lane_of(vc_dense matrices, int64_t lane) {
  matrices.data += matrices.data ? lane : 0;
  return matrices;
}

VC_INLINE void load_as(vc_dtype dtype, vc_dense matrix, const char *first, const int64_t *strides) {
  int64_t size = dtype == VC_F32 ? sizeof(float) : sizeof(double);
  for (int64_t row = 0; row < matrix.rows; row++)
    for (int64_t column = 0; column < matrix.columns; column++)
      *vc_dense_at(matrix, row, column) =
          vc_load_real(first + (row * strides[0] + column * strides[1]) * size, dtype);
}

static void load(vc_dense matrix, const vc_array *source, int64_t number) {
  if (matrix.rows == 0 || matrix.columns == 0)
    return;
  const char *first = vc_array_at(source, number * matrix.rows * matrix.columns);
  const int64_t *strides = source->strides + source->rank - 2;
  if (source->dtype == VC_F32)
    load_as(VC_F32, matrix, first, strides);
  else
    load_as(VC_F64, matrix, first, strides);
}

static void store(const vc_array *result, int64_t number, vc_dense matrix) {
  int64_t position = number * matrix.rows * matrix.columns;
  for (int64_t row = 0; row < matrix.rows; row++)
    for (int64_t column = 0; column < matrix.columns; column++, position++)
      if (result->dtype == VC_F32)
        ((float *)result->data)[position] = (float)*vc_dense_at(matrix, row, column);
      else
        ((double *)result->data)[position] = *vc_dense_at(matrix, row, column);
}

/* What one thread works with. */
typedef struct {
  vc_dense_problem problem;
  int64_t failure; /* the number of a matrix, or -1 */
  const char *cause;
} workspace;

typedef struct {
  const vc_dense_method *method;
  const vc_array *source;
  const vc_array *results[VC_DENSE_RESULTS]; /* NULL for those that are empty */
  int64_t width;
  workspace *workspaces;
} dense_job;

static bool fail(workspace *own, int64_t number, const char *cause) {
  own->failure = number;
  own->cause = cause;
  return false;
}

/* The last of them also fills the lanes that are left over. */
static bool solve_some(const dense_job *job, workspace *own, int64_t first, int64_t count) {
  const vc_dense_problem *problem = &own->problem;
  for (int64_t lane = 0; lane < job->width; lane++) {
    load(lane_of(problem->a, lane), job->source, first + vc_smaller(lane, count - 1));
    if (job->method->admit && !job->method->admit(problem->call, lane_of(problem->a, lane)))
      return fail(own, first + lane, "a value is not finite");
  }
  if (!job->method->solve(problem))
    return fail(own, first, "the factorisation does not converge");
  for (int i = 0; i < VC_DENSE_RESULTS; i++)
    for (int64_t lane = 0; job->results[i] && lane < count; lane++)
      store(job->results[i], first + lane, lane_of(problem->results[i], lane));
  return true;
}

static void solve_range(int64_t begin, int64_t end, int thread, void *user) {
  const dense_job *job = user;
  int earlier = vc_limit_blas_threads(1);
  for (int64_t first = begin; first < end; first += job->width)
    if (!solve_some(job, &job->workspaces[thread], first, vc_smaller(end - first, job->width)))
      break;
  vc_lift_blas_limit(1, earlier);
}

/* `problem` says how it is solved. */
static workspace make_workspace(vc_ctx *c, vc_dense_problem problem, int64_t width,
                                vc_tensor *const *out) {
  const vc_tensor *a = vc_tensor_arg(problem.call, 0);
  int leading_rank = vc_rank(a) - 2;
  problem.a = room_for(c, a, leading_rank, width);
  int64_t rows = problem.a.rows, columns = problem.a.columns;
  problem.spare = vc_scratch(c, problem.lapack ? vc_lapack_spare(rows, columns) : columns * width,
                             sizeof(double));
  for (int i = 0; i < vc_result_count(problem.call); i++)
    if (vc_count(out[i]) > 0)
      problem.results[i] = room_for(c, out[i], leading_rank, width);
  return (workspace){problem, .failure = -1};
}

static bool suits_lapack(const vc_dense_method *method, const vc_tensor *a) {
  int64_t rows = vc_extent(a, -2), columns = vc_extent(a, -1);
  return rows * columns > method->lanes_order * method->lanes_order && vc_count(a) > 0 &&
         vc_larger(rows, columns) < INT_MAX && vc_lapack_spare(rows, columns) < INT_MAX;
}

void vc_dense_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  const vc_tensor *a = vc_tensor_arg(call, 0);
  dense_job job = {.method = vc_op_data(call), .source = vc_array_arg(call, 0), .width = 1};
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
  int threads = vc_threads_for(c, vc_count(a), THREAD_ELEMENTS);
  bool is_tuned = vc_get_device(c) == VC_CPU;
  vc_dense_problem problem = {.call = call};
  vc_openblas lapack;
  if (job.method->lanes_order && is_tuned && suits_lapack(job.method, a) &&
      vc_find_openblas_for(threads, &lapack)) {
    problem.lapack = &lapack;
  } else if (job.method->lanes_order) {
    problem.lanes = is_tuned ? VC_KERNELS(c, vc_orthogonal) : &vc_orthogonal_baseline;
    job.width = problem.lanes->width;
  }
  threads = (int)vc_smaller(threads, vc_divide_up(count, job.width));
  job.workspaces = vc_scratch(c, threads, sizeof *job.workspaces);
  for (int thread = 0; thread < threads && !vc_failed(c); thread++)
    job.workspaces[thread] = make_workspace(c, problem, job.width, out);
  if (vc_failed(c))
    return;
  vc_parallel_for(threads, count, job.width, solve_range, &job);
  for (const workspace *own = job.workspaces; own < job.workspaces + threads && !vc_failed(c);
       own++)
    if (own->failure >= 0)
      vc_refuse_matrix(c, own->cause, own->failure, count);
}
