/* A child context borrows the parent's memory, so no thread counts a reference to another's handle.
 */
#include <stdlib.h>

#include <vmapcheck/ops.h>

#include "base/common.h"
#include "tensor/context.h"
#include "tensor/parallel.h"
#include "trace/interpreter.h"
#include "trace/prepared/prepared.h"

typedef struct {
  const vc_prepared *prepared;
  const vc_program *program; /* for one tile */
  vc_tensor *const *in;
  vc_tensor *const *shared; /* by variable: what that stage has left */
  vc_tensor **wholes; /* row-major tensors to fill, or NULL for a result that is not batched */
  /* The rest is each thread's own. */
  vc_ctx *c;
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
  part.shape[axis] = w->prepared->tile_size;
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
  for (int i = 0; i < w->program->result_count; i++)
    if (vc_shares_storage(result, w->places[i]))
      return true;
  return false;
}

/* A result that lies in a place without filling its own, such as a transposed view of it, is moved
 * out before any place is written to. */
static void deliver(const tile_runner *w) {
  const vc_program *program = w->program;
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
  const int *in_dims = w->prepared->options.in_dims;
  const int *tile_dims = w->prepared->tile_dims;
  vc_scope_begin(w->c);
  for (int i = 0; i < w->program->parameter_count; i++)
    if (in_dims[i] != VC_UNBATCHED)
      hold(w, i, borrow_lanes(w, w->in[i], in_dims[i], begin));
  for (int i = 0; i < w->program->result_count; i++) {
    w->places[i] = w->wholes[i] ? borrow_lanes(w, w->wholes[i], tile_dims[i], begin) : NULL;
    bool is_offered = is_first ? tile_dims[i] == 0 : w->offers[i] != NULL;
    w->offers[i] = is_offered ? w->places[i] : NULL;
  }
  vc_run_stage(w->c, &w->prepared->schedule, VC_STAGE_LANES, w->values, w->offers);
  if (!vc_failed(w->c))
    deliver(w);
  vc_drop_stage(w->c, &w->prepared->schedule, VC_STAGE_LANES, w->values);
  vc_scope_end(w->c);
}

/* Every tile has the same size, so that one program serves all: lanes that are left over are run
 * with some of those before them, by the thread that has just done these. */
static void run_range(const tile_runner *w, int64_t first, int64_t end) {
  const vc_prepared *p = w->prepared;
  for (int i = 0; i < w->program->variable_count; i++)
    if (p->schedule.stages[i] == VC_STAGE_SHARED && w->shared[i])
      hold(w, i, vc_borrow(w->c, &w->shared[i]->array));
  for (int64_t tile = first; tile < end && !vc_failed(w->c); tile++)
    run_tile(w, tile * p->tile_size, tile == first);
  if (end == p->size / p->tile_size && p->size % p->tile_size != 0)
    run_tile(w, p->size - p->tile_size, false);
  vc_drop_stage(w->c, &p->schedule, VC_STAGE_SHARED, w->values);
}

static void run_on_thread(int64_t first, int64_t end, int thread, void *common) {
  tile_runner w = *(const tile_runner *)common;
  w.c = w.prepared->children.contexts[thread];
  vc_scope_begin(w.c);
  w.values = vc_tensor_slots(w.c, w.program->variable_count);
  w.places = vc_tensor_slots(w.c, w.program->result_count);
  w.offers = vc_tensor_slots(w.c, w.program->result_count);
  w.results = vc_tensor_slots(w.c, w.program->result_count);
  if (w.values && w.places && w.offers && w.results)
    run_range(&w, first, end);
  vc_scope_end(w.c);
}

static bool add_children(vc_prepared *p, int count) {
  if (count <= p->children.count)
    return true;
  vc_ctx **contexts = realloc(p->children.contexts, (size_t)count * sizeof(vc_ctx *));
  if (!contexts)
    return false;
  p->children.contexts = contexts;
  while (p->children.count < count && (contexts[p->children.count] = vc_context_new(1)))
    p->children.count++;
  return p->children.count == count;
}

static void inherit_settings(vc_ctx *child, const vc_ctx *parent, int threads) {
  child->registry = parent->registry;
  child->fusion = parent->fusion;
  child->isa = parent->isa;
  child->threads = threads;
  child->buffers.guarded = parent->buffers.guarded;
  child->buffers.overrun = false;
}

static void take_outcome(vc_ctx *parent, vc_ctx *child) {
  parent->buffers.overrun = parent->buffers.overrun || child->buffers.overrun;
  parent->ran_short = parent->ran_short || child->ran_short;
  child->ran_short = false;
  if (vc_failed(child)) {
    vc_error error = vc_take_error(child);
    vc_fail_with(parent, &error);
  }
}

/* A chunk size bounds the lanes that all threads hold together. Large tiles that are too few to go
 * round are run in turn, with the threads in their kernels. */
static int thread_count(const vc_ctx *c, const vc_prepared *p) {
  enum { LARGE_TILE_BYTES = 1 << 20 };
  int64_t chunk_size = p->options.chunk_size;
  int64_t at_once = (chunk_size > 0 ? vc_smaller(chunk_size, p->size) : p->size) / p->tile_size;
  if (at_once >= c->threads)
    return c->threads;
  return p->schedule.peak_bytes + p->schedule.shared_bytes >= LARGE_TILE_BYTES ? 1 : (int)at_once;
}

static void run_on_children(vc_ctx *c, vc_prepared *p, tile_runner *common) {
  int threads = thread_count(c, p);
  if (!add_children(p, threads)) {
    vc_fail_out_of_memory(c);
    return;
  }
  for (int i = 0; i < threads; i++)
    inherit_settings(p->children.contexts[i], c, threads > 1 ? 1 : c->threads);
  vc_parallel_for(threads, p->size / p->tile_size, 1, run_on_thread, common);
  for (int i = 0; i < threads; i++)
    take_outcome(c, p->children.contexts[i]);
}

void vc_run_tiles(vc_ctx *c, vc_prepared *p, vc_tensor *const *in, vc_tensor *const *values,
                  vc_tensor **out) {
  const vc_program *program = p->schedule.program;
  const int *out_dims = p->options.out_dims;
  vc_tensor **wholes = vc_tensor_slots(c, program->result_count);
  for (int i = 0; wholes && i < program->result_count; i++) {
    const vc_variable *part = &program->variables[program->results[i]];
    if (out_dims[i] != VC_UNBATCHED)
      wholes[i] =
          vc_empty(c, part->dtype, vc_ints_replace(c, part->shape, p->tile_dims[i], p->size));
  }
  if (!wholes || vc_failed(c))
    return;
  run_on_children(c, p, &(tile_runner){p, program, in, values, .wholes = wholes});
  for (int i = 0; i < program->result_count && !vc_failed(c); i++)
    out[i] = wholes[i] ? vc_movedim(c, wholes[i], p->tile_dims[i], out_dims[i])
                       : vc_hand_over(c, program, program->results[i], values[program->results[i]]);
}
