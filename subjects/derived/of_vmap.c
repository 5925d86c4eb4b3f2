/* The suites that differentiate vmap. The plain call differentiates the function alone, so the loop
 * is one of derivatives.
 *
 * An output that is not used, or an input that is held constant, takes other paths through a rule's
 * derivative. So after the whole derivative come its parts, each with just one output or input. */
#include "base/common.h"
#include "subjects/derived/primal.h"
#include "tensor/context.h"

/* For each level, where its axis is in one tensor. */
typedef struct {
  int dims[VC_MAX_LEVELS];
} positions;

static positions all_at(int dim) {
  positions at;
  for (int level = 0; level < VC_MAX_LEVELS; level++)
    at.dims[level] = dim;
  return at;
}

static positions of_input(const vc_subject_call *call, int64_t input) {
  positions at = {0};
  for (int level = 0; level < call->level_count; level++)
    at.dims[level] = call->levels[level].in_dims[input];
  return at;
}

static positions of_output(const vc_subject_call *call, int output) {
  positions at = {0};
  for (int level = 0; level < call->level_count && output < call->output_count; level++)
    at.dims[level] = call->levels[level].out_dims[output];
  return at;
}

static vc_tensors pass_on(vc_ctx *c, const vc_op_request *request, vc_tensor *const *in) {
  vc_tensor **out = vc_tensor_slots(c, 1);
  if (out)
    out[0] = vc_tangent_in_domain(c, request->call->sample->inputs, in[0]);
  return (vc_tensors){out, out != NULL};
}

/* The same lanes at other positions. For a tangent, `primal` is the input that it is of. */
static vc_tensor *moved(vc_ctx *c, const vc_op_request *request, vc_tensor *tensor, positions from,
                        positions to, vc_input primal) {
  vc_batching levels[VC_MAX_LEVELS];
  vc_subject_call call = {&(vc_sample){.inputs = &primal, .input_count = 1}, .levels = levels,
                          .level_count = request->call->level_count, .output_count = 1};
  for (int level = 0; level < call.level_count; level++)
    levels[level] = (vc_batching){request->call->levels[level].size, &from.dims[level],
                                  .out_dims = &to.dims[level]};
  vc_tensors out = vc_under_levels(c, &(vc_op_request){request->subject, &call}, pass_on, &tensor);
  return out.count ? out.items[0] : NULL;
}

/* The origin under the call's levels, and what has been derived from it so far. This points into
 * itself, so it must not be moved. */
typedef struct {
  const vc_op_request *request;
  vc_primal primal;
  vc_function function;
  int end; /* the out-dim of all its outputs: 0 or -1 */
  vc_batching levels[VC_MAX_LEVELS];
  int out_dims[VC_MAX_INPUTS];
  vc_tensor **results;
  vc_output *notes;
  int result_count;
} mapped_origin;

static void run_mapped(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  const vc_primal *primal = user;
  vc_give_outputs(c, primal, primal->request.subject->evaluate(c, &primal->request, in), out);
}

static bool map_origin(vc_ctx *c, const vc_op_request *request, mapped_origin *mapped) {
  const vc_subject_call *call = request->call;
  *mapped = (mapped_origin){request, .end = of_output(call, 0).dims[0] ? -1 : 0};
  vc_primal *primal = &mapped->primal;
  vc_primal_init(primal, request);
  const vc_extension *form = primal->form;
  mapped->function = (vc_function){run_mapped, form->input_count, form->output_count, primal};
  for (int i = 0; i < form->output_count; i++)
    mapped->out_dims[i] = mapped->end;
  for (int level = 0; level < call->level_count; level++) {
    mapped->levels[level] = call->levels[level];
    mapped->levels[level].out_dims = mapped->out_dims;
  }
  primal->call.levels = mapped->levels;
  primal->call.level_count = call->level_count;
  primal->call.output_count = form->output_count;
  int most = (1 + VC_FEW) * (form->floats.count + form->output_count);
  mapped->results = vc_tensor_slots(c, most);
  mapped->notes = vc_scratch(c, most, sizeof *mapped->notes);
  return !vc_failed(c);
}

static void add_result(vc_ctx *c, mapped_origin *mapped, vc_tensor *result, positions at,
                       vc_output note) {
  int index = mapped->result_count++;
  mapped->notes[index] = note;
  mapped->results[index] =
      moved(c, mapped->request, result, at, of_output(mapped->request->call, index), (vc_input){0});
}

static vc_tensors conclude(vc_ctx *c, const mapped_origin *mapped) {
  const vc_op_request *request = mapped->request;
  request->subject->host->notes = vc_failed(c) ? NULL : mapped->notes;
  bool is_unwanted = request->call->level_count > 0 && request->call->output_count == 0;
  return vc_failed(c) || is_unwanted ? (vc_tensors){0}
                                     : (vc_tensors){mapped->results, mapped->result_count};
}

static const char *name_of(const mapped_origin *mapped, int64_t input) {
  return mapped->primal.sample.inputs[input].name;
}

static int part_count(vc_ints all) {
  return all.count > 1 ? (int)vc_smaller(all.count, VC_FEW) : 0;
}

static const int64_t *part_at(vc_ints all, int part) {
  return &all.items[part * (all.count - 1) / (part_count(all) - 1)];
}

