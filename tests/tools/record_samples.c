/* Runs every sample of every built-in op, and prints what went in and what came out: one line of
 * JSON for each op. tests/python/test_conformance.py makes the same calls in PyTorch. */
#include <math.h>
#include <stdio.h>

#include <jansson.h>

#include <vmapcheck/vmapcheck.h>

#include "base/array.h"
#include "base/common.h"
#include "base/text.h"
#include "subjects/op/sample.h"
#include "subjects/op/subject.h"
#include "tensor/context.h"
#include "verify/execute/domain.h"

/* Whole numbers bring ties, zeros and kinks. Gradients at values that are not finite are not
 * compared, since they depend on the order of the products in a formula. */
typedef enum { ORDINARY, WHOLE, NOT_FINITE, DRAW_COUNT } draw;
static const char *const draw_names[DRAW_COUNT] = {"ordinary", "whole", "not finite"};

typedef struct {
  vc_entry *entry;
  const vc_sample *sample;
  int output_count;
} sample_call;

/* Values go as their bytes in hexadecimal, which JSON's numbers could not all carry. */
static json_t *tensor_json(vc_ctx *c, vc_tensor *tensor) {
  if (!tensor)
    return json_null();
  const vc_array *array = vc_array_of(c, tensor);
  int64_t size = (int64_t)vc_dtype_size(array->dtype), bytes = vc_array_count(array) * size;
  char *digits = vc_scratch(c, 2 * bytes + 1, 1);
  for (int64_t i = 0; digits && i < bytes; i++)
    snprintf(digits + 2 * i, 3, "%02x", ((uint8_t *)vc_array_at(array, i / size))[i % size]);
  json_t *shape = json_array();
  for (int axis = 0; axis < array->rank; axis++)
    json_array_append_new(shape, json_integer(array->shape[axis]));
  return json_pack("{ss so ss%}", "dtype", vc_dtype_name(array->dtype), "shape", shape, "bytes",
                   digits, (size_t)(2 * bytes));
}

static json_t *tensors_json(vc_ctx *c, vc_tensor *const *tensors, int count) {
  json_t *list = json_array();
  for (int i = 0; i < count; i++)
    json_array_append_new(list, tensor_json(c, tensors[i]));
  return list;
}

static json_t *value_json(vc_ctx *c, const vc_parameter *parameter, vc_value value) {
  if (value.kind == VC_VALUE_TENSOR)
    return tensor_json(c, value.tensor);
  if (value.kind == VC_VALUE_TENSORS)
    return tensors_json(c, value.tensors.items, value.tensors.count);
  if (value.kind == VC_VALUE_INT && parameter->type == VC_PARAMETER_DTYPE)
    return json_pack("{ss}", "dtype", vc_dtype_name((vc_dtype)value.integer));
  char text[256];
  vc_writer writer = VC_WRITER(text);
  vc_put_value(&writer, value);
  return json_pack("{ss}", "literal", text);
}

static json_t *arguments_json(vc_ctx *c, const sample_call *call, vc_tensor *const *in) {
  const vc_signature *signature = &call->entry->signature;
  vc_value args[VC_MAX_PARAMETERS];
  vc_tensor *items[VC_MAX_LIST_ITEMS];
  vc_sample_args(call->sample, signature, in, items, args);
  json_t *arguments = json_object();
  for (int i = 0; i < signature->argument_count; i++)
    json_object_set_new(arguments, signature->arguments[i].name,
                        value_json(c, &signature->arguments[i], args[i]));
  return arguments;
}

static bool takes_any_float(const vc_input *input) {
  return vc_dtype_is_float(input->dtype) && !(input->domain.words & VC_DOMAINS_STRUCTURED);
}

static vc_tensor *draw_tensor(vc_ctx *c, const vc_input *input, draw kind, vc_random *random) {
  static const double specials[] = {NAN, INFINITY, -INFINITY};
  vc_tensor *tensor = vc_empty(c, input->dtype, vc_input_shape(input));
  double *values = vc_scratch(c, vc_count(tensor), sizeof *values);
  if (!values)
    return tensor;
  vc_draw_lane(input, kind == WHOLE, random, values);
  for (int64_t i = 0; i < vc_count(tensor); i++) {
    bool is_special = kind == NOT_FINITE && takes_any_float(input) && !vc_random_below(random, 4);
    vc_write(vc_array_of(c, tensor), i,
             is_special ? specials[vc_random_below(random, VC_LENGTH(specials))] : values[i]);
  }
  return tensor;
}

/* NULL for an output that is no float. */
static vc_tensor *draw_cotangent(vc_ctx *c, const vc_tensor *output, vc_random *random) {
  vc_input input = {.dtype = vc_dtype_of(output), .rank = vc_rank(output)};
  for (int axis = 0; axis < input.rank; axis++)
    input.shape[axis] = vc_extent(output, axis);
  return vc_dtype_is_float(input.dtype) ? draw_tensor(c, &input, ORDINARY, random) : NULL;
}

static void call_op(vc_ctx *c, vc_tensor *const *in, vc_tensor **out, void *user) {
  const sample_call *call = user;
  vc_tensors results = vc_call_sample(c, call->entry, call->sample, in, 0);
  for (int i = 0; i < results.count && i < call->output_count; i++)
    out[i] = results.items[i];
}

