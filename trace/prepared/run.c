/* vc_run_prepared: as one tile, as many, or as an ordinary vmap. */
#include "tensor/context.h"
#include "trace/interpreter.h"
#include "trace/prepared/prepared.h"
#include "vmap/batch_axis.h"
#include "vmap/function.h"

static void check_input(vc_ctx *c, const vc_prepared *p, int index, const vc_tensor *input) {
  const vc_variable *lane = &p->lane->variables[index];
  int dim = p->options.in_dims[index];
  if (!vc_require_live(c, input, "a prepared function's input") ||
      (input->array.dtype == lane->dtype &&
       vc_is_batch_of(&input->array, lane->shape, dim, p->size)))
    return;
  vc_ints shape = vc_with_batch_axis(c, lane->shape, dim, p->size);
  vc_fail(c, VC_ERROR_ARGUMENT, "input %d is %s, but the function was prepared for %s%s", index,
          vc_spell_type(&input->array).text, vc_dtype_name(lane->dtype), vc_spell_ints(shape).text);
}

static void run_as_one_tile(vc_ctx *c, const vc_schedule *schedule, vc_tensor **values,
                            vc_tensor **out) {
  const vc_program *program = schedule->program;
  vc_run_stage(c, schedule, VC_STAGE_LANES, values, NULL);
  for (int i = 0; i < program->result_count && !vc_failed(c); i++)
    out[i] = vc_hand_over(c, program, program->results[i], values[program->results[i]]);
}

static void follow_schedule(vc_ctx *c, vc_prepared *p, vc_tensor *const *in, vc_tensor **out) {
  const vc_schedule *schedule = &p->schedule;
  const vc_program *program = schedule->program;
  vc_scope_begin(c);
  vc_tensor **values = vc_tensor_slots(c, program->variable_count);
  if (values) {
    for (int i = 0; i < program->parameter_count; i++)
      values[i] = vc_retain(in[i]);
    vc_run_stage(c, schedule, VC_STAGE_SHARED, values, NULL);
    if (p->tile_size < p->size)
      vc_run_tiles(c, p, in, values, out);
    else
      run_as_one_tile(c, schedule, values, out);
    for (int i = 0; i < program->result_count && !vc_failed(c); i++)
      out[i] = vc_keep(c, out[i]);
    vc_drop_stage(c, schedule, VC_STAGE_SHARED, values);
    vc_drop_stage(c, schedule, VC_STAGE_LANES, values);
  }
  vc_scope_end(c);
}

/* Other transforms have to see each op, and the device VC_REF is to stay plain. */
static bool can_follow_schedule(const vc_ctx *c, const vc_prepared *p, vc_tensor *const *in) {
  for (int i = 0; i < p->lane->parameter_count; i++)
    if (!in[i]->storage)
      return false;
  return p->schedule.program && !c->stage && !c->shapes_only && c->device == VC_CPU;
}

static void run_by_vmap(vc_ctx *c, const vc_prepared *p, int64_t chunk_size, vc_tensor *const *in,
                        vc_tensor **out) {
  vc_vmap_options options = p->options;
  options.chunk_size = chunk_size;
  vc_vmap(c, vc_program_function(p->lane), options, in, out);
}

static void run(vc_ctx *c, vc_prepared *p, vc_tensor *const *in, vc_tensor **out) {
  if (!can_follow_schedule(c, p, in)) {
    run_by_vmap(c, p, p->options.chunk_size, in, out);
    return;
  }
  follow_schedule(c, p, in, out);
  /* Only vmap can say which lane is at fault, in the terms of the function as it was written. */
  if (c->error.kind == VC_ERROR_DATA) {
    vc_error error = vc_take_error(c);
    run_by_vmap(c, p, p->tile_size, in, out);
    vc_fail_with(c, &error);
  }
}

void vc_run_prepared(vc_ctx *c, vc_prepared *prepared, vc_tensor *const *in, vc_tensor **out) {
  if (!prepared) {
    vc_fail(c, VC_ERROR_ARGUMENT, "the prepared function to run is NULL");
    return;
  }
  const vc_program *lane = prepared->lane;
  if (lane->c != c)
    vc_fail(c, VC_ERROR_ARGUMENT, "the prepared function belongs to another context");
  vc_require_function(c, "a prepared function", vc_program_function(lane), in, out);
  for (int i = 0; i < lane->parameter_count && !vc_failed(c); i++)
    check_input(c, prepared, i, in[i]);
  if (!vc_failed(c))
    run(c, prepared, in, out);
  vc_poison_if_failed(c, out, lane->result_count);
}
