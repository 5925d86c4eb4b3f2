/* vc_vmap: entering and leaving a batching level, a chunk of lanes at a time. */
#include <inttypes.h>

#include <vmapcheck/ops.h>
#include <vmapcheck/vmap.h>

#include "base/common.h"
#include "tensor/context.h"
#include "vmap/batch_axis.h"
#include "vmap/function.h"
#include "vmap/lanes.h"

enum { MOST_JOINED_CHUNKS = 1 << 20 };

typedef struct {
  vc_function function;
  vc_vmap_options options;
  vc_tensor *const *in;
  int64_t size;
} mapping;

static bool is_within(int dim, int rank) { return dim >= -rank && dim < rank; }

/* `dim` may be negative, but is within the tensor's rank. */
static vc_batched batched_at(vc_tensor *tensor, int dim) {
  return (vc_batched){tensor, vc_position_of(dim, vc_rank(tensor))};
}

int64_t vc_check_batch(vc_ctx *c, int input_count, vc_vmap_options options, vc_tensor *const *in) {
  if (options.chunk_size < 0)
    vc_fail(c, VC_ERROR_ARGUMENT, "vmap: the chunk size, %" PRId64 ", is negative",
            options.chunk_size);
  int first = -1;
  int64_t size = 0;
  for (int i = 0; i < input_count && !vc_failed(c); i++) {
    vc_tensor *input = in[i];
    int dim = vc_dim_at(options.in_dims, i);
    if ((!input && dim == VC_UNBATCHED) || !vc_require_live(c, input, "vmap: an input") ||
        dim == VC_UNBATCHED)
      continue;
    if (!is_within(dim, vc_rank(input))) {
      vc_fail(c, VC_ERROR_ARGUMENT, "vmap: in-dim %d is out of range for input %d, which is %s",
              dim, i, vc_spell_type(&input->array).text);
    } else if (first < 0) {
      first = i;
      size = vc_extent(input, dim);
    } else if (vc_extent(input, dim) != size) {
      vc_fail(c, VC_ERROR_ARGUMENT,
              "vmap: batch sizes differ: input %d, %s, has %" PRId64 " lanes at in-dim %d, but "
              "input %d, %s, has %" PRId64 " at in-dim %d",
              first, vc_spell_type(&in[first]->array).text, size, vc_dim_at(options.in_dims, first),
              i, vc_spell_type(&input->array).text, vc_extent(input, dim), dim);
    }
  }
  if (first < 0)
    vc_fail(c, VC_ERROR_ARGUMENT, "vmap: nothing is batched; give at least one input an in-dim");
  return size;
}

static vc_tensor *leave_level(vc_ctx *c, const vc_batch_level *level, vc_tensor *output, int index,
                              int dim) {
  if (!output)
    return vc_fail(c, VC_ERROR_ARGUMENT, "vmap: the function did not set output %d", index);
  if (!vc_require_live(c, output, "vmap: an output"))
    return &c->poison;
  vc_batched physical = vc_unwrap_batched(&level->base, output);
  if (dim == VC_UNBATCHED && vc_is_batched(physical))
    return vc_fail(c, VC_ERROR_ARGUMENT,
                   "vmap: output %d depends on a batched input, so it needs an out-dim", index);
  if (dim == VC_UNBATCHED)
    return output;
  int rank = vc_rank(output) + 1;
  if (!is_within(dim, rank))
    return vc_fail(c, VC_ERROR_ARGUMENT,
                   "vmap: out-dim %d is out of range for output %d, whose lanes are %s", dim, index,
                   vc_spell_type(&output->array).text);
  return vc_place_batch(c, physical, vc_position_of(dim, rank), level->size);
}

