#include "subjects/op/subject.h"

#include "base/error.h"
#include "tensor/context.h"

/* The choices for a text are what each of the op's samples gives it. False if memory is short. */
static bool gather_choices(const vc_op_subject *op, vc_sample *sample, vc_attribute *attribute) {
  vc_arena *memory = &op->host->sample_memory;
  const char **choices = vc_arena_zeroed(memory, (op->own_sample_count + 1) * sizeof *choices);
  attribute->choices = choices;
  for (int i = 0; choices && i < op->own_sample_count; i++) {
    vc_sample other;
    if (!vc_parse_sample(op->entry->op.samples[i], &op->entry->signature, sample->other_dtypes,
                         VC_F32, memory, &other, &(vc_error){0}))
      return false;
    vc_value value = vc_attribute_for(&other, attribute->argument)->value;
    if (value.kind == VC_VALUE_TEXT)
      *choices++ = value.text;
  }
  return choices;
}

static bool describe(void *self, int index, vc_dtype dtype, vc_sample *sample, vc_error *error) {
  vc_op_subject *op = self;
  const vc_signature *signature = &op->entry->signature;
  const vc_reform *reform =
      index < op->own_sample_count ? NULL : &op->reforms[index - op->own_sample_count];
  const char *text = op->entry->op.samples[reform ? reform->sample : index];
  vc_arena *memory = &op->host->sample_memory;
  vc_arena_rewind(memory, (vc_arena_mark){0});
  vc_dtypes known = op->entry->foreign ? VC_DTYPE_BIT(VC_DTYPE_COUNT) - 1 : VC_ALL_DTYPES;
  if (!vc_parse_sample(text, signature, known, dtype, memory, sample, error))
    return vc_error_set(error, error->kind, "sample %d of %s, \"%s\": %s", index, signature->name,
                        text, error->message);
  if (reform && !vc_apply_reform(*reform, signature, memory, sample, error))
    return false;
  for (int i = 0; i < sample->attribute_count; i++)
    if (signature->arguments[sample->attributes[i].argument].type == VC_PARAMETER_TEXT &&
        !gather_choices(op, sample, &sample->attributes[i]))
      return vc_error_out_of_memory(error);
  sample->is_exact = vc_rounds_nothing(op->entry);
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

/* Without the number of outputs the engine asks only for errors, so any form of them will do. */
static vc_tensors call_op(vc_ctx *c, const vc_op_request *request, vc_tensor *const *in) {
  const vc_subject_call *call = request->call;
  return vc_call_sample(c, request->subject->entry, call->sample, in,
                        call->level_count == 0 || call->output_count > 0 ? VC_CALL_CANONICAL : 0);
}

bool vc_rounds_nothing(const vc_entry *entry) {
  const vc_parameter *result = &entry->signature.results[0];
  bool is_view = result->alias_of >= 0 && !result->written;
  return is_view || (entry->op.flags & VC_OP_EXACT);
}

bool vc_op_subject_init(vc_op_subject *subject, vc_op_host *host, vc_entry *entry,
                        vc_error *error) {
  const vc_op *op = &entry->op;
  *subject = (vc_op_subject){.subject = {.name = entry->signature.name,
                                         .self = subject,
                                         .dtypes = op->dtypes ? op->dtypes : VC_FLOATS,
                                         .wider_floats = op->dtypes ? op->dtypes : VC_FLOATS,
                                         .obeys_rounding_mode = !entry->foreign,
                                         .describe = describe,
                                         .call = vc_call_on_host,
                                         .ran_short = &host->c->ran_short},
                             .host = host,
                             .entry = entry,
                             .lane = call_op,
                             .evaluate = vc_evaluate_directly,
                             .writes_an_input = vc_writes_an_argument(&entry->signature)};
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
      subject->own_sample_count + vc_missing_forms(&survey, &entry->signature, subject->reforms);
  return true;
}
