/* A formula's loop takes one dtype and adjacent or broadcast columns. An operand that it cannot
 * take as it lies is staged: each of its tiles passes through a packed buffer. */
#include "ops/map.h"

#include <vmapcheck/tensor.h>

#include "base/array.h"
#include "base/common.h"
#include "ops/kernels/fold.h"
#include "ops/kernels/product.h"
#include "ops/tile_copy.h"
#include "tensor/parallel.h"

/* The number of elements from which a second thread repays the 2.5 microseconds that it costs. */
enum { THREAD_THRESHOLD = 32768, COSTLY_THREAD_THRESHOLD = 16384 };

/* A thread has two buffers for a conversion between strided tiles, one for each operand, and then
 * those of the links. */
enum { SPARE_BUFFERS = 2, BUFFER_ALIGNMENT = 64 };

typedef struct {
  const vc_mapping *mapping;
  vc_walk walk;
  vc_tiling tiling;
  vc_dtype dtypes[VC_WALK_OPERANDS];
  bool is_staged[VC_WALK_OPERANDS];
  vc_loop loop;
  const vc_pointwise_kernels *pointwise;
  const vc_copy_kernels *copy;
  vc_lines_fn *sum;
  vc_dots_fn *dots; /* if set, it does the work of the last link and of the sum together */
  char *buffers;
  int64_t buffer_bytes;
  int64_t buffer_count; /* for each thread */
} map_job;

/* An input that is broadcast across tiles is staged once. */
typedef struct {
  const char *data;
  int64_t columns;
  int64_t volume;
} staged_tile;

typedef struct {
  const map_job *job;
  int thread;
  char *spare[SPARE_BUFFERS];
  staged_tile staged[VC_WALK_OPERANDS];
} map_worker;

static int64_t size_of(vc_dtype dtype) { return vc_dtype_table[dtype].size; }

static bool is_copy(const map_job *job) { return job->loop.formula == VC_NO_FORMULA; }

static const vc_link *last_link(const vc_mapping *mapping) {
  return &mapping->links[mapping->link_count - 1];
}

static void view_operand(vc_tile_view *view, const map_job *job, const vc_tile *tile, int k) {
  vc_view_operand(view, &job->walk, k, job->dtypes[k], tile);
}

static char *buffer_of(const map_worker *worker, int buffer) {
  const map_job *job = worker->job;
  return job->buffers + (worker->thread * job->buffer_count + buffer) * job->buffer_bytes;
}

static void copy_tile(const map_worker *worker, const vc_tile *tile, const vc_tile_view *to,
                      const vc_tile_view *from) {
  vc_copy_tile(worker->job->copy, tile, to, from, worker->spare);
}

static void copy_operand(const vc_tile *tile, void *user) {
  const map_worker *worker = user;
  vc_tile_view to;
  vc_tile_view from;
  view_operand(&to, worker->job, tile, 0);
  view_operand(&from, worker->job, tile, 1);
  copy_tile(worker, tile, &to, &from);
}

/* Whether 0 and 1 can give only 0 and 1. */
static bool keeps_bools(vc_formula formula) {
  return vc_bool_operand(formula) >= 0 || formula == VC_FORMULA_bitwise_and ||
         formula == VC_FORMULA_bitwise_or || formula == VC_FORMULA_bitwise_xor ||
         formula == VC_FORMULA_maximum || formula == VC_FORMULA_minimum ||
         formula == VC_FORMULA_mul;
}

/* Bools are read as the i8 that they are, and written so where that is safe. */
static bool suits_loop(const vc_mapping *mapping, const vc_loop *loop, int k) {
  vc_dtype dtype = mapping->operands[k]->dtype;
  if (dtype != VC_BOOL || loop->dtype != VC_I8)
    return dtype == vc_operand_dtype(loop, k);
  return k > 0 || (mapping->dtype == VC_BOOL ? keeps_bools(loop->formula)
                                             : vc_bool_operand(loop->formula) == 0);
}

