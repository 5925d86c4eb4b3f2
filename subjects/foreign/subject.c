#include "subjects/foreign/subject.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/text.h"
#include "tensor/context.h"
#include "verify/case/task.h"

struct vc_foreign_call {
  const vc_op_subject *op;
  const vc_subject_call *asked;
  vc_outcome *outcome;
  vc_output *outputs;
  int output_room;
};

void vc_foreign_fail(vc_foreign_call *call, vc_error_kind kind, const char *format, ...) {
  if (call->outcome->error)
    return;
  vc_writer writer = VC_WRITER(call->op->host->error.message);
  va_list values;
  va_start(values, format);
  vc_put_list(&writer, format, values);
  va_end(values);
  bool is_known = kind > VC_OK && kind <= VC_ERROR_NO_DERIVATIVE;
  call->outcome->error = is_known ? kind : VC_ERROR_BAD_RULE;
  call->outcome->message = call->op->host->error.message;
}

static bool exists(vc_foreign_call *call, const char *what, int index, int count) {
  if (index < 0 || index >= count)
    vc_foreign_fail(call, VC_ERROR_BAD_RULE, "its run function asks for %s %d, of %d", what, index,
                    count);
  return index >= 0 && index < count;
}

static void *take(vc_foreign_call *call, int64_t count, size_t item_size) {
  void *memory = vc_arena_alloc(&call->op->host->foreign_memory, (size_t)count * item_size);
  if (!memory) {
    call->op->host->c->ran_short = true;
    vc_foreign_fail(call, VC_ERROR_RESOURCE, "out of memory");
  }
  return memory;
}

const void *vc_foreign_data(const vc_foreign_call *call) { return call->op->entry->foreign->data; }

int vc_foreign_input_count(const vc_foreign_call *call) { return call->asked->sample->input_count; }

const vc_array *vc_foreign_input(vc_foreign_call *call, int input) {
  static const vc_array empty = {.dtype = VC_F32, .rank = 1};
  return exists(call, "input", input, vc_foreign_input_count(call)) ? &call->asked->inputs[input]
                                                                    : &empty;
}

vc_value vc_foreign_arg(vc_foreign_call *call, int index) {
  const vc_signature *signature = &call->op->entry->signature;
  const vc_sample *sample = call->asked->sample;
  if (!exists(call, "argument", index, signature->argument_count))
    return vc_none();
  const vc_attribute *attribute = vc_attribute_for(sample, index);
  if (attribute)
    return attribute->value;
  int input = 0;
  while (input < sample->input_count && sample->inputs[input].argument != index)
    input++;
  if (!signature->arguments[index].is_list)
    return vc_int(input);
  const vc_sample_form *form = sample->user;
  int count = form->tensor_counts[index];
  int64_t *inputs = take(call, count, sizeof *inputs);
  for (int item = 0; inputs && item < count; item++)
    inputs[item] = form->holes[index] >> item & 1 ? -1 : input++;
  return vc_int_list((vc_ints){inputs, inputs ? count : 0});
}

int vc_foreign_level_count(const vc_foreign_call *call) { return call->asked->level_count; }

static const vc_batching *level_at(vc_foreign_call *call, int level) {
  return exists(call, "level", level, call->asked->level_count) ? &call->asked->levels[level]
                                                                : NULL;
}

int64_t vc_foreign_batch_size(vc_foreign_call *call, int level) {
  const vc_batching *batching = level_at(call, level);
  return batching ? batching->size : 0;
}

int vc_foreign_in_dim(vc_foreign_call *call, int level, int input) {
  const vc_batching *batching = level_at(call, level);
  return batching && exists(call, "input", input, vc_foreign_input_count(call))
             ? batching->in_dims[input]
             : VC_UNBATCHED;
}

/* Where the loop has given no such result, any position will do. */
int vc_foreign_out_dim(vc_foreign_call *call, int level, int result) {
  const vc_batching *batching = level_at(call, level);
  return batching && result >= 0 && result < call->asked->output_count ? batching->out_dims[result]
                                                                       : 0;
}

int64_t vc_foreign_chunk_size(vc_foreign_call *call, int level) {
  const vc_batching *batching = level_at(call, level);
  return batching ? batching->chunk_size : 0;
}

bool vc_foreign_fall_back(vc_foreign_call *call) {
  if (call->asked->no_fallback)
    vc_foreign_fail(call, VC_ERROR_NO_RULE, "%s has no batching rule, and the fallback is off",
                    call->op->subject.name);
  else
    call->outcome->fallback_uses++;
  return !call->asked->no_fallback;
}

