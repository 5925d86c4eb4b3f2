/* The path of every op: bind, infer, then a level or a kernel. */
#include "base/array.h"
#include "base/common.h"
#include "dispatch/level.h"
#include "tensor/context.h"

bool vc_require_result(vc_ctx *c, const vc_tensor *result, int index, const char *source) {
  if (result && result->state == VC_HANDLE_LIVE)
    return !vc_failed(c);
  vc_fail(c, VC_ERROR_BAD_RULE, "the %s %s result %d%s", source,
          result ? "returned" : "did not set", index, result ? " after its scope ended" : "");
  return false;
}

static void check_results(const vc_call *call, vc_tensor *const *out, const char *source) {
  for (int i = 0; i < call->result_count && vc_require_result(call->c, out[i], i, source); i++) {
    const vc_tensor *declared = call->results[i];
    if (call->data_dependent || out[i] == declared)
      continue;
    if (!vc_has_type(out[i], vc_dtype_of(declared), vc_shape(declared)))
      vc_fail(call->c, VC_ERROR_BAD_RULE, "the %s returned %s as result %d, but infer declared %s",
              source, vc_spell_type(&out[i]->array).text, i, vc_spell_type(&declared->array).text);
  }
}

/* For the op's own functions, which all run in the call's frame. */
static void run_callback(const vc_call *call, vc_kernel_fn *callback, vc_tensor **out) {
  vc_scope *frame = call->c->scope;
  callback(call->c, call, out);
  vc_frame_settle(call->c, frame, VC_ERROR_BAD_RULE);
}

void vc_run_decomposition(const vc_call *call, vc_tensor **out) {
  run_callback(call, call->entry->op.decompose, out);
  check_results(call, out, "decomposition");
  if (vc_failed(call->c))
    vc_blame(call, "the decomposition of");
}

static void infer_by_decomposition(vc_ctx *c, vc_call *call) {
  int count = call->entry->signature.result_count;
  vc_tensor **out = vc_tensor_slots(c, count);
  if (!out)
    return;
  vc_begin_shapes_only(c);
  run_callback(call, call->entry->op.decompose, out);
  vc_end_shapes_only(c);
  if (c->error.kind == VC_ERROR_UNBATCHABLE) {
    vc_take_error(c);
    vc_declare_data_dependent(call);
    return;
  }
  for (int i = 0; i < count && vc_require_result(c, out[i], i, "decomposition"); i++)
    vc_declare_result(call, vc_dtype_of(out[i]), vc_shape(out[i]));
}

static void infer(vc_ctx *c, vc_call *call) {
  const vc_signature *signature = &call->entry->signature;
  vc_scope *frame = c->scope;
  (call->entry->op.infer ? call->entry->op.infer : infer_by_decomposition)(c, call);
  vc_frame_settle(c, frame, VC_ERROR_BAD_RULE);
  if (call->data_dependent) {
    call->entry->data_dependent = true;
    if (c->shapes_only)
      vc_fail(c, VC_ERROR_UNBATCHABLE, "the shape of its result depends on the values");
    else if (signature->results[0].is_list)
      vc_fail(c, VC_ERROR_BAD_RULE, "a list of results cannot depend on the values");
    while (call->result_count < signature->result_count && !vc_failed(c))
      vc_declare_result(call, VC_F32, VC_NO_INTS);
  }
  if (!signature->results[0].is_list && call->result_count != signature->result_count)
    vc_fail(c, VC_ERROR_BAD_RULE, "infer declared %d results, but the schema has %d",
            call->result_count, signature->result_count);
}

static void begin_write(vc_ctx *c, const vc_tensor *tensor, const char *name) {
  if (vc_array_overlaps_itself(&tensor->array))
    vc_fail(c, VC_ERROR_ARGUMENT, "`%s` cannot be written to, since it overlaps itself", name);
  else if (tensor->storage && tensor->storage->copied_view_of)
    vc_fail(c, VC_ERROR_NO_RULE,
            "`%s` cannot be written to: it should be a view, but %s has no batching rule, and the "
            "fallback made a copy",
            name, tensor->storage->copied_view_of);
  else if (tensor->storage)
    tensor->storage->writes++;
}

static void prepare_for_kernel(vc_ctx *c, const vc_call *call, vc_tensor **out) {
  const vc_signature *signature = &call->entry->signature;
  for (int i = 0; i < signature->argument_count; i++) {
    vc_tensors tensors = vc_tensors_in(&call->args[i]);
    for (int k = 0; k < tensors.count; k++) {
      if (tensors.items[k] && !tensors.items[k]->storage)
        vc_fail(c, VC_ERROR_BAD_RULE,
                "`%s` has only a dtype and a shape, as a transpose's linear arguments do",
                signature->arguments[i].name);
      else if (tensors.items[k] && signature->arguments[i].written)
        begin_write(c, tensors.items[k], signature->arguments[i].name);
    }
  }
  for (int i = 0; i < call->result_count && !call->data_dependent; i++) {
    const vc_parameter *result = vc_result_parameter(signature, i);
    if (result->alias_of < 0) {
      out[i] = call->results[i];
      vc_allocate_result(c, out[i]);
    } else if (result->written && call->args[result->alias_of].kind == VC_VALUE_TENSOR) {
      out[i] = call->args[result->alias_of].tensor;
    }
  }
}