/* Runs the function once, on the lanes from `begin` up to `end`. */
static void run_lanes(vc_ctx *c, const mapping *map, int64_t begin, int64_t end, vc_tensor **out) {
  vc_function function = map->function;
  vc_batch_level level = {.size = end - begin, .first_lane = begin};
  vc_scope frame;
  vc_frame_begin(c, &frame);
  vc_level_push(c, &level.base, &vc_batching_transform);
  vc_tensor **in = vc_take_scratch(c, function.input_count, sizeof(vc_tensor *));
  for (int i = 0; i < function.input_count && !vc_failed(c); i++) {
    vc_batched input = batched_at(map->in[i], vc_dim_at(map->options.in_dims, i));
    if (vc_is_batched(input) && level.size < map->size)
      input.value = vc_take_lanes(c, input, begin, end);
    in[i] = vc_wrap_batched(c, &level.base, input);
  }
  for (int i = 0; i < function.output_count; i++)
    out[i] = NULL;
  if (!vc_failed(c))
    function.run(c, in, out, function.user);
  vc_frame_settle(c, &frame, VC_ERROR_ARGUMENT);
  for (int i = 0; i < function.output_count && !vc_failed(c); i++)
    out[i] = vc_keep(c, leave_level(c, &level, out[i], i, vc_dim_at(map->options.out_dims, i)));
  vc_level_pop(c);
  vc_frame_end(c, &frame);
}

/* Writing each chunk into its place needs no room for them all, but other transforms take no writes
 * or would only be cluttered by them. */
static void join_chunks(vc_ctx *c, const mapping *map, vc_tensor **out) {
  int count = map->function.output_count;
  int64_t chunk_size = map->options.chunk_size;
  int64_t chunks = (map->size - 1) / chunk_size + 1;
  if (chunks > MOST_JOINED_CHUNKS)
    vc_fail(c, VC_ERROR_RESOURCE,
            "vmap: under a trace or a derivative, there can be at most %d chunks",
            MOST_JOINED_CHUNKS);
  vc_tensor **parts = vc_failed(c) ? NULL : vc_scratch(c, chunks * count, sizeof(vc_tensor *));
  for (int64_t k = 0; parts && k < chunks && !vc_failed(c); k++) {
    run_lanes(c, map, k * chunk_size, vc_smaller((k + 1) * chunk_size, map->size), out);
    for (int i = 0; i < count; i++)
      parts[i * chunks + k] = out[i];
  }
  for (int i = 0; parts && i < count; i++) {
    int dim = vc_dim_at(map->options.out_dims, i);
    if (dim != VC_UNBATCHED)
      out[i] = vc_cat(c, (vc_tensors){&parts[i * chunks], (int)chunks}, dim);
  }
}

static void collect_chunks(vc_ctx *c, const mapping *map, vc_tensor **out) {
  int count = map->function.output_count;
  vc_tensor **parts = vc_scratch(c, 2 * (int64_t)count, sizeof(vc_tensor *));
  if (!parts)
    return;
  vc_tensor **wholes = parts + count;
  for (int i = 0; i < count; i++)
    wholes[i] = NULL;
  for (int64_t begin = 0; begin < map->size && !vc_failed(c); begin += map->options.chunk_size) {
    vc_scope_begin(c);
    run_lanes(c, map, begin, vc_smaller(begin + map->options.chunk_size, map->size), parts);
    for (int i = 0; i < count && !vc_failed(c); i++) {
      vc_batched part = batched_at(parts[i], vc_dim_at(map->options.out_dims, i));
      if (vc_is_batched(part))
        vc_collect_lanes(c, &wholes[i], map->size, part, begin);
      else if (!wholes[i])
        wholes[i] = vc_keep(c, part.value);
    }
    vc_scope_end(c);
  }
  for (int i = 0; i < count; i++)
    out[i] = wholes[i];
}

void vc_vmap(vc_ctx *c, vc_function function, vc_vmap_options options, vc_tensor *const *in,
             vc_tensor **out) {
  mapping map = {function, options, in, 0};
  if (vc_require_function(c, "vmap", function, in, out)) {
    map.size = vc_check_batch(c, function.input_count, options, in);
    if (options.chunk_size == 0 || options.chunk_size >= map.size)
      run_lanes(c, &map, 0, map.size, out);
    else if (vc_is_only_vmap(c->level))
      collect_chunks(c, &map, out);
    else
      join_chunks(c, &map, out);
  }
  vc_poison_if_failed(c, out, function.output_count);
}
