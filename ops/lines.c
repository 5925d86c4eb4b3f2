#include "ops/lines.h"

#include "base/array.h"
#include "base/common.h"
#include "base/walk.h"
#include "ops/line_staging.h"
#include "tensor/parallel.h"

enum { IN = VC_LINES_IN, OUT = VC_LINES_OUT, INDICES = VC_LINES_INDICES };

/* Threads share whole tiles where there are enough of them. */
enum { LINES_IN_WIDEST_TILE = VC_WIDEST_VECTOR / sizeof(float) };

/* Fewer would leave most of each vector idle, so the vectors then run across the lanes. */
enum { FEWEST_LINES_IN_ROW = 6 };

/* Fewer elements than this do not repay a better layout. */
enum { LEAST_STAGED = 512 };

typedef struct {
  const vc_line_job *job;
  vc_walk starts; /* of the lines */
  int64_t length;
  int64_t piece_length;
  int64_t along[VC_LINE_OPERANDS];
  char *scratch;
  int64_t buffer_size;
  vc_line_staging staging; /* without a job if the kernels take the operands as they lie */
} line_plan;

typedef struct {
  const line_plan *plan;
  int64_t piece;
  int thread;
  vc_lines lines;
} line_visit;

static vc_strided strided(char *start, int64_t offset, int64_t along, int64_t step,
                          const vc_array *array) {
  int shift = __builtin_ctz((unsigned)vc_dtype_table[array->dtype].size);
  return (vc_strided){start + offset * along * (1 << shift), along, step >> shift};
}

static void visit_row(char *const *data, const int64_t *steps, int64_t count, void *user) {
  line_visit *visit = user;
  const line_plan *plan = visit->plan;
  const vc_line_job *job = plan->job;
  vc_lines *lines = &visit->lines;
  int64_t skipped = visit->piece * plan->piece_length;
  lines->count = count;
  lines->length = vc_smaller(plan->piece_length, plan->length - skipped);
  lines->in = strided(data[IN], skipped, plan->along[IN], steps[IN], job->in);
  lines->out = strided(data[OUT], visit->piece, plan->along[OUT], steps[OUT], job->out);
  if (job->indices)
    lines->indices = strided(data[INDICES], 0, plan->along[INDICES], steps[INDICES], job->indices);
  if (plan->staging.job)
    vc_run_staged_lines(&plan->staging, lines, visit->thread);
  else
    job->kernels->for_dtype[job->in->dtype](lines);
}

/* The items are the first piece of every line, then the second, and so on. */
static void visit_range(int64_t begin, int64_t end, int thread, void *user) {
  const line_plan *plan = user;
  const vc_line_job *job = plan->job;
  int64_t count = plan->starts.count;
  line_visit visit = {plan, begin < count ? 0 : begin / count, thread,
                      .lines.settings = job->settings};
  for (int i = 0; i < job->buffer_count; i++)
    visit.lines.buffers[i] = plan->scratch + (thread * job->buffer_count + i) * plan->buffer_size;
  for (int64_t first = visit.piece * count; first < end; first += count, visit.piece++)
    vc_walk_rows(&plan->starts, vc_larger(begin - first, 0), vc_smaller(end - first, count),
                 visit_row, &visit);
}

/* Takes the first axis out of the walk, so that each start stands for a group of lines. */
static void form_groups(line_plan *plan, const vc_array *const *operands) {
  vc_walk *starts = &plan->starts;
  plan->staging.group = starts->shape[0];
  for (int k = 0; k < starts->operand_count; k++)
    plan->staging.group_strides[k] = starts->steps[0][k] / vc_dtype_table[operands[k]->dtype].size;
  starts->count /= starts->shape[0];
  for (int axis = 1; axis < starts->rank; axis++)
    vc_walk_exchange_axes(starts, axis - 1, axis);
  starts->rank--;
}

/* Gives the kernels rows of many lines, and decides whether those are to be staged. */
static void arrange_rows(line_plan *plan, const vc_array *const *operands) {
  const vc_line_job *job = plan->job;
  vc_walk *starts = &plan->starts;
  int64_t length = vc_smaller(plan->length, plan->piece_length);
  bool is_adjacent = plan->along[IN] == 1;
  bool repays_staging = starts->count * plan->length >= LEAST_STAGED;
  plan->staging = (vc_line_staging){.group = 1};
  if (repays_staging && !is_adjacent && starts->rank > 1 &&
      starts->shape[0] < FEWEST_LINES_IN_ROW &&
      length <= (job->wants_adjacent ? VC_LONGEST_TILE : VC_SHORT_STRIDED_LINE))
    form_groups(plan, operands);
  if (starts->shape[0] < FEWEST_LINES_IN_ROW)
    vc_walk_longest_rows(starts);
  if (plan->staging.group > 1 || !job->kernels->for_dtype[job->in->dtype] ||
      (repays_staging && is_adjacent && length <= job->short_length))
    plan->staging.job = job;
}

static void plan_lines(line_plan *plan, const vc_line_job *job) {
  vc_array starts = *job->in;
  const vc_array *operands[] = {&starts, job->out, job->indices};
  int operand_count = job->indices ? VC_LINE_OPERANDS : INDICES;
  plan->job = job;
  plan->length = starts.rank ? starts.shape[job->axis] : 1;
  plan->piece_length = job->piece_length ? job->piece_length : plan->length;
  for (int k = 0; k < operand_count; k++)
    plan->along[k] = starts.rank ? operands[k]->strides[job->axis] : 1;
  starts.shape[job->axis] = 1;
  vc_walk_init(&plan->starts, operands, operand_count);
  arrange_rows(plan, operands);
}

static void obtain_buffers(vc_ctx *c, line_plan *plan, int threads) {
  int64_t vectors = plan->length <= VC_LONGEST_TILE
                        ? vc_divide_up(plan->length, VC_TILE_MULTIPLE) * VC_TILE_MULTIPLE
                        : vc_divide_up(plan->length, VC_WIDEST_VECTOR / (2 * sizeof(double)));
  plan->buffer_size = vectors * VC_WIDEST_VECTOR;
  plan->scratch =
      vc_scratch(c, (int64_t)threads * plan->job->buffer_count, (size_t)plan->buffer_size);
}

void vc_run_lines(vc_ctx *c, const vc_line_job *job) {
  if (vc_failed(c) || vc_array_count(job->in) == 0)
    return;
  line_plan plan;
  plan_lines(&plan, job);
  int64_t items = plan.starts.count;
  if (plan.piece_length < plan.length)
    items *= vc_divide_up(plan.length, plan.piece_length);
  int64_t work = vc_array_count(job->in);
  int threads = (int)vc_smaller(vc_threads_for(c, work, job->parallel_threshold), items);
  if (job->buffer_count > 0)
    obtain_buffers(c, &plan, threads);
  if (plan.staging.job)
    vc_plan_line_staging(c, &plan.staging, plan.starts.shape[0],
                         vc_smaller(plan.length, plan.piece_length), threads);
  int64_t grain = items >= 2 * threads * LINES_IN_WIDEST_TILE ? LINES_IN_WIDEST_TILE : 1;
  if (!vc_failed(c))
    vc_parallel_for(threads, items, grain, visit_range, &plan);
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
