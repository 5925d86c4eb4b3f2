#include "subjects/op/host.h"

#include <string.h>

#include <vmapcheck/prepared.h>

#include "base/array.h"
#include "subjects/op/kernel_watch.h"
#include "subjects/op/stock_list.h"
#include "tensor/context.h"
#include "verify/case/sample.h"
#include "vmap/function.h"

void vc_op_host_open(vc_op_host *host, vc_ctx *c) {
  *host = (vc_op_host){.c = c};
  c->probe = &host->probe;
  c->buffers.guarded = true;
  if (c->threads < 2)
    c->threads = 2;
}

static void drop_last_results(vc_op_host *host) {
  if (host->scope_is_open)
    vc_scope_end(host->c);
  host->scope_is_open = false;
}

void vc_op_host_close(vc_op_host *host) {
  drop_last_results(host);
  host->c->probe = NULL;
  vc_arena_free(&host->sample_memory);
  vc_arena_free(&host->foreign_memory);
}

static void set_outputs(const vc_op_request *request, vc_tensors results, vc_tensor **out) {
  for (int i = 0; i < request->call->output_count && i < results.count; i++)
    out[i] = results.items[i];
}

/* The way down through a call's levels, each of which is a vmap of `descend`. */
typedef struct {
  const vc_op_request *request;
  vc_evaluation *body;
  int level;
} descent;

static void prepare_and_run(vc_ctx *c, vc_function function, vc_vmap_options options,
                            vc_tensor *const *in, vc_tensor **out) {
  vc_prepared *prepared = vc_prepare(c, function, options, in);
  vc_run_prepared(c, prepared, in, out);
  vc_prepared_free(prepared);
  vc_poison_if_failed(c, out, function.output_count);
}

static void descend(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  descent *state = user;
  const vc_subject_call *call = state->request->call;
  if (state->level == call->level_count) {
    set_outputs(state->request, state->body(c, state->request, in), out);
    return;
  }
  const vc_batching *level = &call->levels[state->level];
  int count = call->sample->input_count;
  vc_tensor **tensors = vc_tensor_slots(c, count + 1);
  int *in_dims = vc_scratch(c, count + 1, sizeof *in_dims);
  if (!tensors || !in_dims) {
    vc_poison_if_failed(c, out, call->output_count);
    return;
  }
  bool is_idle = true;
  for (int i = 0; i < count; i++) {
    tensors[i] = in[i];
    in_dims[i] = level->in_dims[i];
    is_idle = is_idle && in_dims[i] == VC_UNBATCHED;
  }
  /* vmap takes its size from an input, so a level that batches none is given an extra one. */
  if (is_idle) {
    tensors[count] = vc_empty(c, VC_I8, VC_INTS(level->size));
    in_dims[count++] = 0;
  }
  const vc_op_subject *subject = state->request->subject;
  bool prepares = state->level++ == 0 && (subject->prepares || subject->host->prepares) &&
                  !subject->reads_values;
  (prepares ? prepare_and_run : vc_vmap)(
      c, (vc_function){descend, count, call->output_count, state},
      (vc_vmap_options){in_dims, level->out_dims, level->chunk_size}, tensors, out);
  state->level--;
}

vc_tensors vc_under_levels(vc_ctx *c, const vc_op_request *request, vc_evaluation *body,
                           vc_tensor *const *in) {
  const vc_subject_call *call = request->call;
  if (call->level_count == 0)
    return body(c, request, in);
  vc_tensor **out = vc_tensor_slots(c, call->output_count);
  if (out)
    descend(c, in, out, &(descent){request, body, 0});
  return (vc_tensors){out, out ? call->output_count : 0};
}

vc_tensors vc_evaluate_directly(vc_ctx *c, const vc_op_request *request, vc_tensor *const *in) {
  return vc_under_levels(c, request, vc_call_lane, in);
}

static void run_directly(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *request) {
  set_outputs(request, vc_evaluate_directly(c, request, in), out);
}

vc_function vc_direct_function(const vc_op_request *request) {
  const vc_subject_call *call = request->call;
  return (vc_function){run_directly, call->sample->input_count, call->output_count,
                       (void *)request};
}

vc_tensor **vc_declare_inputs(vc_ctx *c, const vc_sample *sample) {
  vc_tensor **in = vc_tensor_slots(c, sample->input_count);
  for (int i = 0; in && i < sample->input_count; i++)
    in[i] = vc_declare(c, sample->inputs[i].dtype, vc_input_shape(&sample->inputs[i]));
  return in;
}

