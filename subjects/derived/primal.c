#include "subjects/derived/primal.h"

#include <vmapcheck/ops.h>

#include "base/array.h"
#include "tensor/context.h"

void vc_give_outputs(vc_ctx *c, const vc_primal *primal, vc_tensors results, vc_tensor **out) {
  if (results.count != primal->form->output_count)
    vc_fail(c, VC_ERROR_ARGUMENT, "the sample's cotangents are for another number of outputs");
  for (int i = 0; i < results.count && !vc_failed(c); i++)
    out[i] = results.items[i];
}

static void run_primal(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  const vc_primal *primal = user;
  vc_give_outputs(c, primal, vc_call_lane(c, &primal->request, in), out);
}

void vc_primal_init(vc_primal *primal, const vc_op_request *derivative) {
  const vc_extension *form = derivative->call->sample->user;
  *primal = (vc_primal){
      .function = {run_primal, form->input_count, form->output_count, primal},
      .form = form,
      .request = {((const vc_derived_layer *)derivative->subject)->origin, &primal->call},
      .call = {.sample = &primal->sample},
      .sample = *derivative->call->sample};
  primal->sample.input_count = form->input_count;
  primal->sample.user = form->user;
}

static vc_tensor *fit(vc_ctx *c, const vc_extension *form, vc_tensor *given,
                      const vc_tensor *like) {
  if (vc_dtype_of(given) != vc_dtype_of(like))
    given = vc_to(c, given, vc_dtype_of(like));
  if (vc_ints_equal(vc_shape(given), vc_shape(like)))
    return given;
  if (!form->is_elastic)
    return vc_fail(c, VC_ERROR_ARGUMENT, "a derivative is not of its tensor's shape");
  int64_t available = vc_count(given);
  if (available == 0)
    return vc_full(c, vc_shape(like), vc_int(1), vc_dtype_of(like));
  vc_tensor *flat = vc_reshape(c, given, VC_INTS(available));
  int64_t repeats = vc_count(like) / available + 1;
  flat =
      vc_reshape(c, vc_expand(c, flat, VC_INTS(repeats, available)), VC_INTS(repeats * available));
  return vc_reshape(c, vc_slice(c, flat, 0, 0, vc_count(like), 1), vc_shape(like));
}

vc_tensor *vc_tangent_in_domain(vc_ctx *c, const vc_input *primal, vc_tensor *tangent) {
  bool is_square = vc_rank(tangent) >= 2 && vc_extent(tangent, -1) == vc_extent(tangent, -2);
  if (is_square && (primal->domain.words & VC_DOMAINS_SYMMETRIC))
    return vc_add(c, tangent, vc_transpose(c, tangent, -1, -2));
  return tangent;
}

vc_tensor *vc_tangent_for(vc_ctx *c, const vc_primal *primal, vc_tensor *const *in,
                          int float_index) {
  int64_t input = primal->form->floats.items[float_index];
  vc_tensor *tangent =
      fit(c, primal->form, in[primal->form->first_tangent + float_index], in[input]);
  return vc_tangent_in_domain(c, &primal->sample.inputs[input], tangent);
}

vc_tensor **vc_cotangents_for(vc_ctx *c, const vc_primal *primal, vc_tensor *const *in,
                              vc_tensor *const *outputs) {
  const vc_extension *form = primal->form;
  vc_tensor **cotangents = vc_tensor_slots(c, form->output_count);
  int next = form->input_count;
  for (int i = 0; cotangents && i < form->output_count && !vc_failed(c); i++)
    if (vc_is_floating(outputs[i]) && next < form->first_tangent)
      cotangents[i] = fit(c, form, in[next++], outputs[i]);
  return vc_failed(c) ? NULL : cotangents;
}

vc_tensor **vc_outputs_of(vc_ctx *c, vc_function function, vc_tensor *const *in) {
  vc_tensor **out = vc_tensor_slots(c, function.output_count);
  if (!vc_failed(c))
    function.run(c, in, out, function.user);
  return vc_failed(c) ? NULL : out;
}

vc_output *vc_output_notes(const vc_op_request *request, int count) {
  vc_op_host *host = request->subject->host;
  host->notes = vc_scratch(host->c, count, sizeof *host->notes);
  for (int i = 0; host->notes && i < count; i++)
    host->notes[i] = (vc_output){0};
  return host->notes;
}
