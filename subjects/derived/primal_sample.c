/* Adding tangents and cotangents to a sample, or saying why it has no derivative. */
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "base/dtype.h"
#include "base/error.h"
#include "subjects/derived/primal.h"
#include "tensor/context.h"
#include "verify/case/task.h"

#define TOO_MANY_TENSORS "it has too many tensors"

/* A sample is surveyed on types alone. */
typedef struct {
  vc_op_request request;
  const vc_derivation *derivation;
  vc_extension *form;
  vc_tensor **in;
  vc_tensors outputs;
} survey;

static void run_origin(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  const survey *s = user;
  vc_tensors outputs = vc_call_lane(c, &s->request, in);
  for (int i = 0; i < outputs.count && i < s->outputs.count; i++)
    out[i] = outputs.items[i];
}

static vc_function origin_of(survey *s) {
  return (vc_function){run_origin, s->form->input_count, s->outputs.count, s};
}

static void push_forward(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  survey *s = user;
  vc_tensor **tangents = vc_tensor_slots(c, s->form->input_count);
  for (int i = 0; tangents && i < s->form->floats.count; i++)
    tangents[s->form->floats.items[i]] = in[s->form->floats.items[i]];
  vc_jvp(c, origin_of(s), in, tangents, NULL, vc_tensor_slots(c, s->outputs.count));
}

static void pull_back(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  survey *s = user;
  vc_tensor *outputs[VC_MAX_INPUTS], *gradients[VC_MAX_INPUTS];
  vc_pullback *pullback = vc_vjp(c, origin_of(s), in, s->form->floats, outputs);
  for (int i = 0; pullback && i < s->outputs.count; i++)
    outputs[i] = vc_is_floating(outputs[i]) ? outputs[i] : NULL;
  vc_pull_back(c, pullback, outputs, gradients);
  vc_pullback_free(pullback);
}

/* Any other error is left for the suite to find and report. */
static bool lacks_derivative(vc_ctx *c, const survey *s, vc_function mode) {
  vc_program_free(vc_trace(c, mode, s->in));
  return vc_take_error(c).kind == VC_ERROR_NO_DERIVATIVE;
}

/* A missing transpose is a fault of the derivative, which the suites against differences report.
 * It is none of batching. */
static const char *lack_of_derivative(vc_ctx *c, survey *s) {
  if (lacks_derivative(c, s, (vc_function){push_forward, s->form->input_count, 0, s}))
    return s->request.subject->is_derivative ? "it has no second derivative" : VC_NO_DERIVATIVE;
  bool batches_reverse_mode =
      s->derivation->added & (VC_ADD_COTANGENTS | VC_ADD_BASIS_OF_OUTPUTS) &&
      s->derivation->batched != VC_BATCH_NOTHING;
  if (batches_reverse_mode &&
      lacks_derivative(c, s, (vc_function){pull_back, s->form->input_count, 0, s}))
    return "it has no reverse mode";
  return NULL;
}

/* Each vector of a basis costs a call, and makes as many elements as that has. */
static bool is_jacobian_too_large(const survey *s) {
  enum { MOST_ELEMENTS = 1 << 18 };
  double inputs = 0, outputs = 0;
  for (int i = 0; i < s->form->input_count; i++)
    inputs += (double)vc_count(s->in[i]);
  for (int i = 0; i < s->outputs.count; i++)
    outputs += (double)vc_count(s->outputs.items[i]);
  double vectors = s->derivation->added & VC_ADD_BASIS_OF_INPUTS    ? inputs
                   : s->derivation->added & VC_ADD_BASIS_OF_OUTPUTS ? outputs
                                                                    : 0;
  double intermediate = (double)s->request.call->sample->largest_intermediate;
  return vectors * (inputs + outputs + intermediate) > MOST_ELEMENTS;
}

static const char *survey_sample(vc_ctx *c, survey *s) {
  const vc_sample *sample = s->request.call->sample;
  if (s->form->floats.count == 0)
    return VC_NO_FLOAT_INPUT;
  s->in = vc_declare_inputs(c, sample);
  vc_begin_shapes_only(c);
  if (s->in)
    s->outputs = vc_call_lane(c, &s->request, s->in);
  vc_end_shapes_only(c);
  vc_error_kind error = vc_take_error(c).kind;
  if (error)
    return error == VC_ERROR_UNBATCHABLE ? VC_DATA_DEPENDENT : "it has no valid sample";
  if (vc_count_floats(s->outputs) == 0)
    return VC_NO_FLOAT_OUTPUT;
  if (sample->input_count + s->outputs.count + s->form->floats.count > VC_MAX_INPUTS)
    return TOO_MANY_TENSORS;
  return is_jacobian_too_large(s) ? "its Jacobian is too large" : lack_of_derivative(c, s);
}

