/* A child context borrows the parent's memory, so no thread counts a reference to another's handle.
 */
#include "trace/prepared/tiles.h"

#include <stdlib.h>

#include <vmapcheck/ops.h>

#include "base/array.h"
#include "base/common.h"
#include "tensor/context.h"
#include "tensor/parallel.h"

void vc_children_free(vc_children *children) {
  for (int i = 0; i < children->count; i++)
    vc_context_free(children->contexts[i]);
  free(children->contexts);
}

static bool add_children(vc_children *children, int count) {
  if (count <= children->count)
    return true;
  vc_ctx **contexts = realloc(children->contexts, (size_t)count * sizeof(vc_ctx *));
  if (!contexts)
    return false;
  children->contexts = contexts;
  while (children->count < count && (contexts[children->count] = vc_context_new(1)))
    children->count++;
  return children->count == count;
}

typedef struct {
  vc_ctx *c;
  const vc_tiled_run *run;
  vc_tensor **values;
  /* By result: this tile's part of the output, and the same again unless offering it has not paid.
   */
  vc_tensor **places;
  vc_tensor **offers;
  vc_tensor **results;
} tile_runner;

static vc_tensor *borrow_lanes(const tile_runner *w, const vc_tensor *whole, int axis,
                               int64_t begin) {
  vc_array part = whole->array;
  part.data = vc_array_offset(&part, begin * part.strides[axis]);
  part.shape[axis] = w->run->tile_size;
  return vc_borrow(w->c, &part);
}

static void hold(const tile_runner *w, int variable, vc_tensor *value) {
  if (!vc_failed(w->c))
    w->values[variable] = vc_retain(value);
}

static bool fills(const vc_tensor *result, const vc_tensor *place) {
  return result->array.data == place->array.data && vc_array_is_row_major(&result->array);
}

static bool lies_in_a_place(const tile_runner *w, const vc_tensor *result) {
  for (int i = 0; i < w->run->schedule->program->result_count; i++)
    if (vc_shares_storage(result, w->places[i]))
      return true;
  return false;
}

/* A result that lies in a place without filling its own, such as a transposed view of it, is moved
 * out before any place is written to. */
static void deliver(const tile_runner *w) {
  const vc_program *program = w->run->schedule->program;
  for (int i = 0; i < program->result_count; i++) {
    vc_tensor *result = w->values[program->results[i]];
    w->results[i] = w->places[i] && !fills(result, w->places[i]) ? result : NULL;
    if (w->results[i] && lies_in_a_place(w, result)) {
      w->results[i] = vc_clone(w->c, result);
      w->offers[i] = NULL;
    }
  }
  for (int i = 0; i < program->result_count; i++)
    if (w->results[i])
      vc_copy_(w->c, w->places[i], w->results[i]);
}

static void run_tile(const tile_runner *w, int64_t begin, bool is_first) {
  const vc_tiled_run *run = w->run;
  const vc_program *program = run->schedule->program;
  vc_scope_begin(w->c);
  for (int i = 0; i < program->parameter_count; i++)
    if (run->in_dims[i] != VC_UNBATCHED)
      hold(w, i, borrow_lanes(w, run->in[i], run->in_dims[i], begin));
  for (int i = 0; i < program->result_count; i++) {
    w->places[i] = run->out[i] ? borrow_lanes(w, run->out[i], 0, begin) : NULL;
    w->offers[i] = is_first || w->offers[i] ? w->places[i] : NULL;
  }
  vc_run_stage(w->c, run->schedule, VC_STAGE_LANES, w->values, w->offers);
  if (!vc_failed(w->c))
    deliver(w);
  vc_drop_stage(w->c, run->schedule, VC_STAGE_LANES, w->values);
  vc_scope_end(w->c);
}

/* Every tile has the same size, so that one program serves all: lanes that are left over are run
 * with some of those before them, by the thread that has just done these. */
static void run_range(const tile_runner *w, int64_t first, int64_t end) {
  const vc_tiled_run *run = w->run;
  const vc_schedule *schedule = run->schedule;
  for (int i = 0; i < schedule->program->variable_count; i++)
    if (schedule->stages[i] == VC_STAGE_SHARED && run->shared[i])
      hold(w, i, vc_borrow(w->c, &run->shared[i]->array));
  for (int64_t tile = first; tile < end && !vc_failed(w->c); tile++)
    run_tile(w, tile * run->tile_size, tile == first);
  if (end == run->size / run->tile_size && run->size % run->tile_size != 0)
    run_tile(w, run->size - run->tile_size, false);
  vc_drop_stage(w->c, schedule, VC_STAGE_SHARED, w->values);
}

static void run_on_thread(int64_t first, int64_t end, int thread, void *user) {
  const vc_tiled_run *run = user;
  const vc_program *program = run->schedule->program;
  vc_ctx *c = run->children->contexts[thread];
  vc_scope_begin(c);
  tile_runner w = {c,
                   run,
                   vc_tensor_slots(c, program->variable_count),
                   vc_tensor_slots(c, program->result_count),
                   vc_tensor_slots(c, program->result_count),
                   vc_tensor_slots(c, program->result_count)};
  if (w.values && w.places && w.offers && w.results)
    run_range(&w, first, end);
  vc_scope_end(c);
}

static void inherit_settings(vc_ctx *child, const vc_ctx *parent, int threads) {
  child->registry = parent->registry;
  child->fusion = parent->fusion;
  child->isa = parent->isa;
  child->threads = threads;
  child->buffers.guarded = parent->buffers.guarded;
  child->buffers.overrun = false;
}

/* Large tiles that are too few to go round are run in turn, with the threads in their kernels. */
static int thread_count(const vc_ctx *c, const vc_tiled_run *run, int64_t tiles) {
  enum { LARGE_TILE_BYTES = 1 << 20 };
  int64_t at_once = vc_smaller(tiles, run->most_threads);
  if (at_once >= c->threads)
    return c->threads;
  return run->schedule->peak_bytes + run->schedule->shared_bytes >= LARGE_TILE_BYTES ? 1
                                                                                     : (int)at_once;
}

void vc_run_tiles(vc_ctx *c, const vc_tiled_run *run) {
  vc_children *children = run->children;
  int64_t tiles = run->size / run->tile_size;
  int threads = thread_count(c, run, tiles);
  if (!add_children(children, threads)) {
    vc_fail_out_of_memory(c);
    return;
  }
  for (int i = 0; i < threads; i++)
    inherit_settings(children->contexts[i], c, threads > 1 ? 1 : c->threads);
  vc_parallel_for(threads, tiles, 1, run_on_thread, (void *)run);
  for (int i = 0; i < threads; i++) {
    vc_ctx *child = children->contexts[i];
    c->buffers.overrun = c->buffers.overrun || child->buffers.overrun;
    c->ran_short = c->ran_short || child->ran_short;
    child->ran_short = false;
    if (vc_failed(child)) {
      vc_error error = vc_take_error(child);
      vc_fail_with(c, &error);
    }
  }
}
