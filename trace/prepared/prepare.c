/* vc_prepare: tracing the function, and choosing the size of a tile. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "tensor/context.h"
#include "trace/prepared/prepared.h"
#include "vmap/batch_axis.h"
#include "vmap/function.h"

enum {
  /* For a tile's intermediates: they leave room in a core's own cache for inputs and results. */
  TILE_BYTES = 256 << 10,
  /* Kernels put this many small lanes side by side in vectors. */
  LANE_GROUP = 16,
  /* Where the lanes are the last axis, a tile's are the only adjacent elements. It takes this many,
   * as far as its intermediates stay within the second size. */
  INTERLEAVED_LANES = 64,
  INTERLEAVED_TILE_BYTES = 16 << 20,
  /* The number of tiles is a multiple of this where it can be, so that threads get equal shares. */
  TILE_GROUP = 4,
};

static vc_program *replace_by_passes(vc_ctx *c, vc_program *program, const char *pipeline) {
  vc_program *changed = vc_apply_passes(c, program, pipeline);
  vc_program_free(program);
  return changed;
}

/* Unused calls are dropped only here, since a rule or a decomposition may make one just for its
 * checks. A function without results is run for nothing else. */
static vc_program *trace_lane(vc_ctx *c, vc_function function, const int *in_dims,
                              vc_tensor *const *examples) {
  vc_tensor **lanes = vc_tensor_slots(c, function.input_count);
  for (int i = 0; lanes && i < function.input_count; i++) {
    if (!vc_require_live(c, examples[i], "prepare: an example"))
      return NULL;
    vc_ints shape = vc_without_batch_axis(c, vc_shape(examples[i]), in_dims[i]);
    lanes[i] = vc_declare(c, vc_dtype_of(examples[i]), shape);
  }
  vc_program *lane = vc_trace(c, function, lanes);
  return function.output_count > 0 ? replace_by_passes(c, lane, "dce") : lane;
}

typedef struct {
  const vc_program *lane;
  vc_vmap_options options;
} mapping;

static void map_lanes(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  const mapping *map = user;
  vc_vmap(c, vc_program_function(map->lane), map->options, in, out);
}

static vc_program *trace_batch(vc_ctx *c, const vc_prepared *p, int64_t size, const int *out_dims) {
  const vc_program *lane = p->lane;
  vc_tensor **examples = vc_tensor_slots(c, lane->parameter_count);
  for (int i = 0; examples && i < lane->parameter_count; i++) {
    vc_ints shape = vc_with_batch_axis(c, lane->variables[i].shape, p->options.in_dims[i], size);
    examples[i] = vc_declare(c, lane->variables[i].dtype, shape);
  }
  mapping map = {lane, {.in_dims = p->options.in_dims, .out_dims = out_dims}};
  vc_program *traced = vc_trace(
      c, (vc_function){map_lanes, lane->parameter_count, lane->result_count, &map}, examples);
  /* Tensors that the function captured may be equal now, and differ in a later run. */
  return replace_by_passes(c, traced,
                           "decompose(keep_kernels=True), simplify, cse(constants=False)");
}

static bool has_interleaved_input(const vc_prepared *p) {
  for (int i = 0; i < p->lane->parameter_count; i++) {
    vc_ints shape = p->lane->variables[i].shape;
    if (p->options.in_dims[i] == shape.count && vc_shape_count(shape) > 1)
      return true;
  }
  return false;
}

/* Each tile reads all that is shared, so it is not made smaller than that. */
static int64_t choose_tile_size(const vc_prepared *p) {
  const vc_schedule *whole = &p->schedule;
  double wanted = ceil(whole->peak_bytes / fmax(TILE_BYTES, whole->shared_bytes));
  int64_t size = p->size;
  if (has_interleaved_input(p))
    wanted = fmin(wanted, fmax(floor((double)size / INTERLEAVED_LANES),
                               ceil(whole->peak_bytes / INTERLEAVED_TILE_BYTES)));
  if (wanted > 1 && size > 0) {
    int64_t tiles = wanted < (double)size ? (int64_t)wanted : size;
    size = vc_divide_up(size, vc_divide_up(tiles, TILE_GROUP) * TILE_GROUP);
    size = size > LANE_GROUP ? vc_divide_up(size, LANE_GROUP) * LANE_GROUP : size;
  }
  return p->options.chunk_size > 0 ? vc_smaller(size, p->options.chunk_size) : size;
}

