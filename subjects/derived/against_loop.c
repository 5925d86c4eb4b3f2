/* The suites that hold a derivative under vmap, or of vmap, against the loop. */
#include <math.h>

#include <vmapcheck/ops.h>

#include "subjects/derived/primal.h"
#include "tensor/context.h"

static const vc_tensors none = {NULL, 0};

static void name_gradients(vc_ctx *c, const vc_op_request *request, const vc_primal *primal,
                           bool are_summed) {
  vc_ints floats = primal->form->floats;
  vc_output *notes = request->call->level_count ? NULL : vc_output_notes(request, floats.count);
  for (int i = 0; notes && i < floats.count; i++) {
    notes[i].name =
        vc_arena_format(&c->scratch, "gradient of %s", primal->sample.inputs[floats.items[i]].name);
    notes[i].summed_like = are_summed ? (int)floats.items[i] + 1 : 0;
  }
}

/* It begins with its request, by which run_backward finds the rest. */
typedef struct {
  vc_op_request request;
  vc_primal primal;
  vc_tensor **outputs;
  vc_pullback *pullback;
} forward_pass;

static void run_forward(vc_ctx *c, const vc_op_request *request, vc_tensor *const *in,
                        forward_pass *forward) {
  forward->request = *request;
  vc_primal_init(&forward->primal, request);
  forward->outputs = vc_tensor_slots(c, forward->primal.form->output_count);
  forward->pullback =
      vc_vjp(c, forward->primal.function, in, forward->primal.form->floats, forward->outputs);
}

static vc_tensors run_backward(vc_ctx *c, const vc_op_request *request, vc_tensor *const *in) {
  const forward_pass *forward = (const forward_pass *)request;
  int count = forward->primal.form->floats.count;
  vc_tensor **gradients = vc_tensor_slots(c, count);
  vc_pull_back(c, forward->pullback, vc_cotangents_for(c, &forward->primal, in, forward->outputs),
               gradients);
  return vc_failed(c) ? none : (vc_tensors){gradients, count};
}

static vc_tensors finish(vc_ctx *c, const forward_pass *forward, vc_tensor *const *in) {
  vc_tensors gradients = run_backward(c, &forward->request, in);
  vc_pullback_free(forward->pullback);
  return gradients;
}

/* Under a trace there are no values to tell by. */
static bool is_all_nan(const vc_tensor *output) {
  output = vc_innermost(output);
  bool all = output->storage && vc_count(output) > 0;
  for (int64_t i = 0; all && i < vc_count(output); i++)
    all = isnan(vc_read(&output->array, i));
  return all;
}

/* Where the function is undefined, as a mean of nothing is, its vjp may still come out as numbers,
 * but their differences mean nothing. NaN in their place is not judged. */
static vc_tensors call_vjp_where_defined(vc_ctx *c, const vc_op_request *request,
                                         vc_tensor *const *in) {
  forward_pass forward;
  run_forward(c, request, in, &forward);
  bool is_defined = true;
  for (int i = 0; i < forward.primal.form->output_count && !vc_failed(c); i++)
    is_defined = is_defined && !is_all_nan(forward.outputs[i]);
  vc_tensors gradients = finish(c, &forward, in);
  vc_tensor **undefined = is_defined ? NULL : vc_tensor_slots(c, gradients.count);
  for (int i = 0; undefined && i < gradients.count; i++)
    undefined[i] =
        vc_full(c, vc_shape(gradients.items[i]), vc_real(NAN), vc_dtype_of(gradients.items[i]));
  return undefined ? (vc_tensors){undefined, gradients.count} : gradients;
}

static vc_tensors call_vjp(vc_ctx *c, const vc_op_request *request, vc_tensor *const *in) {
  forward_pass forward;
  run_forward(c, request, in, &forward);
  name_gradients(c, request, &forward.primal, false);
  return finish(c, &forward, in);
}

const vc_derivation vc_its_vjp = {call_vjp, NULL, vc_why_no_derivative, .added = VC_ADD_COTANGENTS};

const vc_derivation vc_its_unbatched_vjp = {call_vjp_where_defined, NULL,
                                            vc_why_no_derivative,   VC_ADD_COTANGENTS,
                                            VC_BATCH_NOTHING,       .in_f64 = true};

static vc_tensors evaluate_pullback(vc_ctx *c, const vc_op_request *request, vc_tensor *const *in) {
  forward_pass forward;
  run_forward(c, request, in, &forward);
  name_gradients(c, request, &forward.primal, false);
  vc_tensors gradients = vc_under_levels(c, &forward.request, run_backward, in);
  vc_pullback_free(forward.pullback);
  return gradients;
}

const vc_derivation vc_its_pullback = {NULL, evaluate_pullback, vc_why_no_derivative,
                                       .added = VC_ADD_COTANGENTS, .batched = VC_BATCH_ADDED_ONLY};

