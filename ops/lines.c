#include "ops/lines.h"

#include "base/array.h"
#include "base/common.h"
#include "base/walk.h"
#include "ops/tile_view.h"
#include "tensor/parallel.h"

enum { IN, OUT, INDICES, OPERAND_COUNT };

/* Threads share whole tiles where there are enough of them. */
enum { LINES_IN_WIDEST_TILE = VC_WIDEST_VECTOR / sizeof(float) };

/* Fewer would leave most of each vector idle, so the vectors then run across the lanes. */
enum { FEWEST_LINES_IN_ROW = 6 };

/* Small integers pass through buffers of i64, about this many at a time, or else a line. */
enum { STAGED_ELEMENTS = 2048, MOST_STAGED_ELEMENTS = 32768 };
enum { WIDE_IN, WIDE_OUT, SPARE, STAGING_BUFFERS };

typedef struct {
  const vc_line_job *job;
  vc_walk starts; /* of the lines */
  int64_t length;
  int64_t piece_length;
  int64_t along[OPERAND_COUNT];
  char *scratch;
  int64_t buffer_size;
  int64_t staged_lines; /* 0 if the kernels take the operands as they lie */
  char *staging;
  int64_t staging_size;
  const vc_copy_kernels *copy;
} line_plan;

typedef struct {
  const line_plan *plan;
  int64_t piece;
  char *staging[STAGING_BUFFERS];
  vc_lines lines;
} line_visit;

static vc_strided strided(char *start, int64_t offset, int64_t along, int64_t step,
                          const vc_array *array) {
  int shift = __builtin_ctz((unsigned)vc_dtype_table[array->dtype].size);
  return (vc_strided){start + offset * along * (1 << shift), along, step >> shift};
}

/* Some lines of an operand, and their copies in a buffer. */
typedef struct {
  vc_tile tile;
  vc_tile_view own;
  vc_tile_view wide;
  vc_strided wide_lines;
} staged_part;

/* Whichever way the operand's elements are adjacent, the buffer's are too. */
static staged_part part_of(vc_strided operand, vc_dtype dtype, int64_t first, int64_t count,
                           int64_t length, char *buffer) {
  int64_t size = vc_dtype_table[dtype].size;
  int along = operand.along != 1 && operand.across == 1;
  staged_part part = {.tile = {.rank = 2, .volume = count * length},
                      .own = {(char *)operand.data + first * operand.across * size, .dtype = dtype},
                      .wide_lines = {buffer, along ? count : 1, along ? 1 : length}};
  part.tile.extents[along] = length;
  part.tile.extents[!along] = count;
  part.own.steps[along] = operand.along * size;
  part.own.steps[!along] = operand.across * size;
  vc_view_packed(&part.wide, buffer, VC_I64, &part.tile);
  return part;
}

static void run_staged(const line_visit *visit) {
  const line_plan *plan = visit->plan;
  const vc_line_job *job = plan->job;
  const vc_lines *all = &visit->lines;
  char *const spare[] = {visit->staging[SPARE], visit->staging[SPARE]};
  int64_t out_length = job->piece_length || !job->out->rank ? 1 : job->out->shape[job->axis];
  vc_lines some = *all;
  for (int64_t first = 0; first < all->count; first += some.count) {
    some.count = vc_smaller(all->count - first, plan->staged_lines);
    staged_part in =
        part_of(all->in, job->in->dtype, first, some.count, all->length, visit->staging[WIDE_IN]);
    staged_part out =
        part_of(all->out, job->out->dtype, first, some.count, out_length, visit->staging[WIDE_OUT]);
    some.in = in.wide_lines;
    some.out = out.wide_lines;
    if (job->indices)
      some.indices.data = (int64_t *)all->indices.data + first * all->indices.across;
    vc_copy_tile(plan->copy, &in.tile, &in.wide, &in.own, spare);
    job->kernels->for_dtype[VC_I64](&some);
    vc_copy_tile(plan->copy, &out.tile, &out.own, &out.wide, spare);
  }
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
  if (plan->staged_lines)
    run_staged(visit);
  else
    job->kernels->for_dtype[job->in->dtype](lines);
}