/* A result without a batch axis has to come from the shared stage. */
static bool can_be_tiled(const vc_prepared *p) {
  const vc_program *program = p->schedule.program;
  for (int i = 0; i < program->result_count; i++)
    if (p->options.out_dims[i] == VC_UNBATCHED &&
        p->schedule.stages[program->results[i]] != VC_STAGE_SHARED)
      return false;
  return true;
}

/* A tensor without memory belongs to an outer transform, which has to see each op. */
static bool captures_outer_tensor(const vc_program *lane) {
  for (int i = 0; i < lane->instruction_count; i++)
    if (lane->instructions[i].constant && !lane->instructions[i].constant->storage)
      return true;
  return false;
}

static void schedule_tile(vc_ctx *c, vc_prepared *p) {
  vc_schedule_free(&p->schedule);
  vc_make_schedule(c, &p->schedule, trace_batch(c, p, p->tile_size, p->tile_dims),
                   p->options.in_dims);
}

static bool is_reordered(const vc_program *program, int variable) {
  int definer = program->variables[variable].definer;
  const vc_entry *entry = definer >= 0 ? program->instructions[definer].entry : NULL;
  return entry && (strcmp(entry->signature.name, "vc::movedim.int") == 0 ||
                   strcmp(entry->signature.name, "vc::permute") == 0);
}

/* A tile's result has its lanes first, unless they are last without being moved there. */
static void plan_tiles(vc_ctx *c, vc_prepared *p) {
  const vc_program *lane = p->lane;
  bool may_be_last = has_interleaved_input(p);
  for (int i = 0; i < lane->result_count; i++) {
    int position = may_be_last ? lane->variables[lane->results[i]].shape.count : 0;
    p->tile_dims[i] = p->options.out_dims[i] == VC_UNBATCHED ? VC_UNBATCHED : position;
  }
  schedule_tile(c, p);
  bool has_changed = false;
  for (int i = 0; i < lane->result_count && !vc_failed(c); i++) {
    if (p->tile_dims[i] > 0 && is_reordered(p->schedule.program, p->schedule.program->results[i])) {
      p->tile_dims[i] = 0;
      has_changed = true;
    }
  }
  if (has_changed)
    schedule_tile(c, p);
}

static void plan(vc_ctx *c, vc_prepared *p) {
  vc_make_schedule(c, &p->schedule, trace_batch(c, p, p->size, p->options.out_dims),
                   p->options.in_dims);
  if (vc_failed(c))
    return;
  p->tile_size = choose_tile_size(p);
  if (p->tile_size < p->size)
    plan_tiles(c, p);
  /* Tiles may overlap, and a failed run is repeated, so neither can write to an input. */
  if (!vc_failed(c) && (p->lane->writes_parameter || captures_outer_tensor(p->lane) ||
                        (p->tile_size < p->size && !can_be_tiled(p))))
    vc_schedule_free(&p->schedule);
}

vc_prepared *vc_prepare(vc_ctx *c, vc_function function, vc_vmap_options options,
                        vc_tensor *const *examples) {
  if (!vc_require_function(c, "prepare", function, examples, true))
    return NULL;
  int64_t size = vc_check_batch(c, function.input_count, options, examples);
  size_t dim_count = (size_t)function.input_count + 2 * (size_t)function.output_count;
  vc_prepared *p = vc_failed(c) ? NULL : calloc(1, sizeof *p + dim_count * sizeof(int));
  if (!vc_allocated(c, p))
    return NULL;
  int *out_dims = p->dims + function.input_count;
  p->options = (vc_vmap_options){p->dims, out_dims, options.chunk_size};
  p->tile_dims = out_dims + function.output_count;
  p->size = size;
  for (int i = 0; i < function.input_count; i++)
    p->dims[i] = vc_position_of(vc_dim_at(options.in_dims, i), vc_rank(examples[i]));
  vc_scope_begin(c);
  p->lane = trace_lane(c, function, p->dims, examples);
  for (int i = 0; p->lane && i < function.output_count; i++)
    out_dims[i] = vc_position_of(vc_dim_at(options.out_dims, i),
                                 p->lane->variables[p->lane->results[i]].shape.count + 1);
  if (p->lane)
    plan(c, p);
  vc_scope_end(c);
  if (!vc_failed(c))
    return p;
  vc_prepared_free(p);
  return NULL;
}

void vc_prepared_free(vc_prepared *prepared) {
  if (!prepared)
    return;
  for (int i = 0; i < prepared->children.count; i++)
    vc_context_free(prepared->children.contexts[i]);
  free(prepared->children.contexts);
  vc_schedule_free(&prepared->schedule);
  vc_program_free(prepared->lane);
  free(prepared);
}