static bool needs_staging(const map_job *job, int k) {
  if (!suits_loop(job->mapping, &job->loop, k))
    return true;
  int64_t column_step = job->walk.steps[0][k];
  if (column_step != size_of(vc_operand_dtype(&job->loop, k)) && (column_step != 0 || k == 0))
    return true;
  for (int axis = 1; job->tiling.flat && axis < job->tiling.rank; axis++)
    if (job->walk.steps[axis][k] != job->walk.steps[axis - 1][k] * job->tiling.extents[axis - 1])
      return true;
  return false;
}

/* Copies an input's tile into its buffer, or the result's out of it. */
static void stage(const map_worker *worker, const vc_tile *tile, int k) {
  vc_tile_view operand;
  vc_tile_view buffer;
  view_operand(&operand, worker->job, tile, k);
  vc_view_packed(&buffer, buffer_of(worker, SPARE_BUFFERS + k),
                 vc_operand_dtype(&worker->job->loop, k), tile);
  copy_tile(worker, tile, k == 0 ? &operand : &buffer, k == 0 ? &buffer : &operand);
}

static void stage_input(map_worker *worker, const vc_tile *tile, int k) {
  staged_tile *held = &worker->staged[k];
  if (held->data == tile->data[k] && held->columns == tile->extents[0] &&
      held->volume == tile->volume)
    return;
  stage(worker, tile, k);
  *held = (staged_tile){tile->data[k], tile->extents[0], tile->volume};
}

/* In elements. The rows of a flat tile are packed. */
static int64_t row_stride_of(const map_job *job, vc_plane plane) {
  return job->tiling.flat ? job->walk.shape[0] : plane.row_step / size_of(job->loop.dtype);
}

/* `planes` are the last link's. */
static void sum_into(char *totals, int64_t count, const map_job *job, const vc_plane *planes) {
  int64_t length = job->walk.shape[0];
  vc_plane a = planes[1];
  vc_plane b = planes[last_link(job->mapping)->loop.input_count];
  if (job->dots)
    job->dots(totals, count, a.data, row_stride_of(job, a), b.data, row_stride_of(job, b), length);
  else
    job->sum(&(vc_lines){count, length, .in = {planes[0].data, 1, length}, .out = {totals, 1, 1}});
}

/* The totals lie apart only beside a transposed input. That is staged, so there are buffers. */
static void sum_rows(const map_worker *worker, const vc_tile *tile, const vc_plane *planes) {
  vc_tile totals = *tile;
  totals.volume /= totals.extents[0];
  totals.extents[0] = 1;
  vc_tile_view result;
  vc_tile_view packed;
  view_operand(&result, worker->job, &totals, 0);
  bool is_direct = vc_tile_is_packed(&result, &totals);
  vc_view_packed(&packed, is_direct ? result.data : worker->spare[0], result.dtype, &totals);
  sum_into(packed.data, totals.volume, worker->job, planes);
  if (!is_direct)
    copy_tile(worker, &totals, &result, &packed);
}

static void run_links(const map_worker *worker, const vc_tile *tile, const vc_plane *operands,
                      int64_t columns, int64_t rows) {
  const map_job *job = worker->job;
  const vc_mapping *mapping = job->mapping;
  int64_t size = size_of(job->loop.dtype);
  for (const vc_link *link = mapping->links; link <= last_link(mapping); link++) {
    vc_plane planes[1 + VC_FORMULA_INPUTS];
    for (int k = 0; k <= link->loop.input_count; k++) {
      const vc_link_end *end = &link->ends[k];
      if (end->kind == VC_LINK_OPERAND)
        planes[k] = operands[end->index];
      else if (end->kind == VC_LINK_CONSTANT)
        planes[k] = (vc_plane){(char *)&end->constant, 0, 0};
      else
        planes[k] = (vc_plane){buffer_of(worker, SPARE_BUFFERS + mapping->count + end->index), size,
                               size * columns};
    }
    bool is_summed = mapping->sums_rows && link == last_link(mapping);
    if (!is_summed || !job->dots)
      job->pointwise->run(&link->loop, planes, columns, rows);
    if (is_summed)
      sum_rows(worker, tile, planes);
  }
}