/* The items are the first piece of every line, then the second, and so on. */
static void visit_range(int64_t begin, int64_t end, int thread, void *user) {
  const line_plan *plan = user;
  const vc_line_job *job = plan->job;
  int64_t count = plan->starts.count;
  line_visit visit = {plan, begin < count ? 0 : begin / count, .lines.settings = job->settings};
  for (int i = 0; i < job->buffer_count; i++)
    visit.lines.buffers[i] = plan->scratch + (thread * job->buffer_count + i) * plan->buffer_size;
  for (int i = 0; plan->staged_lines && i < STAGING_BUFFERS; i++)
    visit.staging[i] = plan->staging + (thread * STAGING_BUFFERS + i) * plan->staging_size;
  for (int64_t first = visit.piece * count; first < end; first += count, visit.piece++)
    vc_walk_rows(&plan->starts, vc_larger(begin - first, 0), vc_smaller(end - first, count),
                 visit_row, &visit);
}

static void plan_lines(line_plan *plan, const vc_line_job *job) {
  vc_array starts = *job->in;
  const vc_array *operands[] = {&starts, job->out, job->indices};
  int operand_count = job->indices ? OPERAND_COUNT : INDICES;
  plan->job = job;
  plan->length = starts.rank ? starts.shape[job->axis] : 1;
  plan->piece_length = job->piece_length ? job->piece_length : plan->length;
  plan->staged_lines = 0;
  for (int k = 0; k < operand_count; k++)
    plan->along[k] = starts.rank ? operands[k]->strides[job->axis] : 1;
  starts.shape[job->axis] = 1;
  vc_walk_init(&plan->starts, operands, operand_count);
  if (plan->starts.shape[0] < FEWEST_LINES_IN_ROW)
    vc_walk_longest_rows(&plan->starts);
}

static void obtain_buffers(vc_ctx *c, line_plan *plan, int threads) {
  int64_t vectors = plan->length <= VC_LONGEST_TILE
                        ? vc_divide_up(plan->length, VC_TILE_MULTIPLE) * VC_TILE_MULTIPLE
                        : vc_divide_up(plan->length, VC_WIDEST_VECTOR / (2 * sizeof(double)));
  plan->buffer_size = vectors * VC_WIDEST_VECTOR;
  plan->scratch =
      vc_scratch(c, (int64_t)threads * plan->job->buffer_count, (size_t)plan->buffer_size);
}

static void obtain_staging(vc_ctx *c, line_plan *plan, int threads) {
  int64_t length = vc_smaller(plan->length, plan->piece_length);
  int64_t lines = vc_divide_up(STAGED_ELEMENTS, length);
  if (plan->along[IN] != 1) /* such lines share each piece of the cache with their neighbours */
    lines = vc_larger(lines, vc_smaller(MOST_STAGED_ELEMENTS / length, 2 * LINES_IN_WIDEST_TILE));
  plan->staged_lines = vc_smaller(lines, plan->starts.count);
  plan->staging_size = plan->staged_lines * length * (int64_t)sizeof(int64_t);
  plan->staging = vc_scratch(c, (int64_t)threads * STAGING_BUFFERS, (size_t)plan->staging_size);
  plan->copy = VC_KERNELS(c, vc_copy);
}

void vc_run_lines(vc_ctx *c, const vc_line_job *job) {
  if (vc_failed(c) || vc_array_count(job->in) == 0)
    return;
  line_plan plan;
  plan_lines(&plan, job);
  int64_t items = plan.starts.count;
  if (plan.piece_length < plan.length)
    items *= vc_divide_up(plan.length, plan.piece_length);
  int64_t work = plan.starts.count * plan.length;
  int threads = (int)vc_smaller(vc_threads_for(c, work, job->parallel_threshold), items);
  if (job->buffer_count > 0)
    obtain_buffers(c, &plan, threads);
  if (!job->kernels->for_dtype[job->in->dtype] ||
      vc_dtype_size(job->out->dtype) != vc_dtype_size(job->in->dtype))
    obtain_staging(c, &plan, threads);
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
