#include "ops/linalg/batch.h"

#include "tensor/parallel.h"

static vc_matrices matrices_of(const vc_array *array, const vc_walk *walk, int operand) {
  int64_t step = walk->count > 1 ? walk->steps[0][operand] / vc_dtype_table[array->dtype].size : 0;
  const int64_t *strides = array->strides + array->rank - 2;
  const int64_t *shape = array->shape + array->rank - 2;
  /* An axis of extent 1 may have any stride. Kernels prefer 1. */
  return (vc_matrices){array->data, step, shape[0] == 1 ? 1 : strides[0],
                       shape[1] == 1 ? 1 : strides[1]};
}

vc_matrix_batch vc_matrix_batch_of(const vc_array *a, const vc_array *b, const vc_array *out) {
  vc_array leading[VC_OPERAND_COUNT] = {*out, *a, *b};
  for (int operand = 0; operand < VC_OPERAND_COUNT; operand++)
    leading[operand].rank -= 2;
  vc_matrix_batch batch;
  vc_walk_init(&batch.walk, (const vc_array *[]){&leading[0], &leading[1], &leading[2]},
               VC_OPERAND_COUNT);
  batch.run = (vc_matrix_run){
      .dtype = out->dtype,
      .count = batch.walk.shape[0],
      .rows = out->shape[out->rank - 2],
      .columns = out->shape[out->rank - 1],
      .depth = a->shape[a->rank - 1],
      .a = matrices_of(a, &batch.walk, VC_OPERAND_A),
      .b = matrices_of(b, &batch.walk, VC_OPERAND_B),
      .out = matrices_of(out, &batch.walk, VC_OPERAND_OUT),
  };
  return batch;
}

typedef struct {
  const vc_matrix_batch *batch;
  vc_run_fn *visit;
  void *user;
  int thread;
} visitor;

static void visit_row(char *const *data, const int64_t *steps, int64_t count, void *user) {
  const visitor *self = user;
  vc_matrix_run run = self->batch->run;
  run.count = count;
  run.a.data = data[VC_OPERAND_A];
  run.b.data = data[VC_OPERAND_B];
  run.out.data = data[VC_OPERAND_OUT];
  self->visit(&run, self->thread, self->user);
}

static void visit_range(int64_t begin, int64_t end, int thread, void *user) {
  visitor self = *(const visitor *)user;
  self.thread = thread;
  vc_walk_rows(&self.batch->walk, begin, end, visit_row, &self);
}

void vc_for_each_run(const vc_matrix_batch *batch, int threads, int64_t grain, vc_run_fn *visit,
                     void *user) {
  vc_parallel_for(threads, batch->walk.count, grain, visit_range,
                  &(visitor){batch, visit, user, 0});
}
