/* The suites that hold a derivative under vmap, or of vmap, against the loop. */
#include <math.h>

#include <vmapcheck/ops.h>

#include "subjects/derived/primal.h"
#include "tensor/context.h"

static const vc_tensors none = {NULL, 0};

static void name_gradients(vc_ctx *c, const vc_running *running, const vc_primal *primal,
                           bool are_summed) {
  vc_ints floats = primal->form->floats;
  vc_output *notes = running->run->level_count ? NULL : vc_output_notes(running, floats.count);
  for (int i = 0; notes && i < floats.count; i++) {
    notes[i].name =
        vc_output_name(c, "gradient of %s", primal->sample.inputs[floats.items[i]].name);
    notes[i].summed_like = are_summed ? (int)floats.items[i] + 1 : 0;
  }
}

/* A forward run, which is the `running` of its way back. */
typedef struct {
  vc_running running;
  vc_primal primal;
  vc_tensor **outputs;
  vc_pullback *pullback;
} forward_run;

static void run_forward(vc_ctx *c, const vc_running *running, vc_tensor *const *in,
                        forward_run *forward) {
  forward->running = *running;
  vc_primal_init(&forward->primal, running);
  forward->outputs = vc_tensor_slots(c, forward->primal.form->output_count);
  forward->pullback =
      vc_vjp(c, forward->primal.function, in, forward->primal.form->floats, forward->outputs);
}

static vc_tensors run_backward(vc_ctx *c, const vc_running *running, vc_tensor *const *in) {
  const forward_run *forward = (const forward_run *)running;
  int count = forward->primal.form->floats.count;
  vc_tensor **gradients = vc_tensor_slots(c, count);
  vc_pull_back(c, forward->pullback, vc_cotangents_for(c, &forward->primal, in, forward->outputs),
               gradients);
  return vc_failed(c) ? none : (vc_tensors){gradients, count};
}