/* A gradient is batched as its input is. */
static void add_gradients(vc_ctx *c, mapped_origin *mapped, const vc_pullback *pullback,
                          vc_ints wrt, vc_tensor *const *cotangents, const char *part) {
  vc_tensor *gradients[VC_MAX_INPUTS];
  vc_pull_back(c, pullback, cotangents, gradients);
  for (int i = 0; i < wrt.count && !vc_failed(c); i++) {
    const char *name = name_of(mapped, wrt.items[i]);
    add_result(c, mapped, gradients[i], of_input(mapped->request->call, wrt.items[i]),
               (vc_output){.name = vc_arena_format(&c->scratch, "gradient of %s%s", name, part),
                           .summed_like = (int)wrt.items[i] + 1});
  }
}

static bool has_parts(const vc_op_request *request) {
  return ((const vc_derived_layer *)request->subject)->derivation->has_parts;
}

static vc_tensors evaluate_vjp(vc_ctx *c, const vc_op_request *request, vc_tensor *const *in) {
  mapped_origin mapped;
  if (!map_origin(c, request, &mapped))
    return (vc_tensors){0};
  const vc_extension *form = mapped.primal.form;
  vc_ints inputs = form->floats, outputs = form->float_outputs;
  vc_tensor *cotangents[VC_MAX_INPUTS] = {0};
  for (int i = 0, given = form->input_count; i < outputs.count; i++, given++)
    cotangents[outputs.items[i]] = moved(c, request, in[given], of_input(request->call, given),
                                         all_at(mapped.end), (vc_input){0});
  vc_pullback *pullback = vc_vjp(c, mapped.function, in, inputs, NULL);
  add_gradients(c, &mapped, pullback, inputs, cotangents, "");
  for (int part = 0; has_parts(request) && part < part_count(outputs); part++) {
    int used = (int)*part_at(outputs, part);
    vc_tensor *alone[VC_MAX_INPUTS] = {0};
    alone[used] = cotangents[used];
    add_gradients(c, &mapped, pullback, inputs, alone,
                  vc_spell(" with only output %d used", used).text);
  }
  vc_pullback_free(pullback);
  for (int part = 0; has_parts(request) && part < part_count(inputs); part++) {
    vc_ints varied = {part_at(inputs, part), 1};
    pullback = vc_vjp(c, mapped.function, in, varied, NULL);
    add_gradients(c, &mapped, pullback, varied, cotangents, " alone");
    vc_pullback_free(pullback);
  }
  return conclude(c, &mapped);
}

/* If the origin is the vjp of vmap, its outputs are sums, and so are their tangents. */
static void add_tangents(vc_ctx *c, mapped_origin *mapped, vc_tensor *const *in,
                         vc_tensor *const *tangents, const char *part) {
  const vc_extension *form = mapped->primal.form;
  const vc_extension *vjp = mapped->primal.request.subject->is_derivative ? form->user : NULL;
  vc_tensor *out[VC_MAX_INPUTS];
  vc_jvp(c, mapped->function, in, tangents, NULL, out);
  for (int i = 0; i < form->float_outputs.count && !vc_failed(c); i++) {
    int output = (int)form->float_outputs.items[i];
    int input = vjp ? (int)vjp->floats.items[i] : -1;
    const char *name =
        vjp ? vc_arena_format(&c->scratch, "tangent of the gradient of %s", name_of(mapped, input))
            : vc_arena_format(&c->scratch, "tangent of output %d%s", output, part);
    add_result(c, mapped, out[output], all_at(mapped->end),
               (vc_output){.name = name, .summed_like = input + 1});
  }
}

static vc_tensors evaluate_jvp(vc_ctx *c, const vc_op_request *request, vc_tensor *const *in) {
  mapped_origin mapped;
  if (!map_origin(c, request, &mapped))
    return (vc_tensors){0};
  vc_ints inputs = mapped.primal.form->floats;
  vc_tensor *tangents[VC_MAX_INPUTS] = {0};
  for (int i = 0, given = mapped.primal.form->first_tangent; i < inputs.count; i++, given++)
    tangents[inputs.items[i]] = moved(c, request, in[given], of_input(request->call, given),
                                      of_input(request->call, inputs.items[i]),
                                      mapped.primal.sample.inputs[inputs.items[i]]);
  add_tangents(c, &mapped, in, tangents, "");
  for (int part = 0; has_parts(request) && part < part_count(inputs); part++) {
    int64_t varied = *part_at(inputs, part);
    vc_tensor *alone[VC_MAX_INPUTS] = {0};
    alone[varied] = tangents[varied];
    add_tangents(c, &mapped, in, alone, vc_spell(" by %s alone", name_of(&mapped, varied)).text);
  }
  return conclude(c, &mapped);
}

#define OF_VMAP(evaluation, ...)                                                                   \
  { .evaluate = evaluation, .objection = vc_why_no_derivative, __VA_ARGS__ }

const vc_derivation vc_vjp_of_its_vmap =
    OF_VMAP(evaluate_vjp, .added = VC_ADD_COTANGENTS, .has_parts = true);
const vc_derivation vc_jvp_of_its_vmap =
    OF_VMAP(evaluate_jvp, .added = VC_ADD_TANGENTS, .batched = VC_BATCH_ALIKE, .has_parts = true);
const vc_derivation vc_whole_vjp_of_its_vmap =
    OF_VMAP(evaluate_vjp, .lane = vc_call_vjp, .added = VC_ADD_COTANGENTS);
const vc_derivation vc_whole_jvp_of_its_vmap =
    OF_VMAP(evaluate_jvp, .added = VC_ADD_TANGENTS, .batched = VC_BATCH_ALIKE, .is_light = true);