static const char *problem_with(const vc_array *result) {
  if (!result)
    return "is NULL";
  if ((unsigned)result->dtype >= VC_DTYPE_COUNT)
    return "has no known dtype";
  const char *problem = vc_shape_problem(vc_array_shape(result));
  if (problem)
    return problem;
  return !result->data && vc_array_count(result) > 0 ? "has no data" : NULL;
}

static vc_output *next_output(vc_foreign_call *call) {
  int count = call->outcome->output_count;
  if (count == call->output_room) {
    call->output_room = 2 * count + 2;
    vc_output *outputs = take(call, call->output_room, sizeof *outputs);
    if (!outputs)
      return NULL;
    for (int i = 0; i < count; i++)
      outputs[i] = call->outputs[i];
    call->outcome->outputs = call->outputs = outputs;
  }
  return &call->outputs[call->outcome->output_count++];
}

static int input_under(const vc_subject_call *asked, const vc_array *result) {
  for (int i = 0; i < asked->sample->input_count; i++)
    if (vc_spans_overlap(vc_array_span(result), vc_array_span(&asked->inputs[i])))
      return i;
  return VC_NO_ALIAS;
}

void vc_foreign_return(vc_foreign_call *call, const vc_array *result) {
  const vc_signature *signature = &call->op->entry->signature;
  int index = call->outcome->output_count;
  const char *problem = !signature->results[0].is_list && index == signature->result_count
                            ? "is not in the schema"
                            : problem_with(result);
  if (problem)
    vc_foreign_fail(call, VC_ERROR_BAD_RULE, "result %d %s", index, problem);
  vc_output *output = problem || call->outcome->error ? NULL : next_output(call);
  void *copy = output ? take(call, vc_array_count(result), vc_dtype_size(result->dtype)) : NULL;
  if (!copy)
    return;
  *output = (vc_output){.alias = input_under(call->asked, result),
                        .promised_alias = vc_promised_alias(call->op, call->asked->sample, index)};
  vc_array_init(&output->array, copy, result->dtype, vc_array_shape(result));
  vc_array_copy(&output->array, result);
}

static void call_foreign(void *self, const vc_subject_call *asked, vc_outcome *outcome) {
  const vc_op_subject *op = self;
  const vc_signature *signature = &op->entry->signature;
  vc_arena_rewind(&op->host->foreign_memory, (vc_arena_mark){0});
  vc_foreign_call call = {.op = op, .asked = asked, .outcome = outcome};
  op->entry->foreign->run(&call);
  if (!signature->results[0].is_list && outcome->output_count < signature->result_count)
    vc_foreign_fail(&call, VC_ERROR_BAD_RULE,
                    "its run function neither returns result %d nor fails", outcome->output_count);
  outcome->used_rule = asked->level_count > 0 && outcome->fallback_uses == 0;
}

static bool leave_out(vc_subject *subject, vc_substring name, vc_error *error) {
  const char *known[VC_DIMENSION_COUNT];
  for (vc_dimension dimension = 0; dimension < VC_DIMENSION_COUNT; dimension++) {
    known[dimension] = vc_dimension_name(dimension);
    if (vc_substring_is(name, known[dimension])) {
      subject->dimensions_left_out |= VC_DIMENSION_BIT(dimension);
      return true;
    }
  }
  return vc_error_set(error, VC_ERROR_ARGUMENT, "%s cannot skip '%.*s'; the plan's axes are %s",
                      subject->name, name.length, name.start,
                      vc_spell_list(known, VC_DIMENSION_COUNT).text);
}

bool vc_foreign_subject_init(vc_op_subject *subject, vc_op_host *host, vc_entry *entry,
                             vc_error *error) {
  static const char separators[] = ", ";
  const vc_foreign_op *op = entry->foreign;
  if (!vc_op_subject_init(subject, host, entry, error))
    return false;
  subject->subject.call = call_foreign;
  subject->subject.no_negative_strides = op->flags & VC_FOREIGN_NO_NEGATIVE_STRIDES;
  subject->subject.fixed_shapes = op->flags & VC_FOREIGN_FIXED_SHAPES;
  if (!(op->flags & VC_FOREIGN_UNBATCHED_RESULTS))
    subject->subject.dimensions_left_out |= VC_DIMENSION_BIT(VC_DIMENSION_UNREACHED);
  for (const char *name = op->skip ? op->skip : ""; *(name += strspn(name, separators));
       name += strcspn(name, separators))
    if (!leave_out(&subject->subject, (vc_substring){name, (int)strcspn(name, separators)}, error))
      return false;
  /* An idle level is always nested with another. */
  if (subject->subject.dimensions_left_out & VC_DIMENSION_BIT(VC_DIMENSION_NESTING))
    subject->subject.dimensions_left_out |= VC_DIMENSION_BIT(VC_DIMENSION_IDLE_LEVEL);
  return true;
}
