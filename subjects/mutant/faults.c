#include "subjects/mutant/faults.h"

#include "base/common.h"
#include "subjects/op/host.h"
#include "tensor/context.h"

static const vc_parameter *argument_of(const vc_entry *entry, int index) {
  return &entry->signature.arguments[index];
}

static bool is_tensor(const vc_entry *entry, int index) {
  return argument_of(entry, index)->type == VC_PARAMETER_TENSOR;
}

static bool is_read_only(const vc_entry *entry, int index) {
  return is_tensor(entry, index) && !argument_of(entry, index)->written;
}

static bool is_axis(const vc_entry *entry, int index) {
  return argument_of(entry, index)->type == VC_PARAMETER_AXIS;
}

static bool is_optional_tensor(const vc_entry *entry, int index) {
  return is_tensor(entry, index) && argument_of(entry, index)->optional;
}

static bool has_default(const vc_entry *entry, int index) {
  const vc_parameter *argument = argument_of(entry, index);
  return !is_tensor(entry, index) && (argument->has_default || argument->optional);
}

/* A rule runs only if some tensor is batched, and one that is written always is. */
static bool can_be_unbatched(const vc_entry *entry, int index) {
  int tensors = argument_of(entry, index)->is_list;
  for (int i = 0; i < entry->signature.argument_count; i++)
    tensors += is_tensor(entry, i);
  return is_read_only(entry, index) && tensors > 1;
}

int vc_paired_argument(const vc_signature *signature, int index) {
  const vc_parameter *first = &signature->arguments[index];
  for (int i = index + 1; i < signature->argument_count && !first->written; i++) {
    const vc_parameter *second = &signature->arguments[i];
    if (second->type == first->type && second->is_list == first->is_list &&
        second->optional == first->optional && !second->written)
      return i;
  }
  return -1;
}

static bool has_pair(const vc_entry *entry, int index) {
  return vc_paired_argument(&entry->signature, index) >= 0;
}

static bool is_alias(const vc_entry *entry, int result) {
  return entry->signature.results[result].alias_of >= 0 && vc_promises_aliasing(entry);
}

/* In an alias, a fault that copies would be caught for the copy, whatever its values. */
static bool may_be_copy(const vc_entry *entry, int result) { return !is_alias(entry, result); }

void vc_reset_argument(const vc_call *call, vc_value *args, int index) {
  const vc_parameter *argument = argument_of(call->entry, index);
  args[index] = argument->has_default ? argument->default_value : vc_none();
}

/* A swap that the op rejects is not made: it would be caught whatever the sample. */
static void swap(const vc_call *call, vc_value *args, int index) {
  vc_ctx *c = call->c;
  int other = vc_paired_argument(&call->entry->signature, index);
  args[index] = call->logical_args[other];
  args[other] = call->logical_args[index];
  vc_infer_results(c, call->entry, args);
  if (c->error.kind == VC_ERROR_ARGUMENT) {
    vc_take_error(c);
    args[index] = call->logical_args[index];
    args[other] = call->logical_args[other];
  }
}

static vc_tensors lanes_of(const vc_call *call) {
  return vc_operands_of(call->c, &call->entry->signature, call->logical_args);
}

/* Moves the axes that are counted from one end to the next, and the last to the first. */
static void shift_axes(const vc_call *call, vc_value *axes, bool from_end) {
  vc_tensors lanes = lanes_of(call);
  int64_t rank = 0;
  for (int i = 0; i < lanes.count; i++)
    rank = vc_larger(rank, vc_rank(lanes.items[i]));
  bool is_list = axes->kind == VC_VALUE_INTS;
  vc_ints given = is_list ? axes->ints : (vc_ints){&axes->integer, 1};
  int64_t *shifted = vc_scratch(call->c, given.count, sizeof *shifted);
  if (!shifted || rank == 0 || axes->kind == VC_VALUE_NONE)
    return;
  for (int i = 0; i < given.count; i++) {
    int64_t axis = given.items[i];
    shifted[i] = (axis < 0) == from_end ? (axis % rank + rank + 1) % rank : axis;
  }
  *axes = is_list ? vc_int_list((vc_ints){shifted, given.count}) : vc_int(shifted[0]);
}

static void shift_axis(const vc_call *call, vc_value *args, int index) {
  shift_axes(call, &args[index], false);
}

static void shift_negative_axis(const vc_call *call, vc_value *args, int index) {
  shift_axes(call, &args[index], true);
}

static void overwrite(const vc_call *call, int index) {
  vc_tensors tensors = vc_tensors_in(&call->args[index]);
  for (int k = 0; k < tensors.count; k++) {
    const vc_array *array = tensors.items[k] ? &vc_innermost(tensors.items[k])->array : NULL;
    if (array && vc_array_count(array) > 0)
      vc_store_int(array->data, array->dtype, vc_load_real(array->data, array->dtype) == 0);
  }
}

static void refuse_if(const vc_call *call, bool condition) {
  if (condition)
    vc_fail(call->c, VC_ERROR_BAD_RULE, "the mutant refuses this call");
}

static void refuse_unbatched(const vc_call *call, int index) {
  vc_tensors tensors = vc_tensors_in(&call->logical_args[index]);
  for (int k = 0; k < tensors.count; k++)
    refuse_if(call, tensors.items[k] && tensors.items[k]->level != call->level->serial);
}

static void refuse_rank_0(const vc_call *call, int index) {
  vc_tensors lanes = lanes_of(call);
  for (int i = 0; i < lanes.count; i++)
    refuse_if(call, vc_rank(lanes.items[i]) == 0);
}

static void refuse_empty(const vc_call *call, int index) {
  vc_tensors lanes = lanes_of(call);
  for (int i = 0; i < lanes.count; i++)
    refuse_if(call, vc_count(lanes.items[i]) == 0);
}

