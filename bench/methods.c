#include "bench/methods.h"

#include <vmapcheck/ops.h>

#include "tensor/context.h"

void vc_spare_inputs(vc_ctx *c, const vc_problem *problem, vc_tensor *const *in,
                     vc_tensor **spared) {
  for (int i = 0; i < problem->sample.input_count; i++)
    spared[i] = problem->sample.inputs[i].written ? vc_clone(c, in[i]) : in[i];
}

static vc_tensor *lane_of(vc_ctx *c, vc_tensor *tensor, int in_dim, int64_t lane) {
  return in_dim == VC_UNBATCHED ? tensor : vc_select(c, tensor, in_dim, lane);
}

static vc_batch_output plan_output(vc_ctx *c, const vc_problem *problem, int64_t size,
                                   vc_tensor *const *in, vc_tensor *out) {
  vc_batch_output output = {vc_dtype_of(out), vc_shape(out), -1};
  for (int level = 0; level < problem->level_count; level++)
    output.shape = vc_ints_insert(c, output.shape, 0, size);
  for (int i = 0; i < problem->sample.input_count; i++)
    if (problem->sample.inputs[i].written && problem->in_dims[i] == 0 && out == in[i])
      output.updated = i;
  return output;
}

void vc_plan_batch(vc_ctx *c, const vc_problem *problem, int64_t size, vc_tensor *const *in,
                   vc_batch_plan *plan) {
  *plan = (vc_batch_plan){.problem = problem,
                          .function = {problem->run, problem->sample.input_count, 0, problem->user},
                          .size = size};
  vc_tensor *lane[VC_MAX_INPUTS] = {0};
  for (int i = 0; i < problem->sample.input_count; i++) {
    plan->in[i] = in[i];
    for (int level = 0; level < problem->level_count; level++)
      plan->in_dims[level][i] = level == problem->levels[i] ? problem->in_dims[i] : VC_UNBATCHED;
    lane[i] = lane_of(c, in[i], problem->in_dims[i], 0);
  }
  vc_spare_inputs(c, problem, lane, lane);
  vc_tensor *out[VC_MAX_OUTPUTS] = {0};
  problem->run(c, lane, out, problem->user);
  for (int i = 0; i < VC_MAX_OUTPUTS && out[i]; i++)
    plan->outputs[plan->function.output_count++] = plan_output(c, problem, size, lane, out[i]);
}

typedef struct {
  const vc_batch_plan *plan;
  int level;
} nesting;

static vc_lane_fn map_level;

/* The function under the levels from `at` inwards. */
static vc_function nested_from(nesting *at) {
  vc_function function = at->plan->function;
  if (at->level < at->plan->problem->level_count) {
    function.run = map_level;
    function.user = at;
  }
  return function;
}

static void map_level(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  const nesting *at = user;
  vc_vmap(c, nested_from(&(nesting){at->plan, at->level + 1}),
          (vc_vmap_options){.in_dims = at->plan->in_dims[at->level]}, in, out);
}

void vc_prepare_batch(vc_ctx *c, vc_batch_plan *plan) {
  if (plan->problem->is_prepared)
    plan->prepared = vc_prepare(c, nested_from(&(nesting){plan, 1}),
                                (vc_vmap_options){.in_dims = plan->in_dims[0]}, plan->in);
}

static void run_lane(vc_ctx *c, const vc_batch_plan *plan, vc_tensor *const *in,
                     vc_tensor *const *places) {
  vc_tensor *out[VC_MAX_OUTPUTS];
  plan->function.run(c, in, out, plan->function.user);
  for (int i = 0; i < plan->function.output_count && !vc_failed(c); i++)
    if (plan->outputs[i].updated < 0)
      vc_copy_(c, places[i], out[i]);
}

static void loop_level(vc_ctx *c, const vc_batch_plan *plan, int level, vc_tensor *const *in,
                       vc_tensor *const *out) {
  vc_tensor *lane_in[VC_MAX_INPUTS];
  vc_tensor *lane_out[VC_MAX_OUTPUTS];
  for (int64_t lane = 0; lane < plan->size && !vc_failed(c); lane++) {
    vc_scope_begin(c);
    for (int i = 0; i < plan->function.input_count; i++)
      lane_in[i] = lane_of(c, in[i], plan->in_dims[level][i], lane);
    for (int i = 0; i < plan->function.output_count; i++)
      lane_out[i] = lane_of(c, out[i], plan->outputs[i].updated < 0 ? 0 : VC_UNBATCHED, lane);
    if (level + 1 < plan->problem->level_count)
      loop_level(c, plan, level + 1, lane_in, lane_out);
    else
      run_lane(c, plan, lane_in, lane_out);
    vc_scope_end(c);
  }
}

void vc_run_batch(vc_ctx *c, const vc_batch_plan *plan, vc_method method, vc_tensor *const *in,
                  vc_tensor **out) {
  if (method == VC_BY_LOOP) {
    for (int i = 0; i < plan->function.output_count; i++) {
      const vc_batch_output *made = &plan->outputs[i];
      out[i] = made->updated < 0 ? vc_empty(c, made->dtype, made->shape) : in[made->updated];
    }
    loop_level(c, plan, 0, in, out);
  } else if (method == VC_BY_RULE && plan->prepared) {
    vc_run_prepared(c, plan->prepared, in, out);
  } else {
    c->rules = method == VC_BY_FALLBACK ? VC_RULES_IGNORED : VC_RULES_IN_FORCE;
    map_level(c, in, out, &(nesting){plan, 0});
    c->rules = VC_RULES_IN_FORCE;
  }
}
