#include "ops/line_staging.h"

#include "base/common.h"
#include "ops/tile_copy.h"

enum {
  STAGED_ELEMENTS = 4096, /* at a time, or else a group of lines */
  MOST_STAGED_ELEMENTS = 32768,
  LINES_SIDE_BY_SIDE = 32, /* they share each piece of the cache with their neighbours */
  EXACT_IN_F32 = 1 << 24,
};

enum { SPARE = VC_LINE_OPERANDS, BUFFER_COUNT = SPARE + 2 };

/* Bools become f32, which takes half the room of i64, wherever that can count them exactly. */
static vc_dtype kernel_dtype(vc_dtype own, int64_t length) {
  if (own == VC_BOOL && length <= EXACT_IN_F32)
    return VC_F32;
  return vc_dtype_is_float(own) ? own : VC_I64;
}

void vc_plan_line_staging(vc_ctx *c, vc_line_staging *s, int64_t count, int64_t length,
                          int threads) {
  const vc_array *in = s->job->in;
  bool is_strided = in->rank > 0 && in->strides[s->job->axis] != 1;
  s->dtype = kernel_dtype(in->dtype, length);
  s->is_side_by_side = is_strided ? s->group == 1 || length <= VC_SHORT_STRIDED_LINE
                                  : length <= s->job->short_length;
  int64_t groups = vc_divide_up(STAGED_ELEMENTS, s->group * length);
  if (s->is_side_by_side && length * s->group * LINES_SIDE_BY_SIDE <= MOST_STAGED_ELEMENTS)
    groups = vc_divide_up(groups, LINES_SIDE_BY_SIDE) * LINES_SIDE_BY_SIDE;
  else if (s->is_side_by_side)
    groups = vc_divide_up(MOST_STAGED_ELEMENTS, s->group * length);
  s->groups_at_once = vc_smaller(groups, count);
  s->is_side_by_side = s->is_side_by_side && s->groups_at_once * s->group > 1;
  int64_t lines = s->groups_at_once * s->group;
  s->buffer_bytes =
      vc_divide_up(lines * length * (int64_t)sizeof(int64_t), VC_CACHE_LINE) * VC_CACHE_LINE;
  s->buffers = vc_scratch(c, (int64_t)threads * BUFFER_COUNT, (size_t)s->buffer_bytes);
  s->copy = VC_KERNELS(c, vc_copy);
}

/* Some groups of an operand's lines, and their copies in a buffer. */
typedef struct {
  vc_tile tile;
  vc_tile_view own;
  vc_tile_view staged;
  vc_strided staged_lines;
} staged_part;

/* The tile follows the operand's own order, so that it is often packed there. A stride of 1 along
 * lines that are side by side would send a lone one down another path, to other bits. */
static void find_part(staged_part *part, const vc_line_staging *s, int k, vc_strided lines,
                      int64_t count, int64_t length, char *buffer) {
  const vc_array *operands[] = {s->job->in, s->job->out, s->job->indices};
  int64_t along = s->is_side_by_side ? vc_larger(s->group * count, 2) : 1;
  int64_t across = s->is_side_by_side ? 1 : length;
  vc_array own = {lines.data, operands[k]->dtype, 3, .shape = {s->group, count, length},
                  .strides = {s->group_strides[k], lines.across, lines.along}};
  vc_array staged = own;
  staged.data = buffer;
  staged.dtype = k == VC_LINES_INDICES ? VC_I64 : s->dtype;
  staged.strides[0] = s->is_side_by_side ? count : across;
  staged.strides[1] = s->is_side_by_side ? 1 : s->group * across;
  staged.strides[2] = along;
  part->staged_lines = (vc_strided){buffer, along, across};

  vc_walk walk;
  vc_walk_init(&walk, (const vc_array *[]){&own, &staged}, 2);
  vc_as_one_tile(&part->tile, &walk);
  vc_view_operand(&part->own, &walk, 0, own.dtype, &part->tile);
  vc_view_operand(&part->staged, &walk, 1, staged.dtype, &part->tile);
}

static vc_strided from_line(vc_strided lines, const vc_array *operand, int64_t first) {
  lines.data = (char *)lines.data + first * lines.across * vc_dtype_table[operand->dtype].size;
  return lines;
}

void vc_run_staged_lines(const vc_line_staging *s, const vc_lines *all, int thread) {
  const vc_line_job *job = s->job;
  char *buffers[BUFFER_COUNT];
  for (int i = 0; i < BUFFER_COUNT; i++)
    buffers[i] = s->buffers + (thread * BUFFER_COUNT + i) * s->buffer_bytes;
  int64_t out_length = job->piece_length || !job->out->rank ? 1 : job->out->shape[job->axis];
  vc_lines some = *all;
  for (int64_t first = 0; first < all->count; first += s->groups_at_once) {
    int64_t count = vc_smaller(all->count - first, s->groups_at_once);
    staged_part in, out, indices;
    find_part(&in, s, VC_LINES_IN, from_line(all->in, job->in, first), count, all->length,
              buffers[VC_LINES_IN]);
    find_part(&out, s, VC_LINES_OUT, from_line(all->out, job->out, first), count, out_length,
              buffers[VC_LINES_OUT]);
    some.count = count * s->group;
    some.in = in.staged_lines;
    some.out = out.staged_lines;
    if (job->indices) {
      find_part(&indices, s, VC_LINES_INDICES, from_line(all->indices, job->indices, first), count,
                out_length, buffers[VC_LINES_INDICES]);
      some.indices = indices.staged_lines;
    }
    vc_copy_tile(s->copy, &in.tile, &in.staged, &in.own, buffers + SPARE);
    job->kernels->for_dtype[s->dtype](&some);
    vc_copy_tile(s->copy, &out.tile, &out.own, &out.staged, buffers + SPARE);
    if (job->indices)
      vc_copy_tile(s->copy, &indices.tile, &indices.own, &indices.staged, buffers + SPARE);
  }
}