/* There is a gradient for each floating input, if some output is a float too. */
static void record_gradients(vc_ctx *c, sample_call *call, vc_tensor *const *in, vc_tensors outputs,
                             vc_random *random, json_t *record) {
  int64_t floats[VC_MAX_INPUTS];
  vc_ints wrt = {floats, 0};
  for (int i = 0; i < call->sample->input_count; i++)
    if (vc_dtype_is_float(vc_dtype_of(in[i])))
      floats[wrt.count++] = i;
  vc_tensor *gradients[VC_MAX_INPUTS], **cotangents = vc_tensor_slots(c, outputs.count);
  bool gives_floats = false;
  for (int i = 0; cotangents && i < outputs.count; i++) {
    cotangents[i] = draw_cotangent(c, outputs.items[i], random);
    gives_floats |= cotangents[i] != NULL;
  }
  if (!gives_floats || wrt.count == 0)
    return;
  call->output_count = outputs.count;
  vc_function function = {call_op, call->sample->input_count, outputs.count, call};
  vc_pullback *pullback = vc_vjp(c, function, in, wrt, NULL);
  vc_pull_back(c, pullback, cotangents, gradients);
  vc_pullback_free(pullback);
  if (vc_failed(c)) {
    json_object_set_new(record, "gradient_error", json_string(vc_take_error(c).message));
    return;
  }
  json_object_set_new(record, "cotangents", tensors_json(c, cotangents, outputs.count));
  json_object_set_new(record, "gradients", tensors_json(c, gradients, wrt.count));
}

static json_t *defaulted_json(const vc_sample *sample) {
  json_t *names = json_array();
  for (int i = 0; i < sample->attribute_count; i++)
    if (vc_is_at_default(&sample->attributes[i]))
      json_array_append_new(names, json_string(sample->attributes[i].name));
  return names;
}

static json_t *record_call(vc_ctx *c, sample_call call, draw kind, vc_random random) {
  vc_tensor *in[VC_MAX_INPUTS];
  for (int i = 0; i < call.sample->input_count; i++)
    in[i] = draw_tensor(c, &call.sample->inputs[i], kind, &random);
  json_t *record =
      json_pack("{ss so so}", "draw", draw_names[kind], "arguments", arguments_json(c, &call, in),
                "defaulted", defaulted_json(call.sample));
  vc_tensors outputs = vc_call_sample(c, call.entry, call.sample, in, 0);
  if (vc_failed(c)) {
    json_object_set_new(record, "error", json_string(vc_take_error(c).message));
    return record;
  }
  json_object_set_new(record, "outputs", tensors_json(c, outputs.items, outputs.count));
  if (kind != NOT_FINITE)
    record_gradients(c, &call, in, outputs, &random, record);
  return record;
}

static bool is_worth_drawing(const vc_sample *sample, draw kind) {
  for (int i = 0; !sample->error && i < sample->input_count; i++)
    if (takes_any_float(&sample->inputs[i]))
      return true;
  return kind == ORDINARY;
}

static void record_sample(const vc_op_subject *op, int index, vc_dtype dtype, json_t *calls) {
  vc_ctx *c = op->host->c;
  vc_sample sample;
  vc_error error = {VC_OK, ""};
  if (!op->subject.describe(op->subject.self, index, dtype, &sample, &error))
    return;
  const char *text = index < op->own_sample_count ? op->entry->op.samples[index] : "derived";
  for (draw kind = 0; kind < DRAW_COUNT && is_worth_drawing(&sample, kind); kind++) {
    vc_scope_begin(c);
    json_t *record = record_call(c, (sample_call){op->entry, &sample, 0}, kind,
                                 vc_random_stream(1, (uint32_t)index, dtype, kind));
    json_object_set_new(record, "sample", json_sprintf("%s in %s", text, vc_dtype_name(dtype)));
    json_array_append_new(calls, record);
    vc_scope_end(c);
  }
}

static json_t *parameters_json(const vc_signature *signature) {
  json_t *is_tensor = json_object();
  for (int i = 0; i < signature->argument_count; i++)
    json_object_set_new(is_tensor, signature->arguments[i].name,
                        json_boolean(signature->arguments[i].type == VC_PARAMETER_TENSOR));
  return is_tensor;
}

static bool record_op(vc_op_host *host, vc_entry *entry) {
  vc_op_subject op;
  vc_error error;
  if (!vc_op_subject_init(&op, host, entry, &error)) {
    fprintf(stderr, "%s\n", error.message);
    return false;
  }
  /* In the dtypes that the op is not verified in, too, it must take just what PyTorch takes. */
  op.subject.dtypes = VC_ALL_DTYPES;
  json_t *calls = json_array();
  for (int index = 0; index < op.subject.sample_count; index++)
    for (vc_dtype dtype = VC_BOOL; dtype <= VC_F64; dtype++)
      record_sample(&op, index, dtype, calls);
  json_t *line = json_pack("{ss so so}", "name", entry->signature.name, "is_tensor",
                           parameters_json(&entry->signature), "calls", calls);
  bool printed = json_dumpf(line, stdout, JSON_COMPACT) == 0 && putchar('\n') != EOF;
  json_decref(line);
  return printed;
}

int main(void) {
  vc_ctx *c = vc_ctx_create();
  if (!c)
    return 1;
  vc_op_host host;
  vc_op_host_open(&host, c);
  vc_set_threads(c, 1);
  bool recorded = true;
  for (int i = 0; recorded && i < c->registry->count; i++)
    recorded = record_op(&host, c->registry->entries[i]);
  vc_op_host_close(&host);
  vc_ctx_destroy(c);
  return !recorded;
}
