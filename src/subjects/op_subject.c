#include "subjects/op_subject.h"

#include <vmapcheck/vmap.h>

#include "base/array.h"
#include "base/error.h"
#include "subjects/sample_call.h"
#include "tensor/context.h"

void vc_op_host_open(vc_op_host *host, vc_ctx *c) {
  *host = (vc_op_host){.c = c};
  c->probe = &host->probe;
  c->buffers.guarded = true;
  if (c->threads < 2)
    c->threads = 2;
}

static void drop_last_run(vc_op_host *host) {
  if (host->scope_is_open)
    vc_scope_end(host->c);
  host->scope_is_open = false;
}

void vc_op_host_close(vc_op_host *host) {
  drop_last_run(host);
  host->c->probe = NULL;
  vc_arena_free(&host->sample_memory);
}

static bool describe(void *self, int index, vc_dtype dtype, vc_sample *sample, vc_error *error) {
  vc_op_subject *op = self;
  const vc_signature *signature = &op->entry->signature;
  const vc_reform *reform =
      index < op->own_sample_count ? NULL : &op->reforms[index - op->own_sample_count];
  const char *text = op->entry->op.samples[reform ? reform->sample : index];
  vc_arena *memory = &op->host->sample_memory;
  vc_arena_rewind(memory, (vc_arena_mark){0});
  if (!vc_parse_sample(text, signature, dtype, memory, sample, error))
    return vc_error_set(error, error->kind, "sample %d of %s, \"%s\": %s", index, signature->name,
                        text, error->message);
  if (reform && !vc_apply_reform(*reform, signature, memory, sample))
    return vc_error_out_of_memory(error);
  vc_dtypes dtypes = op->subject.dtypes & ((const vc_sample_form *)sample->user)->dtypes;
  if (!dtypes)
    return vc_error_set(error, VC_ERROR_ARGUMENT,
                        "sample %d of %s, \"%s\": the op's `dtypes` has none of those named", index,
                        signature->name, text);
  for (int i = 0; i < sample->input_count; i++)
    if (!sample->inputs[i].fixed_dtype)
      return vc_dtype_in(dtype, dtypes);
  /* It would be the same in every dtype, so it is tried in one. */
  return dtype == (vc_dtype_in(VC_F32, dtypes) ? VC_F32 : (vc_dtype)__builtin_ctz(dtypes));
}

typedef struct {
  const vc_op_subject *op;
  const vc_run *run;
  int level;
} invocation;

static vc_tensors call_op(vc_ctx *c, const invocation *state, vc_tensor *const *in) {
  bool are_compared = state->run->level_count == 0 || state->run->output_count > 0;
  return vc_call_sample(c, state->op->entry, state->run->sample, in, are_compared);
}

static bool is_idle(const vc_batching *level, int input_count) {
  for (int i = 0; i < input_count; i++)
    if (level->in_dims[i] != VC_UNBATCHED)
      return false;
  return true;
}

static void descend(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  invocation *state = user;
  const vc_run *run = state->run;
  if (state->level == run->level_count) {
    vc_tensors results = call_op(c, state, in);
    for (int i = 0; i < run->output_count && i < results.count; i++)
      out[i] = results.items[i];
    return;
  }
  const vc_batching *level = &run->levels[state->level];
  int count = run->sample->input_count;
  vc_tensor *tensors[VC_MAX_INPUTS + 1];
  int in_dims[VC_MAX_INPUTS + 1];
  for (int i = 0; i < count; i++) {
    tensors[i] = in[i];
    in_dims[i] = level->in_dims[i];
  }
  if (is_idle(level, count)) {
    tensors[count] = vc_empty(c, VC_I8, VC_INTS(level->size));
    in_dims[count++] = 0;
  }
  state->level++;
  vc_vmap(c, (vc_function){descend, count, run->output_count, state},
          (vc_vmap_options){in_dims, level->out_dims, level->chunk_size}, tensors, out);
  state->level--;
}

