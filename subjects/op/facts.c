#include "subjects/op/facts.h"

#include <vmapcheck/derivative.h>

#include "subjects/op/stock_list.h"
#include "tensor/context.h"
#include "verify/case/task.h"

const char *vc_why_no_derivative(const vc_op_subject *subject) {
  if (subject->writes_an_input)
    return VC_IN_PLACE;
  return subject->subject.dtypes & VC_FLOATS ? NULL : VC_NO_FLOAT_INPUT;
}

/* What the descriptor cannot say, and the samples show. */
typedef struct {
  bool has_run;
  bool is_data_dependent;
  bool maps_floats_to_floats;
} survey;

static void survey_sample(const vc_op_subject *op, const vc_sample *sample, survey *found) {
  vc_ctx *c = op->host->c;
  bool takes_floats = false;
  for (int i = 0; i < sample->input_count; i++)
    takes_floats |= vc_dtype_is_float(sample->inputs[i].dtype);
  vc_scope_begin(c);
  vc_tensor **in = vc_declare_inputs(c, sample);
  vc_begin_shapes_only(c);
  vc_tensors results = in ? vc_call_sample(c, op->entry, sample, in, 0) : (vc_tensors){0};
  vc_end_shapes_only(c);
  vc_error_kind error = vc_take_error(c).kind;
  found->has_run |= !error;
  found->is_data_dependent |= error == VC_ERROR_UNBATCHABLE;
  found->maps_floats_to_floats |= !error && takes_floats && vc_count_floats(results) > 0;
  vc_scope_end(c);
}

static survey survey_samples(const vc_op_subject *op) {
  survey found = {0};
  for (int index = 0; index < op->own_sample_count; index++)
    for (vc_dtype dtype = VC_BOOL; dtype <= VC_F64; dtype++) {
      vc_sample sample;
      vc_error error;
      if (op->subject.describe(op->subject.self, index, dtype, &sample, &error) && !sample.error)
        survey_sample(op, &sample, &found);
    }
  return found;
}

static const char *batching_of(const vc_entry *entry, survey found) {
  const vc_op *op = &entry->op;
  bool takes_tensors = false;
  for (int i = 0; i < entry->signature.argument_count; i++)
    takes_tensors |= entry->signature.arguments[i].type == VC_PARAMETER_TENSOR;
  if (!takes_tensors)
    return "takes no tensors";
  if (found.is_data_dependent)
    return "unbatchable";
  if (!op->rule)
    return op->decompose ? "decomposition" : "fallback";
  const char *stock = vc_stock_rule_name(op->rule);
  return stock ? stock : op->rule == vc_rule_fallback ? "fallback" : "own rule";
}

static const char *derivative_of(const vc_op_subject *subject, survey found) {
  const vc_op *op = &subject->entry->op;
  if (vc_why_no_derivative(subject) || (found.has_run && !found.maps_floats_to_floats))
    return "not differentiable";
  if (!op->jvp)
    return op->decompose ? "decomposition" : "none";
  if (op->jvp == vc_jvp_linear)
    return "vc_jvp_linear";
  if (op->jvp == vc_jvp_multilinear)
    return "vc_jvp_multilinear";
  return op->jvp == vc_jvp_zero ? "vc_jvp_zero" : "own rule";
}

vc_op_facts vc_facts_of(const vc_op_subject *op) {
  survey found = survey_samples(op);
  return (vc_op_facts){.name = op->subject.name,
                       .samples = op->entry->op.samples,
                       .schema = op->entry->op.schema,
                       .dtypes = op->subject.dtypes,
                       .batching = batching_of(op->entry, found),
                       .derivative = derivative_of(op, found)};
}