static void compute_tile(const vc_tile *tile, void *user) {
  map_worker *worker = user;
  const map_job *job = worker->job;
  vc_plane planes[VC_WALK_OPERANDS];
  for (int k = 0; k < job->walk.operand_count; k++) {
    if (!job->is_staged[k]) {
      planes[k] = (vc_plane){tile->data[k], job->walk.steps[0][k], job->walk.steps[1][k]};
      continue;
    }
    int64_t size = size_of(vc_operand_dtype(&job->loop, k));
    planes[k] = (vc_plane){buffer_of(worker, SPARE_BUFFERS + k), size, size * tile->extents[0]};
    if (k > 0)
      stage_input(worker, tile, k);
  }
  int64_t columns = job->tiling.flat ? tile->volume : tile->extents[0];
  int64_t rows = job->tiling.flat ? 1 : tile->extents[1];
  if (job->mapping->links)
    run_links(worker, tile, planes, columns, rows);
  else
    job->pointwise->run(&job->loop, planes, columns, rows);
  if (job->is_staged[0] && !job->mapping->sums_rows)
    stage(worker, tile, 0);
}

static void map_tiles(int64_t begin, int64_t end, int thread, void *user) {
  const map_job *job = user;
  map_worker worker = {.job = job, .thread = thread};
  for (int i = 0; job->buffers && i < SPARE_BUFFERS; i++)
    worker.spare[i] = buffer_of(&worker, i);
  vc_walk_tiles(&job->walk, &job->tiling, begin, end, is_copy(job) ? copy_operand : compute_tile,
                &worker);
}

/* For the sums of a last link that multiplies rows, or NULL. */
static vc_dots_fn *choose_dots(const vc_ctx *c, const map_job *job) {
  const vc_link *link = last_link(job->mapping);
  for (int k = 1; k <= link->loop.input_count; k++) {
    const vc_link_end *end = &link->ends[k];
    if (end->kind == VC_LINK_CONSTANT ||
        (end->kind == VC_LINK_OPERAND && job->walk.steps[0][end->index] == 0))
      return NULL;
  }

  const vc_product_kernels *kernels = VC_KERNELS(c, vc_products);
  vc_formula formula = link->loop.formula;
  if (formula == VC_FORMULA_squared_difference)
    return kernels->squared_distances[link->loop.dtype];
  bool multiplies = formula == VC_FORMULA_mul || formula == VC_FORMULA_square;
  return multiplies ? kernels->dots[link->loop.dtype] : NULL;
}

/* Returns whether buffers are needed. */
static bool plan_staging(map_job *job) {
  if (is_copy(job))
    return job->dtypes[0] != job->dtypes[1];
  bool any = job->mapping->link_count > 1;
  for (int k = 0; k < job->walk.operand_count; k++) {
    bool is_bypassed = k == 0 && job->dots; /* dots write no terms */
    job->is_staged[k] = !is_bypassed && needs_staging(job, k);
    any = any || job->is_staged[k];
  }
  return any;
}

static bool obtain_buffers(vc_ctx *c, map_job *job, int threads) {
  int64_t bytes = job->tiling.volume * size_of(VC_F64);
  job->buffer_bytes = vc_divide_up(bytes, BUFFER_ALIGNMENT) * BUFFER_ALIGNMENT;
  job->buffer_count = SPARE_BUFFERS + job->mapping->count + job->mapping->buffer_count;
  job->buffers = vc_scratch(c, threads * job->buffer_count, (size_t)job->buffer_bytes);
  return job->buffers != NULL;
}

/* Bools have no loops of their own. Converting an i8 back makes 1 + 1 true. */
static vc_loop loop_of(const vc_mapping *mapping) {
  vc_loop loop = {.formula = mapping->formula,
                  .dtype = mapping->dtype == VC_BOOL ? VC_I8 : mapping->dtype,
                  .input_count = mapping->count - 1};
  int k = vc_bool_operand(loop.formula);
  loop.has_bools =
      k >= 0 && !mapping->links && loop.dtype != VC_I8 && mapping->operands[k]->dtype == VC_BOOL;
  return loop;
}

static int64_t thread_threshold(const vc_mapping *mapping) {
  return mapping->costly ? COSTLY_THREAD_THRESHOLD : THREAD_THRESHOLD;
}