void vc_run_kernel(const vc_call *call, vc_tensor **out) {
  vc_ctx *c = call->c;
  const vc_op *op = &call->entry->op;
  prepare_for_kernel(c, call, out);
  if (!vc_failed(c))
    run_callback(call, c->device == VC_REF && op->reference ? op->reference : op->kernel, out);
  check_results(call, out, "kernel");
  if (vc_failed(c))
    vc_blame(call, "the kernel of");
  else if (c->kernel_probe)
    c->kernel_probe->observe(c->kernel_probe, call, out);
}

/* Gives the results, or NULL. */
static vc_tensor **evaluate(vc_ctx *c, vc_call *call, vc_level *level, bool decomposed) {
  infer(c, call);
  vc_tensor **out = vc_tensor_slots(c, call->result_count);
  if (vc_failed(c)) {
    vc_blame(call, "a call of");
    return NULL;
  }
  if (c->shapes_only)
    return call->results;
  if (decomposed || (!level && !call->entry->op.kernel))
    vc_run_decomposition(call, out);
  else if (level)
    level->transform->handle(level, call, out);
  else
    vc_run_kernel(call, out);
  return out;
}

/* On success the results are the current scope's latest handles, and their number is returned. */
static int dispatch(vc_ctx *c, vc_entry *entry, const vc_value *args, int count, bool decomposed) {
  if (!entry)
    vc_fail(c, VC_ERROR_ARGUMENT, "the op is not registered with this context; see vc_register");
  if (!entry || vc_failed(c))
    return 0;
  vc_tensor *few_results[4];
  vc_call call = {
      .c = c, .entry = entry, .results = few_results, .result_capacity = VC_LENGTH(few_results)};
  vc_value bound[VC_MAX_PARAMETERS];
  vc_level *level = vc_bind(c, &entry->signature, args, count, bound);
  if (vc_failed(c)) {
    vc_blame(&call, "a call of");
    return 0;
  }
  call.args = bound;
  vc_scope frame;
  vc_frame_begin(c, &frame);
  vc_tensor **out = vc_failed(c) ? NULL : evaluate(c, &call, level, decomposed);
  for (int i = 0; out && i < call.result_count && !vc_failed(c); i++)
    vc_keep(c, out[i]);
  vc_frame_end(c, &frame);
  return call.result_count;
}

vc_tensor *vc_apply(vc_ctx *c, const vc_op *op, const vc_value *args, int count) {
  int result_count = dispatch(c, vc_entry_of(c->registry, op), args, count, false);
  if (result_count == 0 || vc_failed(c))
    return vc_fail(c, VC_ERROR_ARGUMENT, "the op returned an empty list; see vc_apply_all");
  return vc_latest_handles(c, result_count)[0];
}

static vc_tensors gather_results(vc_ctx *c, const vc_entry *entry, int result_count) {
  vc_tensor **results = vc_failed(c) ? NULL : vc_take_scratch(c, result_count, sizeof(vc_tensor *));
  for (int i = 0; results && i < result_count; i++)
    results[i] = vc_latest_handles(c, result_count)[i];
  if (results)
    return (vc_tensors){results, result_count};
  bool is_list = entry && entry->signature.results[0].is_list;
  return (vc_tensors){c->poisons, !entry ? 1 : is_list ? 0 : entry->signature.result_count};
}

vc_tensors vc_apply_all(vc_ctx *c, const vc_op *op, const vc_value *args, int count) {
  vc_entry *entry = vc_entry_of(c->registry, op);
  return gather_results(c, entry, dispatch(c, entry, args, count, false));
}

vc_tensors vc_apply_entry(vc_ctx *c, vc_entry *entry, const vc_value *args) {
  return gather_results(c, entry, dispatch(c, entry, args, entry->signature.argument_count, false));
}

vc_tensors vc_apply_decomposed(vc_ctx *c, vc_entry *entry, const vc_value *args) {
  return gather_results(c, entry, dispatch(c, entry, args, entry->signature.argument_count, true));
}

vc_tensors vc_infer_results(vc_ctx *c, vc_entry *entry, const vc_value *args) {
  vc_begin_shapes_only(c);
  vc_tensors results = vc_apply_entry(c, entry, args);
  vc_end_shapes_only(c);
  return results;
}