static vc_tensors call_jvp(vc_ctx *c, const vc_op_request *request, vc_tensor *const *in) {
  vc_primal primal;
  vc_primal_init(&primal, request);
  const vc_extension *form = primal.form;
  vc_tensor **tangents = vc_tensor_slots(c, form->input_count);
  vc_tensor **out = vc_tensor_slots(c, form->output_count);
  for (int i = 0; tangents && i < form->floats.count; i++)
    tangents[form->floats.items[i]] = vc_tangent_for(c, &primal, in, i);
  vc_jvp(c, primal.function, in, tangents, NULL, out);
  int count = 0;
  for (int i = 0; i < form->output_count && !vc_failed(c); i++)
    if (out[i])
      out[count++] = out[i];
  return (vc_tensors){out, count};
}

const vc_derivation vc_its_jvp = {call_jvp, NULL, vc_why_no_derivative, .added = VC_ADD_TANGENTS};
const vc_derivation vc_its_paired_jvp = {call_jvp, NULL, vc_why_no_derivative,
                                         .added = VC_ADD_TANGENTS, .batched = VC_BATCH_IN_PAIRS};

/* The call's levels around the origin itself, with the batch axes of its outputs at one end. */
typedef struct {
  vc_op_request request;
  vc_subject_call call;
  vc_batching levels[VC_MAX_LEVELS];
  int out_dims[VC_MAX_INPUTS];
  vc_primal primal;
} mapped_origin;

static void map_origin(const vc_op_request *request, mapped_origin *mapped) {
  const vc_subject_call *call = request->call;
  vc_primal_init(&mapped->primal, request);
  mapped->request = (vc_op_request){request->subject, &mapped->call};
  mapped->call = *call;
  mapped->call.levels = mapped->levels;
  mapped->call.output_count = mapped->primal.form->output_count;
  for (int i = 0; i < VC_MAX_INPUTS; i++)
    mapped->out_dims[i] = call->output_count > 0 && call->levels[0].out_dims[0] != 0 ? -1 : 0;
  for (int level = 0; level < call->level_count; level++) {
    mapped->levels[level] = call->levels[level];
    mapped->levels[level].out_dims = mapped->out_dims;
  }
}

static vc_tensors call_origin(vc_ctx *c, const vc_op_request *request, vc_tensor *const *in) {
  vc_function origin = ((const mapped_origin *)request)->primal.function;
  vc_tensor **out = vc_outputs_of(c, origin, in);
  return out ? (vc_tensors){out, origin.output_count} : none;
}

static void run_mapped_origin(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *mapped) {
  vc_tensors outputs = vc_under_levels(c, mapped, call_origin, in);
  for (int i = 0; i < outputs.count; i++)
    out[i] = outputs.items[i];
}

/* vmap needs every output set, so one that is no float stands in for its own cotangent. */
static vc_tensors lane_cotangents(vc_ctx *c, const vc_op_request *request, vc_tensor *const *in) {
  const mapped_origin *mapped = (const mapped_origin *)request;
  vc_tensors outputs = call_origin(c, request, in);
  vc_tensor **cotangents =
      outputs.items ? vc_cotangents_for(c, &mapped->primal, in, outputs.items) : NULL;
  for (int i = 0; cotangents && i < outputs.count; i++)
    cotangents[i] = cotangents[i] ? cotangents[i] : outputs.items[i];
  return cotangents ? (vc_tensors){cotangents, outputs.count} : none;
}

static vc_tensors pick_floats(vc_ctx *c, const vc_op_request *request, vc_tensor *const *in) {
  vc_ints floats = ((const vc_extension *)request->call->sample->user)->floats;
  vc_tensor **picked = vc_tensor_slots(c, floats.count);
  for (int i = 0; picked && i < floats.count; i++)
    picked[i] = in[floats.items[i]];
  return picked ? (vc_tensors){picked, floats.count} : none;
}

/* A gradient is laid out as its input, so the call's levels take it apart into the engine's lanes.
 */
static vc_tensors evaluate_vjp_of_vmap(vc_ctx *c, const vc_op_request *request,
                                       vc_tensor *const *in) {
  mapped_origin mapped;
  map_origin(request, &mapped);
  name_gradients(c, request, &mapped.primal, true);
  const vc_extension *form = mapped.primal.form;
  int input_count = request->call->sample->input_count;
  vc_pullback *pullback =
      vc_vjp(c, (vc_function){run_mapped_origin, input_count, form->output_count, &mapped}, in,
             form->floats, NULL);
  vc_tensors lanes = vc_under_levels(c, &mapped.request, lane_cotangents, in);
  vc_tensor *cotangents[VC_MAX_INPUTS];
  vc_tensor *gradients[VC_MAX_INPUTS];
  for (int i = 0; i < lanes.count; i++)
    cotangents[i] = vc_is_floating(lanes.items[i]) ? lanes.items[i] : NULL;
  vc_pull_back(c, pullback, cotangents, gradients);
  vc_pullback_free(pullback);
  vc_tensor *replaced[VC_MAX_INPUTS];
  for (int i = 0; i < input_count; i++)
    replaced[i] = in[i];
  for (int i = 0; i < form->floats.count && !vc_failed(c); i++)
    replaced[form->floats.items[i]] = gradients[i];
  return vc_failed(c) ? none : vc_under_levels(c, request, pick_floats, replaced);
}

const vc_derivation vc_vjp_of_its_vmap = {NULL, evaluate_vjp_of_vmap, vc_why_no_derivative,
                                          .added = VC_ADD_COTANGENTS};