static void add_cotangents(vc_arena *memory, const survey *s, int argument, vc_sample *sample) {
  const char *name = s->request.subject->is_derivative ? "second cotangent" : "cotangent";
  for (int i = 0; i < s->outputs.count; i++) {
    const vc_tensor *output = s->outputs.items[i];
    if (!vc_is_floating(output))
      continue;
    const char *numbered = s->outputs.count > 1 ? vc_arena_format(memory, "%s %d", name, i) : NULL;
    vc_input *input = &sample->inputs[sample->input_count++];
    *input = (vc_input){.name = numbered ? numbered : name,
                        .argument = argument + i,
                        .dtype = vc_dtype_of(output),
                        .rank = vc_rank(output)};
    memcpy(input->shape, vc_shape(output).items, (size_t)input->rank * sizeof(int64_t));
  }
}

static void add_tangents(vc_arena *memory, const survey *s, int argument, vc_sample *sample) {
  for (int i = 0; i < s->form->floats.count; i++) {
    int primal = (int)s->form->floats.items[i];
    vc_input *input = &sample->inputs[sample->input_count++];
    *input = sample->inputs[primal];
    const char *name = vc_arena_format(memory, "tangent of %s", input->name);
    input->name = name ? name : "tangent";
    input->argument += argument;
    input->domain = (vc_domain){0};
    input->batched_with = s->derivation->batched == VC_BATCH_IN_PAIRS ? primal + 1 : 0;
    if (s->derivation->batched == VC_BATCH_ALIKE)
      input->bundled_with = primal + 1;
  }
}

static void add_inputs(const vc_derived_layer *layer, const survey *s, vc_sample *sample) {
  const vc_derivation *derivation = layer->derivation;
  vc_arena *memory = &layer->base.host->sample_memory;
  const vc_entry *entry = layer->base.entry;
  int argument = entry ? entry->signature.argument_count : 0; /* the first that is free */
  for (int i = 0; i < sample->input_count; i++)
    argument = (int)vc_larger(argument, sample->inputs[i].argument + 1);
  s->form->output_count = s->outputs.count;
  if (derivation->added & VC_ADD_COTANGENTS) {
    add_cotangents(memory, s, argument, sample);
    argument += s->outputs.count;
  }
  s->form->first_tangent = sample->input_count;
  if (derivation->added & VC_ADD_TANGENTS)
    add_tangents(memory, s, argument, sample);
  for (int i = s->form->input_count; i < sample->input_count; i++)
    sample->inputs[i].fixed_shape = s->form->is_elastic;
  for (int i = 0; derivation->in_f64 && i < sample->input_count; i++)
    sample->inputs[i].fixed_dtype = true;
  for (int i = 0; i < s->outputs.count; i++)
    sample->coarsest_epsilon =
        fmax(sample->coarsest_epsilon, vc_dtype_table[vc_dtype_of(s->outputs.items[i])].epsilon);
  sample->user = s->form;
}

bool vc_add_derivative_inputs(const vc_derived_layer *layer, vc_sample *sample, vc_error *error) {
  vc_op_host *host = layer->base.host;
  if (sample->error)
    return false;
  if (sample->input_count > VC_MAX_INPUTS)
    return vc_error_set(error, VC_OK, TOO_MANY_TENSORS);
  struct {
    vc_extension form;
    int64_t floats[VC_MAX_INPUTS], float_outputs[VC_MAX_INPUTS];
    vc_input inputs[VC_MAX_INPUTS];
  } *room = vc_arena_alloc(&host->sample_memory, sizeof *room);
  if (!room)
    return vc_error_out_of_memory(error);
  room->form = (vc_extension){sample->user, sample->input_count, .floats = {room->floats, 0},
                              .float_outputs = {room->float_outputs, 0},
                              .is_elastic = layer->derivation->batched == VC_BATCH_NOTHING};
  for (int i = 0; i < sample->input_count; i++) {
    room->inputs[i] = sample->inputs[i];
    if (!vc_dtype_is_float(sample->inputs[i].dtype))
      continue;
    room->floats[room->form.floats.count++] = i;
    if (layer->derivation->in_f64)
      room->inputs[i].dtype = VC_F64;
  }
  sample->inputs = room->inputs;
  survey s = {.request = {layer->origin, &(vc_subject_call){.sample = sample}},
              .derivation = layer->derivation,
              .form = &room->form};
  vc_scope_begin(host->c);
  const char *reason = survey_sample(host->c, &s);
  for (int i = 0; !reason && i < s.outputs.count; i++)
    if (vc_is_floating(s.outputs.items[i]))
      room->float_outputs[room->form.float_outputs.count++] = i;
  if (!reason)
    add_inputs(layer, &s, sample);
  vc_scope_end(host->c);
  return !reason || vc_error_set(error, VC_OK, "%s", reason);
}
