/* The suites that hold a derivative under vmap against the loop. */
#include <math.h>

#include <vmapcheck/ops.h>

#include "subjects/derived/primal.h"
#include "tensor/context.h"

static const vc_tensors none = {NULL, 0};

static void name_gradients(vc_ctx *c, const vc_op_request *request, const vc_primal *primal) {
  vc_ints floats = primal->form->floats;
  vc_output *notes = request->call->level_count ? NULL : vc_output_notes(request, floats.count);
  for (int i = 0; notes && i < floats.count; i++)
    notes[i].name =
        vc_arena_format(&c->scratch, "gradient of %s", primal->sample.inputs[floats.items[i]].name);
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

vc_tensors vc_call_vjp(vc_ctx *c, const vc_op_request *request, vc_tensor *const *in) {
  forward_pass forward;
  run_forward(c, request, in, &forward);
  name_gradients(c, request, &forward.primal);
  return finish(c, &forward, in);
}

const vc_derivation vc_its_vjp = {vc_call_vjp, NULL, vc_why_no_derivative,
                                  .added = VC_ADD_COTANGENTS};

const vc_derivation vc_its_unbatched_vjp = {call_vjp_where_defined, NULL,
                                            vc_why_no_derivative,   VC_ADD_COTANGENTS,
                                            VC_BATCH_NOTHING,       .in_f64 = true};

static vc_tensors evaluate_pullback(vc_ctx *c, const vc_op_request *request, vc_tensor *const *in) {
  forward_pass forward;
  run_forward(c, request, in, &forward);
  name_gradients(c, request, &forward.primal);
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
