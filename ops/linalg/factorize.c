#include "ops/linalg/factorize.h"

#include <limits.h>

#include "base/common.h"
#include "ops/linalg/linalg.h"
#include "tensor/parallel.h"

enum {
  /* The largest order for our own kernels. It does not depend on how many matrices there are, so
     that a batch and a loop round alike, and find the same ones singular. */
  SMALL_ORDER = 192,
  /* The fewest elements in a batch that pay for a second thread. */
  THREAD_ELEMENTS = 1 << 13,
};

typedef struct {
  const vc_factorization *method;
  const vc_matrix_run *first_run;
  vc_factor_fn *kernel; /* NULL for large matrices, and on VC_REF */
  int lapack_threads;   /* 0 on VC_REF */
  char *work;
  int64_t work_bytes; /* for each thread */
  int64_t *failures;  /* for each thread, the row-major position of a matrix, or -1 */
} factor_job;

/* Returns how many problems came before the first bad pivot. */
static int64_t factor_one_by_one(const factor_job *job, const vc_matrix_run *run, double *work) {
  for (int64_t i = 0; i < run->count; i++) {
    vc_matrix_run item = vc_matrix_run_item(run, i);
    vc_lapack_result result = job->lapack_threads
                                  ? job->method->lapack(&item, work, job->lapack_threads)
                                  : VC_LAPACK_DECLINED;
    if (result == VC_LAPACK_DECLINED ? !job->method->plain(&item, work) : result != VC_LAPACK_DONE)
      return i;
  }
  return run->count;
}

static void factor_run(const vc_matrix_run *run, int thread, void *user) {
  const factor_job *job = user;
  if (job->failures[thread] >= 0)
    return;
  void *work = job->work + thread * job->work_bytes;
  int64_t done = job->kernel ? job->kernel(run, work) : factor_one_by_one(job, run, work);
  if (done == run->count)
    return;
  int64_t matrix_bytes = run->rows * run->columns * vc_dtype_table[run->dtype].size;
  job->failures[thread] =
      ((char *)run->out.data - (char *)job->first_run->out.data) / matrix_bytes + done;
}

static void report(vc_ctx *c, const factor_job *job, int threads, int64_t count) {
  int thread = 0;
  while (thread < threads && job->failures[thread] < 0)
    thread++;
  if (thread < threads)
    vc_refuse_matrix(c, job->method->failure, job->failures[thread], count);
}

void vc_factorize_batch(vc_ctx *c, const vc_matrix_batch *batch, const vc_factorization *method) {
  const vc_matrix_run *run = &batch->run;
  const vc_factor_kernels *kernels = VC_KERNELS(c, vc_factors);
  bool is_tuned = vc_get_device(c) == VC_CPU;
  bool is_small = is_tuned && (run->rows <= SMALL_ORDER || !method->lapack);
  int64_t count = batch->walk.count;
  int64_t grain = is_small && run->rows <= VC_LANES_ORDER ? VC_MOST_LANES : 1;
  int64_t elements = run->rows * (run->rows + run->columns + 1);
  int threads = vc_threads_for(c, vc_smaller(elements, INT_MAX) * vc_smaller(count, INT_MAX),
                               THREAD_ELEMENTS);
  bool share_each = !is_small && count < threads;
  factor_job job = {
      .method = method,
      .first_run = run,
      .kernel = is_small ? kernels->small[method->kind][run->dtype] : NULL,
      .lapack_threads = share_each ? threads : is_tuned,
      .work_bytes = is_small ? vc_factor_work_bytes(run->rows) : elements * (int64_t)sizeof(double),
  };
  threads = share_each ? 1 : (int)vc_smaller(threads, count);
  job.work = vc_scratch(c, threads, (size_t)job.work_bytes);
  job.failures = vc_scratch(c, threads, sizeof *job.failures);
  if (vc_failed(c))
    return;
  for (int thread = 0; thread < threads; thread++)
    job.failures[thread] = -1;
  vc_for_each_run(batch, threads, grain, factor_run, &job);
  report(c, &job, threads, count);
}

vc_array vc_first_matrix(vc_matrices matrices, vc_dtype dtype, int64_t rows, int64_t columns) {
  return (vc_array){
      matrices.data, dtype, 2, {rows, columns}, {matrices.row_stride, matrices.column_stride}};
}