static int promised_alias(const vc_op_subject *op, const vc_sample *sample, int result) {
  const vc_entry *entry = op->entry;
  int argument = vc_result_parameter(&entry->signature, result)->alias_of;
  if ((entry->op.flags & VC_OP_MAY_COPY) || entry->op.canonical)
    return VC_ANY_ALIAS;
  for (int i = 0; i < sample->input_count; i++)
    if (sample->inputs[i].argument == argument)
      return entry->signature.arguments[argument].is_list ? VC_ANY_ALIAS : i;
  return VC_NO_ALIAS;
}

static void report_results(const vc_op_subject *op, const vc_run *run, vc_tensor *const *in,
                           vc_tensors results, vc_outcome *outcome) {
  vc_ctx *c = op->host->c;
  vc_output *outputs = vc_scratch(c, results.count, sizeof *outputs);
  for (int i = 0; outputs && i < results.count; i++) {
    outputs[i].array = *vc_array_of(c, results.items[i]);
    outputs[i].promised_alias = promised_alias(op, run->sample, i);
    outputs[i].alias = VC_NO_ALIAS;
    for (int k = 0; k < run->sample->input_count; k++)
      if (vc_shares_storage(results.items[i], in[k]))
        outputs[i].alias = k;
    outcome->overran = outcome->overran || vc_storage_is_overrun(results.items[i]->storage);
  }
  outcome->outputs = outputs;
  outcome->output_count = results.count;
}

static vc_tensors call_under_levels(vc_ctx *c, invocation *state, vc_tensor *const *in) {
  if (state->run->level_count == 0)
    return call_op(c, state, in);
  vc_tensor **out = vc_scratch(c, state->run->output_count, sizeof(vc_tensor *));
  if (out)
    descend(c, in, out, state);
  return (vc_tensors){out, out ? state->run->output_count : 0};
}

static void run_op(void *self, const vc_run *run, vc_outcome *outcome) {
  vc_op_subject *op = self;
  vc_op_host *host = op->host;
  vc_ctx *c = host->c;
  drop_last_run(host);
  c->buffers.overrun = false;
  c->device = run->on_reference ? VC_REF : VC_CPU;
  vc_scope_begin(c);
  host->scope_is_open = true;
  if (run->no_fallback)
    vc_set_fallback(c, NULL, false);
  int64_t rule_uses = op->entry->rule_uses;
  int64_t fallback_uses = c->registry->fallback_uses;
  op->entry->data_dependent = false;
  vc_tensor **in = op->host->inputs;
  for (int i = 0; i < run->sample->input_count; i++)
    in[i] = vc_borrow(c, &run->inputs[i]);
  invocation state = {.op = op, .run = run};
  vc_tensors results = call_under_levels(c, &state, in);
  if (!vc_failed(c))
    report_results(op, run, in, results, outcome);
  outcome->overran = outcome->overran || c->buffers.overrun;
  outcome->used_rule = op->entry->rule_uses > rule_uses;
  outcome->fallback_uses = c->registry->fallback_uses - fallback_uses;
  outcome->data_dependent = op->entry->data_dependent;
  if (vc_failed(c)) {
    host->error = vc_take_error(c);
    outcome->error = host->error.kind;
    outcome->message = host->error.message;
  }
}

bool vc_op_subject_init(vc_op_subject *subject, vc_op_host *host, vc_entry *entry,
                        vc_error *error) {
  const vc_op *op = &entry->op;
  const vc_parameter *result = &entry->signature.results[0];
  bool is_view = result->alias_of >= 0 && !result->written;
  *subject = (vc_op_subject){
      .subject = {.name = entry->signature.name,
                  .self = subject,
                  .dtypes = op->dtypes ? op->dtypes : VC_FLOATS,
                  .exact = is_view || (op->flags & VC_OP_EXACT),
                  .takes_wider_floats = !op->dtypes || vc_dtype_in(VC_F64, op->dtypes),
                  .describe = describe,
                  .run = run_op},
      .host = host,
      .entry = entry};
  error->kind = VC_OK;
  vc_form_survey survey = {0};
  while (op->samples && op->samples[subject->own_sample_count]) {
    int index = subject->own_sample_count++;
    vc_sample sample;
    if (!describe(subject, index, VC_F32, &sample, error) && error->kind)
      return false;
    vc_survey_sample(&survey, &entry->signature, index, &sample);
  }
  subject->subject.sample_count =
      subject->own_sample_count + vc_missing_forms(&survey, subject->reforms);
  return true;
}