static vc_tensors finish(vc_ctx *c, const forward_run *forward, vc_tensor *const *in) {
  vc_tensors gradients = run_backward(c, &forward->running, in);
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
static vc_tensors call_vjp_where_defined(vc_ctx *c, const vc_running *running,
                                         vc_tensor *const *in) {
  forward_run forward;
  run_forward(c, running, in, &forward);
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

static vc_tensors call_vjp(vc_ctx *c, const vc_running *running, vc_tensor *const *in) {
  forward_run forward;
  run_forward(c, running, in, &forward);
  return finish(c, &forward, in);
}

static vc_tensors evaluate_vjp(vc_ctx *c, const vc_running *running, vc_tensor *const *in) {
  vc_primal primal;
  vc_primal_init(&primal, running);
  name_gradients(c, running, &primal, false);
  return vc_evaluate_directly(c, running, in);
}

const vc_derivation vc_its_vjp = {call_vjp, evaluate_vjp, vc_why_no_derivative,
                                  .added = VC_ADD_COTANGENTS};

const vc_derivation vc_its_unbatched_vjp = {call_vjp_where_defined, NULL,
                                            vc_why_no_derivative,   VC_ADD_COTANGENTS,
                                            VC_BATCH_NOTHING,       .in_f64 = true};

static vc_tensors evaluate_pullback(vc_ctx *c, const vc_running *running, vc_tensor *const *in) {
  forward_run forward;
  run_forward(c, running, in, &forward);
  name_gradients(c, running, &forward.primal, false);
  vc_tensors gradients = vc_under_levels(c, &forward.running, run_backward, in);
  vc_pullback_free(forward.pullback);
  return gradients;
}

const vc_derivation vc_its_pullback = {NULL, evaluate_pullback, vc_why_no_derivative,
                                       .added = VC_ADD_COTANGENTS, .batched = VC_BATCH_ADDED_ONLY};

static vc_tensors call_jvp(vc_ctx *c, const vc_running *running, vc_tensor *const *in) {
  vc_primal primal;
  vc_primal_init(&primal, running);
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

/* The run's levels around the origin itself, with the batch axes of its outputs at one end. */
typedef struct {
  vc_running running;
  vc_subject_call run;
  vc_batching levels[VC_MAX_LEVELS];
  int out_dims[VC_MAX_INPUTS];
  vc_primal primal;

} mapped_origin;

static void map_origin(const vc_running *running, mapped_origin *mapped) {
  const vc_subject_call *run = running->run;
  vc_primal_init(&mapped->primal, running);

  mapped->running = (vc_running){running->subject, &mapped->run};
  mapped->run = *run;
  mapped->run.levels = mapped->levels;
  mapped->run.output_count = mapped->primal.form->output_count;
  for (int i = 0; i < VC_MAX_INPUTS; i++)
    mapped->out_dims[i] = run->output_count > 0 && run->levels[0].out_dims[0] != 0 ? -1 : 0;
  for (int level = 0; level < run->level_count; level++) {
    mapped->levels[level] = run->levels[level];
    mapped->levels[level].out_dims = mapped->out_dims;
  }
}

static vc_tensors call_origin(vc_ctx *c, const vc_running *running, vc_tensor *const *in) {
  vc_function origin = ((const mapped_origin *)running)->primal.function;
  vc_tensor **out = vc_tensor_slots(c, origin.output_count);
  if (out)
    origin.run(c, in, out, origin.user);
  return vc_failed(c) ? none : (vc_tensors){out, origin.output_count};
}

static void run_mapped_origin(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *mapped) {
  vc_set_outputs(mapped, vc_under_levels(c, mapped, call_origin, in), out);
}

/* vmap needs every output set, so one that is no float stands in for its own cotangent. */
static vc_tensors lane_cotangents(vc_ctx *c, const vc_running *running, vc_tensor *const *in) {
  const mapped_origin *mapped = (const mapped_origin *)running;
  vc_tensors outputs = call_origin(c, running, in);
  vc_tensor **cotangents =
      outputs.items ? vc_cotangents_for(c, &mapped->primal, in, outputs.items) : NULL;
  for (int i = 0; cotangents && i < outputs.count; i++)
    cotangents[i] = cotangents[i] ? cotangents[i] : outputs.items[i];
  return cotangents ? (vc_tensors){cotangents, outputs.count} : none;
}

static vc_tensors pick_floats(vc_ctx *c, const vc_running *running, vc_tensor *const *in) {
  vc_ints floats = ((const vc_extension *)running->run->sample->user)->floats;
  vc_tensor **picked = vc_tensor_slots(c, floats.count);
  for (int i = 0; picked && i < floats.count; i++)
    picked[i] = in[floats.items[i]];
  return picked ? (vc_tensors){picked, floats.count} : none;
}

/* A gradient is laid out as its input, so the run's levels take it apart into the engine's lanes.
 */
static vc_tensors evaluate_vjp_of_vmap(vc_ctx *c, const vc_running *running, vc_tensor *const *in) {
  mapped_origin mapped;
  map_origin(running, &mapped);
  name_gradients(c, running, &mapped.primal, true);
  const vc_extension *form = mapped.primal.form;
  int input_count = running->run->sample->input_count;
  vc_pullback *pullback =
      vc_vjp(c, (vc_function){run_mapped_origin, input_count, form->output_count, &mapped}, in,
             form->floats, NULL);
  vc_tensors lanes = vc_under_levels(c, &mapped.running, lane_cotangents, in);
  vc_tensor *cotangents[VC_MAX_INPUTS];
  vc_tensor *gradients[VC_MAX_INPUTS];
  for (int i = 0; i < lanes.count; i++)
    cotangents[i] = vc_dtype_is_float(vc_dtype_of(lanes.items[i])) ? lanes.items[i] : NULL;
  vc_pull_back(c, pullback, cotangents, gradients);
  vc_pullback_free(pullback);
  vc_tensor *replaced[VC_MAX_INPUTS];
  for (int i = 0; i < input_count; i++)
    replaced[i] = in[i];
  for (int i = 0; i < form->floats.count && !vc_failed(c); i++)
    replaced[form->floats.items[i]] = gradients[i];
  return vc_failed(c) ? none : vc_under_levels(c, running, pick_floats, replaced);
}

const vc_derivation vc_vjp_of_its_vmap = {NULL, evaluate_vjp_of_vmap, vc_why_no_derivative,
                                          .added = VC_ADD_COTANGENTS};
