#include "ops/lines.h"

#include <vmapcheck/ops/pointwise.h>

#include "base/array.h"
#include "base/common.h"
#include "base/walk.h"
#include "tensor/parallel.h"

enum { IN, OUT, INDICES, OPERAND_COUNT };

/* Threads share whole tiles where there are enough of them. */
enum { LINES_IN_WIDEST_TILE = VC_WIDEST_VECTOR / sizeof(float) };

/* Fewer would leave most of each vector idle, so the vectors then run across the lanes. */
enum { FEWEST_LINES_IN_ROW = 6 };

typedef struct {
  const vc_line_job *job;
  vc_walk starts; /* of the lines */
  int64_t length;
  int64_t piece_length;
  int64_t along[OPERAND_COUNT];
  int64_t element_size;
  char *scratch;
  int64_t buffer_size;
} line_plan;

typedef struct {
  const line_plan *plan;
  int64_t piece;
  vc_lines lines;
} line_visit;

static vc_strided strided(char *start, int64_t offset, int64_t along, int64_t step, int64_t size) {
  return (vc_strided){start + offset * along * size, along,
                      step >> __builtin_ctzll((uint64_t)size)};
}

static void visit_row(char *const *data, const int64_t *steps, int64_t count, void *user) {
  line_visit *visit = user;
  const line_plan *plan = visit->plan;
  vc_lines *lines = &visit->lines;
  int64_t size = plan->element_size;
  int64_t skipped = visit->piece * plan->piece_length;
  lines->count = count;
  lines->length = vc_smaller(plan->piece_length, plan->length - skipped);
  lines->in = strided(data[IN], skipped, plan->along[IN], steps[IN], size);
  lines->out = strided(data[OUT], visit->piece, plan->along[OUT], steps[OUT], size);
  if (plan->job->indices)
    lines->indices = strided(data[INDICES], 0, plan->along[INDICES], steps[INDICES], 8);
  plan->job->kernels->for_dtype[plan->job->in->dtype](lines);
}

/* The items are the first piece of every line, then the second, and so on. */
static void visit_range(int64_t begin, int64_t end, int thread, void *user) {
  const line_plan *plan = user;
  const vc_line_job *job = plan->job;
  int64_t count = plan->starts.count;
  line_visit visit = {plan, begin < count ? 0 : begin / count, {.settings = job->settings}};
  for (int i = 0; i < job->buffer_count; i++)
    visit.lines.buffers[i] = plan->scratch + (thread * job->buffer_count + i) * plan->buffer_size;
  for (int64_t first = visit.piece * count; first < end; first += count, visit.piece++)
    vc_walk_rows(&plan->starts, vc_larger(begin - first, 0), vc_smaller(end - first, count),
                 visit_row, &visit);
}

static void plan_lines(line_plan *plan, const vc_line_job *job, const vc_array *out) {
  vc_array starts = *job->in;
  const vc_array *operands[] = {&starts, out, job->indices};
  int operand_count = job->indices ? OPERAND_COUNT : INDICES;
  plan->job = job;
  plan->length = starts.rank ? starts.shape[job->axis] : 1;
  plan->piece_length = job->piece_length ? job->piece_length : plan->length;
  plan->element_size = vc_dtype_table[starts.dtype].size;
  for (int k = 0; k < operand_count; k++)
    plan->along[k] = starts.rank ? operands[k]->strides[job->axis] : 1;
  starts.shape[job->axis] = 1;
  vc_walk_init(&plan->starts, operands, operand_count);
  if (plan->starts.shape[0] < FEWEST_LINES_IN_ROW)
    vc_walk_longest_rows(&plan->starts);
}

static bool obtain_buffers(vc_ctx *c, line_plan *plan, int threads) {
  int64_t vectors = plan->length <= VC_LONGEST_TILE
                        ? vc_divide_up(plan->length, VC_TILE_MULTIPLE) * VC_TILE_MULTIPLE
                        : vc_divide_up(plan->length, VC_WIDEST_VECTOR / (2 * sizeof(double)));
  plan->buffer_size = vectors * VC_WIDEST_VECTOR;
  plan->scratch =
      vc_scratch(c, (int64_t)threads * plan->job->buffer_count, (size_t)plan->buffer_size);
  return plan->scratch != NULL;
}

static void run_into(vc_ctx *c, const vc_line_job *job, const vc_array *out) {
  line_plan plan;
  plan_lines(&plan, job, out);
  int64_t items = plan.starts.count;
  if (plan.piece_length < plan.length)
    items *= vc_divide_up(plan.length, plan.piece_length);
  int64_t work = plan.starts.count * plan.length;
  int64_t threads = vc_smaller(vc_threads_for(c, work, job->parallel_threshold), items);
  if (job->buffer_count > 0 && !obtain_buffers(c, &plan, (int)threads))
    return;
  int64_t grain = items >= 2 * threads * LINES_IN_WIDEST_TILE ? LINES_IN_WIDEST_TILE : 1;
  vc_parallel_for((int)threads, items, grain, visit_range, &plan);
}

void vc_run_lines(vc_ctx *c, const vc_line_job *job) {
  if (vc_failed(c) || vc_array_count(job->in) == 0)
    return;
  if (vc_dtype_size(job->out->dtype) == vc_dtype_size(job->in->dtype)) {
    run_into(c, job, job->out);
    return;
  }
  const vc_array *wide = vc_array_of(c, vc_empty(c, job->in->dtype, vc_array_shape(job->out)));
  if (!vc_failed(c))
    run_into(c, job, wide);
  if (!vc_failed(c))
    vc_array_copy(job->out, wide);
}

const vc_array *vc_widened(vc_ctx *c, vc_tensor *tensor) {
  return vc_array_of(c, vc_dtype_of(tensor) < VC_I64 ? vc_to(c, tensor, VC_I64) : tensor);
}

int64_t vc_count_along(vc_ints shape, vc_axis_set axes) {
  int64_t count = 1;
  for (int axis = 0; axis < shape.count; axis++)
    if (vc_has_axis(axes, axis))
      count *= shape.items[axis];
  return count;
}

vc_plain_lines vc_lines_over(const vc_array *array, vc_axis_set axes) {
  vc_plain_lines lines = {*array, 0, vc_count_along(vc_array_shape(array), axes)};
  for (int axis = array->rank - 1, last = axis; axis >= 0; axis--)
    if (vc_has_axis(axes, axis))
      vc_array_move_axis(&lines.array, axis, last--);
  if (lines.length > 0)
    lines.count = vc_array_count(array) / lines.length;
  return lines;
}