static const char has_axes[] = "one in which that result has an axis";
static const char varies[] = "one in which that result differs from lane to lane";
static const char matters[] =
    "one whose result depends on that argument, with two elements or more";
static const char is_valid[] = "a small, valid one";
static const char moves[] = "one of rank 2 or more, which names some of its axes but not all";

const vc_fault vc_faults[] = {
    {"position_later", "the batch axis is reported one place too late", has_axes, VC_AT_RESULT,
     .spoil_result = vc_spoil_position_later},
    {"position_earlier", "the batch axis is reported one place too early", has_axes, VC_AT_RESULT,
     .spoil_result = vc_spoil_position_earlier},
    {"unbatched", "the first lane is returned as an unbatched result", varies, VC_AT_RESULT,
     .spoil_result = vc_spoil_unbatched},
    {"lanes_rotated", "each lane gets the next one's result", varies, VC_AT_RESULT,
     .suits = may_be_copy, .spoil_result = vc_spoil_lanes_rotated},
    {"lane_repeated", "the last lane gets the first one's result", varies, VC_AT_RESULT,
     .suits = may_be_copy, .spoil_result = vc_spoil_lane_repeated},
    {"dtype_changed", "the result has another dtype", is_valid, VC_AT_RESULT, .suits = may_be_copy,
     .spoil_result = vc_spoil_dtype},
    {"copied", "a copy is returned in place of a view", "one whose result is not empty",
     VC_AT_RESULT, .suits = is_alias, .spoil_result = vc_spoil_copied},

    {"position_ignored", "the argument is read as if its batch axis came first", matters,
     VC_AT_ARGUMENT, .suits = is_tensor, .spoil_argument = vc_spoil_position_ignored},
    {"first_lane", "every lane reads the argument's first lane", matters, VC_AT_ARGUMENT,
     .suits = is_read_only, .spoil_argument = vc_spoil_first_lane},
    {"strides_ignored", "the argument is read as if it were row-major", matters, VC_AT_ARGUMENT,
     VC_DIMENSION_LAYOUTS, is_tensor, .spoil_argument = vc_spoil_strides,
     .shown_by = VC_DIMENSION_LAYOUTS},
    {"overwritten", "an element of the argument is overwritten",
     "one in which that argument is given, and not empty", VC_AT_ARGUMENT, .suits = is_read_only,
     .afterwards = overwrite},
    {"refuses_unbatched", "the rule fails where the argument is unbatched",
     "one that gives that argument and another tensor", VC_AT_ARGUMENT, .suits = can_be_unbatched,
     .afterwards = refuse_unbatched},
    {"dropped", "the optional tensor is left out", "one that gives that tensor", VC_AT_ARGUMENT,
     .suits = is_optional_tensor, .edit = vc_reset_argument},
    {"reset", "the attribute is reset to its default",
     "one in which that attribute is far enough from its default to change the result",
     VC_AT_ARGUMENT, .suits = has_default, .edit = vc_reset_argument},
    {"axis_shifted", "an axis counted from the start is off by one", moves, VC_AT_ARGUMENT,
     VC_DIMENSION_ATTRIBUTES, is_axis, .edit = shift_axis},
    {"negative_axis", "an axis counted from the end is off by one", moves, VC_AT_ARGUMENT,
     VC_DIMENSION_ATTRIBUTES, is_axis, .edit = shift_negative_axis},
    {"swapped", "the two arguments change places",
     "one in which the two differ, and which is still valid with them exchanged", VC_AT_PAIR,
     VC_DIMENSION_EXTENTS, has_pair, .edit = swap},

    {"through_f32", "f64 results are rounded to f32 on the way",
     "one with an f64 result that is no whole number; is f64 among the op's `dtypes`?", VC_AT_CALL,
     .suits = may_be_copy, .spoil_result = vc_spoil_through_f32, .shown_by = VC_DIMENSION_DTYPES},
    {"nan_leaks", "NaN or infinity in one lane spreads to the others",
     "one with a tensor of floats that the result depends on", VC_AT_CALL, VC_DIMENSION_POISON,
     may_be_copy, .spoil_argument = vc_spoil_nan_leaks, .shown_by = VC_DIMENSION_POISON},
    {"refuses_rank_0", "the rule fails on lanes of rank 0", "one with a tensor of shape []",
     VC_AT_CALL, .afterwards = refuse_rank_0, .shown_by = VC_DIMENSION_RANKS},
    {"refuses_empty", "the rule fails on lanes of no elements", "one with an extent of 0",
     VC_AT_CALL, .afterwards = refuse_empty},
    {"at_size_0", "the shape is wrong only in a batch of no lanes", is_valid, VC_AT_CALL,
     VC_DIMENSION_EMPTY_BATCH, .spoil_result = vc_spoil_at_size_0,
     .shown_by = VC_DIMENSION_EMPTY_BATCH},
    {"at_size_1", "the shape is wrong only in a batch of one lane", is_valid, VC_AT_CALL,
     VC_DIMENSION_BATCH_SIZES, .spoil_result = vc_spoil_at_size_1,
     .shown_by = VC_DIMENSION_BATCH_SIZES},
    {"past_128", "lane numbers wrap around at 128",
     "a small one whose result differs from lane to lane", VC_AT_CALL, VC_DIMENSION_WIDE_BATCH,
     .spoil_result = vc_spoil_past_128, .shown_by = VC_DIMENSION_WIDE_BATCH},
    {"nested", "the shape is wrong only under another vmap", is_valid, VC_AT_CALL,
     VC_DIMENSION_NESTING, .spoil_result = vc_spoil_nested, .shown_by = VC_DIMENSION_NESTING},
};

const int vc_fault_count = VC_LENGTH(vc_faults);