int vc_promised_alias(const vc_op_subject *op, const vc_sample *sample, int result) {
  const vc_entry *entry = op->entry;
  if (!entry || op->is_derivative || !vc_promises_aliasing(entry))
    return VC_ANY_ALIAS;
  int argument = vc_result_parameter(&entry->signature, result)->alias_of;
  for (int i = 0; i < sample->input_count; i++)
    if (sample->inputs[i].argument == argument)
      return entry->signature.arguments[argument].is_list ? VC_ANY_ALIAS : i;
  return VC_NO_ALIAS;
}

static void report_results(const vc_op_subject *op, const vc_subject_call *call,
                           vc_tensor *const *in, vc_tensors results, vc_outcome *outcome) {
  vc_ctx *c = op->host->c;
  vc_output *outputs = vc_scratch(c, results.count, sizeof *outputs);
  for (int i = 0; outputs && i < results.count; i++) {
    outputs[i] = op->host->notes ? op->host->notes[i] : (vc_output){0};
    outputs[i].array = *vc_array_of(c, results.items[i]);
    outputs[i].promised_alias = vc_promised_alias(op, call->sample, i);
    outputs[i].alias = VC_NO_ALIAS;
    for (int k = 0; k < call->sample->input_count; k++)
      if (vc_shares_storage(results.items[i], in[k]))
        outputs[i].alias = k;
    outcome->overran = outcome->overran || vc_storage_is_overrun(results.items[i]->storage);
  }
  outcome->outputs = outputs;
  outcome->output_count = results.count;
}

/* Two arrays that are the same become one tensor. */
static vc_tensor *borrow_input(vc_ctx *c, const vc_array *inputs, int index, vc_tensor **earlier) {
  const vc_array *array = &inputs[index];
  for (int i = 0; i < index; i++)
    if (inputs[i].data == array->data &&
        vc_ints_equal(vc_array_shape(&inputs[i]), vc_array_shape(array)) &&
        memcmp(inputs[i].strides, array->strides, (size_t)array->rank * sizeof(int64_t)) == 0)
      return earlier[i];
  return vc_borrow(c, array);
}

void vc_call_on_host(void *self, const vc_subject_call *call, vc_outcome *outcome) {
  vc_op_subject *op = self;
  vc_op_host *host = op->host;
  vc_ctx *c = host->c;
  drop_last_results(host);
  host->notes = NULL;
  c->buffers.overrun = false;
  c->lacking_rule = NULL;
  c->device = call->on_reference ? VC_REF : VC_CPU;
  vc_scope_begin(c);
  host->scope_is_open = true;
  if (call->no_fallback)
    vc_set_fallback(c, NULL, false);
  vc_entry *entry = op->entry;
  int64_t rule_uses = entry ? entry->rule_uses : 0;
  int64_t fallback_uses = c->registry->fallback_uses;
  size_t obtained_bytes = c->buffers.obtained_bytes;
  if (entry)
    entry->data_dependent = false;
  vc_tensor **in = vc_tensor_slots(c, call->sample->input_count);
  for (int i = 0; in && i < call->sample->input_count; i++)
    in[i] = borrow_input(c, call->inputs, i, in);
  vc_kernel_watch watch;
  vc_kernel_watch_begin(c, &watch, call);
  vc_tensors results = in ? op->evaluate(c, &(vc_op_request){op, call}, in) : (vc_tensors){0};
  vc_kernel_watch_end(c, &watch);
  if (!vc_failed(c))
    report_results(op, call, in, results, outcome);
  outcome->overran = outcome->overran || c->buffers.overrun;
  outcome->left_unwritten = watch.found_unwritten;
  outcome->used_rule = entry && entry->rule_uses > rule_uses;
  outcome->batches_all_alike = !outcome->used_rule || vc_stock_rule_name(entry->op.rule);
  outcome->fallback_uses = c->registry->fallback_uses - fallback_uses;
  outcome->made_bytes = (int64_t)(c->buffers.obtained_bytes - obtained_bytes);
  outcome->data_dependent = entry && entry->data_dependent;
  if (vc_failed(c)) {
    host->error = vc_take_error(c);
    outcome->error = host->error.kind;
    outcome->message = host->error.message;
    outcome->lacking_rule = c->lacking_rule;
  }
}