static void map_by_tiles(vc_ctx *c, const vc_mapping *mapping) {
  map_job job;
  job.mapping = mapping;
  job.buffers = NULL;
  vc_walk_init(&job.walk, mapping->operands, mapping->count);
  if (job.walk.count == 0)
    return;
  int64_t sizes[VC_WALK_OPERANDS];
  for (int k = 0; k < mapping->count; k++) {
    job.dtypes[k] = mapping->operands[k]->dtype;
    sizes[k] = size_of(job.dtypes[k]);
  }
  job.loop = loop_of(mapping);
  job.pointwise = VC_KERNELS(c, vc_pointwise);
  job.copy = VC_KERNELS(c, vc_copy);
  job.sum = (*VC_KERNELS(c, vc_folds))[VC_FOLD_SUM].for_dtype[job.loop.dtype];
  job.dots = mapping->sums_rows ? choose_dots(c, &job) : NULL;
  vc_plan_tiles(&job.tiling, &job.walk, sizes);
  int threads = vc_threads_for(c, job.walk.count, thread_threshold(mapping));
  bool needs_buffers = plan_staging(&job);
  if (!needs_buffers && (is_copy(&job) || !job.tiling.flat))
    vc_lengthen_tiles(&job.tiling, threads);
  if (!needs_buffers || obtain_buffers(c, &job, threads))
    vc_parallel_for(threads, job.tiling.count, 1, map_tiles, &job);
}

/* The number of elements of a row-major array, or 0 for any other. */
static int64_t row_major_count(const vc_array *array) {
  int64_t count = 1;
  for (int axis = array->rank - 1; axis >= 0; count *= array->shape[axis--])
    if (array->strides[axis] != count && array->shape[axis] != 1)
      return 0;
  return count;
}

/* Planning tiles costs more than a small op's arithmetic, and is needless where each operand is one
 * row or one element of the loop's dtype. Returns whether that is so. */
static bool map_as_one_row(vc_ctx *c, const vc_mapping *mapping) {
  vc_loop loop = loop_of(mapping);
  const vc_array *result = mapping->operands[0];
  int64_t columns = row_major_count(result);
  if (columns == 0 || columns >= thread_threshold(mapping))
    return false;
  vc_plane planes[VC_WALK_OPERANDS];
  for (int k = 0; k < mapping->count; k++) {
    const vc_array *operand = mapping->operands[k];
    int64_t count = k == 0 ? columns : row_major_count(operand);
    bool suits = loop.formula == VC_NO_FORMULA ? operand->dtype == result->dtype
                                               : suits_loop(mapping, &loop, k);
    if (!suits || (count != columns && count != 1))
      return false;
    planes[k] = (vc_plane){operand->data, count == columns ? size_of(operand->dtype) : 0, 0};
  }
  if (loop.formula == VC_NO_FORMULA)
    VC_KERNELS(c, vc_copy)->move[result->dtype](planes, columns, 1, NULL);
  else
    VC_KERNELS(c, vc_pointwise)->run(&loop, planes, columns, 1);
  return true;
}

void vc_map(vc_ctx *c, const vc_mapping *mapping) {
  if (mapping->links || !map_as_one_row(c, mapping))
    map_by_tiles(c, mapping);
}

static bool coincide(const vc_array *a, const vc_array *b) {
  return a->data == b->data && a->dtype == b->dtype &&
         vc_ints_equal(vc_array_shape(a), vc_array_shape(b)) &&
         vc_ints_equal((vc_ints){a->strides, a->rank}, (vc_ints){b->strides, b->rank});
}

static const vc_array *snapshot(vc_ctx *c, const vc_array *array) {
  const vc_array *copy = vc_array_of(c, vc_empty(c, array->dtype, vc_array_shape(array)));
  if (!vc_failed(c))
    vc_map(c, &(vc_mapping){.count = 2, .operands = {copy, array}});
  return copy;
}

void vc_map_in_place(vc_ctx *c, const vc_mapping *mapping) {
  vc_mapping safe = *mapping;
  const vc_array *result = safe.operands[0];
  for (int k = 1; k < safe.count; k++) {
    const vc_array *input = safe.operands[k];
    /* A formula's loop reads each element just before it writes it. */
    if (safe.formula != VC_NO_FORMULA && coincide(input, result))
      continue;
    if (vc_spans_overlap(vc_array_span(input), vc_array_span(result)))
      safe.operands[k] = snapshot(c, input);
  }
  if (!vc_failed(c))
    vc_map(c, &safe);
}
